/* Results without the environment's secrets, for those whose text came from users' programs. Copies
 * go into the arena. */
#pragma once

#include "core/model/comparison.h"

bool run_mask_secrets(struct arena *arena, struct run *run, struct error *err);
/* Masks its runs too. Call it after judging, so that no verdict depends on the environment. */
bool comparison_mask_secrets(struct arena *arena, struct comparison *comparison, struct error *err);
