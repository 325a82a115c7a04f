/* Measuring one commit by itself. */
#pragma once

#include "runner/measure/side.h"

/* Takes the configured samples of each listed benchmark that `filter` (may be NULL) matches,
 * spread over fresh processes, and appends the results and failures to `out`. */
bool sample_side(struct arena *arena, struct side *side, const char *filter,
                 struct measurements *out, struct error *err);
