/* A level that moves by itself makes steps that mean nothing. Two things tell a real one from them:
 * its height against the wandering, and its suddenness. */
#include "judge/trend/changes.h"

#include "core/stats/summary.h"

#include <math.h>
#include <string.h>

/* Values up to this far apart are checked for lying on the same side of their level. */
enum { LONGEST_LAG = 4 };
/* A jump is between the medians of so many values on either side. */
enum { JUMP_REACH = 3 };
/* A value that is this many median distances from its level is an outlier. */
static const double OUTLIER_DISTANCE = 5;

struct products {
    double squares, freedom; /* of single values */
    double sum, pairs;
};

/* `offsets` are NAN for outliers. */
static void add_products(struct products *products, const double *offsets, size_t count) {
    double sum = 0, kept = 0;
    for (size_t i = 0; i < count; i++) {
        sum += isnan(offsets[i]) ? 0 : offsets[i];
        kept += !isnan(offsets[i]);
    }
    if (kept < 2)
        return;
    products->freedom += kept - 1;
    for (size_t i = 0; i < count; i++) {
        for (size_t k = i; k <= i + LONGEST_LAG && k < count; k++) {
            double product = (offsets[i] - sum / kept) * (offsets[k] - sum / kept);
            if (isnan(product))
                continue;
            *(k == i ? &products->squares : &products->sum) += product;
            products->pairs += k > i;
        }
    }
}

double wander_measure(const double *values, const size_t *starts, size_t stretches,
                      double *scratch) {
    size_t count = starts[stretches];
    double *offsets = scratch, *distances = scratch + count;
    memcpy(offsets, values, count * sizeof *values);
    for (size_t i = 0; i < stretches; i++) {
        double level = stats_median(offsets + starts[i], starts[i + 1] - starts[i]);
        for (size_t at = starts[i]; at < starts[i + 1]; at++) {
            offsets[at] = values[at] - level;
            distances[at] = fabs(offsets[at]);
        }
    }
    double limit = OUTLIER_DISTANCE * stats_median(distances, count);
    for (size_t at = 0; at < count; at++)
        if (fabs(offsets[at]) > limit)
            offsets[at] = NAN;

    struct products products = {0};
    for (size_t i = 0; i < stretches; i++)
        add_products(&products, offsets + starts[i], starts[i + 1] - starts[i]);
    if (products.pairs == 0)
        return 0;
    double variance = products.squares / products.freedom;
    /* Fitting each stretch its own level has taken this much out of every covariance. */
    double covariance =
        products.sum / products.pairs + variance * (double)stretches / (double)count;
    return covariance > variance / sqrt(products.pairs) ? sqrt(covariance) : 0;
}

double wander_jump(const double *values, size_t count, size_t at) {
    struct step step = step_levels(cut_narrow((struct cut){values, 0, at, count}, JUMP_REACH));
    return fabs(step.after - step.before);
}

double wander_usual_jump(const double *values, size_t count, double *scratch) {
    for (size_t at = 1; at < count; at++)
        scratch[at - 1] = wander_jump(values, count, at);
    return stats_median(scratch, count - 1);
}
