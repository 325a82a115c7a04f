/* Instruction counts and causes for a comparison whose rounds are over. */
#pragma once

#include "engine/pipeline/duel.h"

/* Counts what the config and the policy call for, profiles the worst regressions, and then fills
 * in the comparison's rows, judged, with their causes. */
bool report_with_causes(struct arena *arena, struct duel *duel, const struct policy *policy,
                        const struct compare_request *request, struct comparison *comparison,
                        struct error *err);
