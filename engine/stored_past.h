/* Every stored result of a benchmark, on any branch, since each says something of its noise. */
#pragma once

#include "core/model/policy.h"
#include "judge/judge.h"
#include "store/store.h"

struct stored_past;

/* It lives in the arena, and borrows the store. The policy gives the aliases. */
bool stored_past_open(struct arena *arena, struct store *store, const struct policy *policy,
                      const struct comparison *comparison, struct stored_past **past,
                      struct error *err);

/* The results that have the row's name, metric and unit, by the commit's date, then the run's. */
bool stored_past_load(const struct stored_past *past, struct arena *arena, const struct row *row,
                      struct past_results *results, struct error *err);
