/* A commit with nothing to be compared with, such as the one that first adds wick. It is measured
 * alone, and the verdict is inconclusive, never a pass. */
#pragma once

#include "core/model/comparison.h"

#define BASELINE_NOTE \
    "no baseline for the added benchmarks: the base has no wick.yml, and they do not run there"

/* `comparison` is zeroed if there is no base, and else holds an attempt that failed on a base that
 * has no wick.yml. The rows that it did judge are kept, and the rest of the run counts as added. */
bool baseline_missing(struct arena *arena, const struct run *run, struct comparison *comparison,
                      struct error *err);
/* Concludes such a comparison, or shards of one, each of which lists the whole run. */
void baseline_conclude(struct comparison *comparison);
