/* One round: a fresh process for each side, in an order set by a coin flip. */
#pragma once

#include "runner/measure/pair.h"

/* Runs one round for pairs that share their sites, and adds each metric's change to its series.
 * The samples stay in each benchmark's `latest` until the scratch arena is released. */
bool round_run(struct arena *arena, struct arena *scratch, const struct policy *policy,
               struct random *random, struct pair *const *pairs, size_t count, struct error *err);
