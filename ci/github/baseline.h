/* A commit with nothing to be compared with, such as the one that first adds wick. It is measured
 * alone, and the verdict is inconclusive, never a pass. */
#pragma once

#include "core/comparison.h"

/* Lists the run's results as added. `base` may be NULL, and `why` completes "no baseline: ". */
bool baseline_missing(struct arena *arena, const struct run *run, const struct commit *base,
                      const char *why, struct comparison *comparison, struct error *err);
/* Sorts the rows of such a comparison and sets its outcome. */
void baseline_missing_conclude(struct comparison *comparison);
