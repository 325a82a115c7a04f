/* The sequential t-test, and the interval for a ratio of two averages that goes with it. Both may
 * be looked at after every round. docs/method.md gives the sources and the assumptions. */
#pragma once

#include "core/model/comparison.h"

/* The t statistic that `count` observations must reach. If their true mean is 0, the chance that it
 * is ever reached in one given direction is at most `error_rate`. Infinite while they are too few.
 */
double sequential_boundary(size_t count, double error_rate);

/* What the interval needs to know of the paired observations. */
struct moments {
    size_t count;
    double base; /* the means */
    double head;
    /* Of the means, so they shrink with the count. `rest` is head - ratio * base, at the ratio of
     * the means, which keeps its digits where the head's own variance would cancel. */
    double base_variance;
    double rest_variance;
    double covariance; /* of base and rest */
};

/* For 1 to MOST_ROUNDS pairs. The most extreme one in 40 is winsorised, so that a single stall of
 * the machine cannot hold a verdict up for ever. A cost that recurs more often counts in full. */
struct moments moments_of(const double *base, const double *head, size_t count);

/* Fieller's interval: the changes at which the t statistic stays within these boundaries. */
struct estimate ratio_estimate(const struct moments *moments, double low_boundary,
                               double high_boundary);
