#include "runner/measure/placement.h"

#include <math.h>

bool placement_add(struct arena *arena, struct placement *placement, double change,
                   struct error *err) {
    /* A time of 0 has no logarithm. */
    change = fmax(-1 + 1e-9, fmin(change, 1e9));
    double *slot = ARENA_APPEND(arena, placement->logs, placement->rounds);
    if (!slot)
        return fail_memory(err);
    *slot = log1p(change);
    if (placement->rounds % CYCLE)
        return true;
    double average = stats_mean(slot + 1 - CYCLE, CYCLE);
    return series_add(arena, &placement->cycles, expm1(average), err);
}

/* The average of each layout's median change, and how far those medians scatter. */
static double balanced_change(const struct placement *placement, double *scatter) {
    double medians[CYCLE];
    double own[MOST_ROUNDS];
    for (size_t layout = 0; layout < CYCLE; layout++) {
        size_t count = 0;
        for (size_t round = layout; round < placement->rounds; round += CYCLE)
            own[count++] = placement->logs[round];
        medians[layout] = stats_median(own, count);
    }
    double average = stats_mean(medians, CYCLE);
    for (size_t layout = 0; layout < CYCLE; layout++)
        medians[layout] = fabs(medians[layout] - average);
    *scatter = stats_mean(medians, CYCLE);
    return expm1(average);
}

static bool agrees(const struct round_series *rounds, double balanced, bool is_luck) {
    if (rounds->verdict == VERDICT_REGRESSED)
        return balanced > rounds->limit.ceiling;
    if (rounds->verdict == VERDICT_IMPROVED && balanced >= -rounds->limit.threshold)
        return false;
    return is_luck || balanced <= rounds->limit.ceiling;
}

void placement_judge(struct placement *placement, const struct round_series *rounds,
                     struct standards standards) {
    placement->governs = false;
    if (placement->rounds < CYCLE)
        return;
    placement->cycles.limit = rounds->limit;
    series_judge(&placement->cycles, standards);
    bool is_settled = series_is_settled(rounds);
    if (!is_settled)
        placement->governs = series_is_settled(&placement->cycles);
    if (!placement->is_randomised || (!is_settled && placement->rounds % CYCLE))
        return;
    double scatter;
    double balanced = balanced_change(placement, &scatter);
    placement->is_uneven = scatter > rounds->limit.threshold / 2;
    if (is_settled)
        placement->governs = !agrees(rounds, balanced, placement->is_luck);
}
