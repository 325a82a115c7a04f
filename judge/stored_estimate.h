/* The interval of a change between two stored results, from the noise of the benchmark's history.
 */
#pragma once

#include "core/model/comparison.h"

enum side { SIDE_NEITHER, SIDE_BASE, SIDE_HEAD };

/* What one run measured. */
struct past_result {
    double value;
    enum side side;
    const char *machine; /* equal for runs whose raw times compare */
    size_t order;        /* for the caller, who sorts by it */
};

struct past_results {
    struct past_result *items; /* oldest first, with at least one of each side */
    size_t count;
};

/* Sets the row's estimate and note, from its two summaries. The chance of a false block is shared
 * among `gating_count` rows. `*lacks_history` tells that the interval rests on no history. */
bool stored_estimate(struct arena *arena, struct past_results past, size_t gating_count,
                     struct row *row, bool *lacks_history, struct error *err);
