/* The rows of a comparison, from what is stored of its two commits. */
#pragma once

#include "core/model/comparison.h"
#include "core/model/policy.h"

/* Matches the two sides by today's names. A row that can be judged is VERDICT_INCONCLUSIVE, with
 * no estimate yet. Units that do not convert are an error of the comparison. */
bool stored_rows(struct arena *arena, const struct policy *policy, const char *filter,
                 const struct run *base, const struct run *head, struct comparison *comparison,
                 struct error *err);
