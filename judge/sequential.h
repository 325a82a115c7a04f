/* A sign test that may be looked at after every round, and the interval for the median that
 * goes with it. It assumes nothing about the shape of the noise. See docs/method.md. */
#pragma once

#include <stddef.h>

enum { MOST_ROUNDS = 2000 };

/* The evidence that values tend to lie above a level, when `above` of `count` did: the average
 * wealth of gamblers who each stake a fixed share of it on "above" every round. If each value is
 * at most as likely to be above as not, the chance that this ever reaches 1/a is at most a. */
double sequential_evidence(size_t above, size_t count);

/* The ranks at which the evidence reaches 1/error_rate, worked out as they are needed. Start with
 * the error rate set and the rest zeroed. */
struct boundary {
    double error_rate;
    unsigned short ranks[MOST_ROUNDS + 1];
};

/* Bounds for the median of at most MOST_ROUNDS sorted values; infinite while they are too few.
 * The chance that one is ever wrong, however often it is asked for, is at most the error rate. */
double sequential_lower_bound(struct boundary *boundary, const double *sorted, size_t count);
double sequential_upper_bound(struct boundary *boundary, const double *sorted, size_t count);
