/* From the turns and rounds of a heat to times that compare. docs/codecs.md has the reasons. */
#pragma once

#include "core/model/run.h"

/* Fewer rounds than this give no interval. */
enum { FEWEST_HEAT_ROUNDS = 2, MOST_HEAT_ROUNDS = 64 };
/* A longer turn is read as several of this length. */
enum { SAMPLES_PER_TURN = 2 };

/* One process's time: its average over the turns that nothing disturbed, with the cost of its slow
 * batches in all of them. `count` is at least 1. */
double heat_round_time(const double *samples, size_t count);

/* The positive times of one codec, round by round. */
struct heat_times {
    double of[MOST_HEAT_ROUNDS];
    size_t count;
};

/* Takes out what all the rivals have in common in each round, which leaves them at the level of the
 * median round. They have the same count. */
bool heat_times_level(struct heat_times *const *rivals, size_t count, struct error *err);

struct heat_review {
    size_t spoilt; /* rounds that slowed most rivals, beyond those that a cycle's mean leaves out */
    size_t worst;  /* the round that slowed them most */
};

bool heat_times_review(struct heat_times *const *rivals, size_t count, struct heat_review *review,
                       struct error *err);

/* The geometric mean, without the highest and the lowest quarter. */
double heat_times_typical(const struct heat_times *times);
/* The factor by which the ratio of the two may be off either way, with 95% confidence. */
double heat_times_doubt(const struct heat_times *one, const struct heat_times *other);
