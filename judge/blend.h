/* The time of a benchmark that needs long turns, on a machine whose other guests keep emptying the
 * caches. Its sides then find them full for different shares of a round, and that swamps any
 * change. But a call costs somewhere between its best time and its cold one, and both of those
 * compare well. A blend weighs them by the share that the two sides have had on average. */
#pragma once

#include "judge/judge.h"

/* One side's. Element i of each, and of its usual rounds, ran the same layout. */
struct extremes {
    struct rounds best; /* the best sample of each usual round */
    struct rounds cold; /* the averages of further rounds, in turns of one batch */
};

struct blend {
    const struct extremes *base, *head;
    size_t count; /* of its rounds */
    double cold_share;
    double best_time;
    bool wants_cold_rounds; /* to match the usual ones */
    bool stands;            /* its rounds are to be judged, in place of the usual ones */
};

/* `usual` has the rounds in long turns. The blend refers to the two extremes. */
struct blend judge_blend(const struct pairing *usual, const struct extremes *base,
                         const struct extremes *head);

/* The rounds of any side that took part. They are written to `room`, which holds blend->count. */
struct rounds blend_rounds(const struct blend *blend, const struct extremes *side, double *room);
