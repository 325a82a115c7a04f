/* What was measured of a pair, as rows of a comparison. */
#pragma once

#include "runner/measure/pair.h"

/* Appends one row for each metric. Rows that can be compared are left VERDICT_INCONCLUSIVE, for
 * the gate to judge. */
bool pair_add_rows(struct arena *arena, const struct pair *pair, struct comparison *comparison,
                   struct error *err);
