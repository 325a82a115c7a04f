/* Every stored result of a benchmark, on any branch, since each says something of its noise. */
#pragma once

#include "core/model/history.h"
#include "core/model/policy.h"

/* Two commits whose results were not measured together. */
struct stored_pair {
    const char *base; /* SHAs */
    const char *head;
    struct policy policy;
    size_t gating_count; /* of the rows that await the past */
};

struct stored_past;

/* It lives in the arena and borrows the history. The results are left in the order of dates. */
bool stored_past_make(struct arena *arena, const struct history *history, struct results *results,
                      struct stored_past **past, struct error *err);

/* Gives a row that awaits the past its verdict. Where references link the two commits, it rests on
 * their trend values, and the row's sides are scaled to those. The row stays as it is if the past
 * lacks either commit. */
bool stored_past_judge(const struct stored_past *past, struct arena *arena,
                       const struct stored_pair *pair, struct row *row, bool *lacks_history,
                       struct error *err);
