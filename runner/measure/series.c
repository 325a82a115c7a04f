#include "runner/measure/series.h"

#include <math.h>

/* Under an acceptance nothing can block, but "unchanged" is still worth a little effort. */
enum { ROUNDS_BEFORE_ACCEPTING = 60 };

bool series_add(struct arena *arena, struct round_series *series, double change,
                struct error *err) {
    if (!ARENA_APPEND(arena, series->changes, series->rounds))
        return fail_memory(err);
    size_t place = series->rounds - 1;
    for (; place > 0 && series->changes[place - 1] > change; place--)
        series->changes[place] = series->changes[place - 1];
    series->changes[place] = change;
    return true;
}

static struct estimate estimate_with(const struct round_series *series, struct boundary *low,
                                     struct boundary *high) {
    const double *changes = series->changes;
    size_t rounds = series->rounds;
    if (rounds == 0)
        return (struct estimate){0};
    double middle = changes[(rounds - 1) / 2] / 2 + changes[rounds / 2] / 2;
    return (struct estimate){true, isnan(middle) ? 0 : middle,
                             sequential_lower_bound(low, changes, rounds),
                             sequential_upper_bound(high, changes, rounds)};
}

/* The end that could block is held to the blocking standard for as long as it could. That only
 * widens the interval, so it keeps the coverage of the clearing standard. */
void series_judge(struct round_series *series, struct standards standards) {
    bool higher = series->higher_is_better;
    series->estimate = estimate_with(series, standards.clear, standards.clear);
    series->verdict = limit_judge(&series->limit, series->estimate, higher);
    if (series->verdict == VERDICT_REGRESSED || series->verdict == VERDICT_INCONCLUSIVE) {
        series->estimate = estimate_with(series, higher ? standards.clear : standards.block,
                                         higher ? standards.block : standards.clear);
        series->verdict = limit_judge(&series->limit, series->estimate, higher);
    }
}

bool series_is_settled(const struct round_series *series) {
    if (series->verdict != VERDICT_ACCEPTED)
        return series->verdict != VERDICT_INCONCLUSIVE;
    double least = series->higher_is_better ? -series->estimate.high : series->estimate.low;
    return least > series->limit.threshold || series->rounds >= ROUNDS_BEFORE_ACCEPTING;
}
