#include "runner/measure/witness.h"

#include "core/base/log.h"
#include "core/base/units.h"
#include "runner/instructions/instructions.h"

/* How much slower a mere change of code placement is taken to be able to make a benchmark. */
static const double PLACEMENT_MARGIN = 0.05;
/* Counts closer than this are the same work. */
static const double SAME_WORK = 0.002;
enum { ROUNDS_BEFORE_HEARING = 100 };

bool instructions_are_routine(const struct config *config, const struct policy *policy,
                              const struct benchmark *benchmark) {
    if (config->counting == COUNT_ALWAYS ||
        policy_limit(policy, benchmark->name, METRIC_INSTRUCTIONS).gates)
        return true;
    return config->counting == COUNT_AS_NEEDED && benchmark->site->build->layout_count &&
           benchmark->site->suite->kind->inspect && instructions_counter() == COUNTER_PERF_EVENT;
}

bool witness_count(struct arena *arena, struct pair *pair, bool explain, struct error *err) {
    if (explain ? pair->was_explained : pair->was_counted)
        return true;
    pair->was_counted = true;
    pair->was_explained = explain;
    progress_update(0, 0, "counting the instructions of %s", pair->name);
    struct instruction_request request = {.base = pair->base->site,
                                          .head = pair->head->site,
                                          .base_name = pair->base->subject.name,
                                          .head_name = pair->head->subject.name,
                                          .title = pair->name,
                                          .explain = explain};
    struct instruction_counts counts = {0};
    if (!instructions_compare(arena, &request, &counts, err))
        return false;
    pair->count_note = counts.unavailable ? counts.unavailable : counts.unexplained;
    pair->causes = counts.causes;
    pair->cause_count = counts.cause_count;
    pair->flame_graph = counts.flame_graph;
    return counts.unavailable || (benchmark_add_exact(arena, pair->base, METRIC_INSTRUCTIONS,
                                                      UNIT_COUNT, counts.base, err) &&
                                  benchmark_add_exact(arena, pair->head, METRIC_INSTRUCTIONS,
                                                      UNIT_COUNT, counts.head, err));
}

bool witness_saw_same_work(const struct pair *pair) {
    const struct measurement *base =
        measurements_find(&pair->base->exact, pair->base->name, METRIC_INSTRUCTIONS);
    const struct measurement *head =
        measurements_find(&pair->head->exact, pair->head->name, METRIC_INSTRUCTIONS);
    return base && head && relative_change(base->samples[0], head->samples[0]) <= SAME_WORK;
}

bool witness_is_due(const struct pair *pair) {
    const struct placement *placement = &pair->placement;
    const struct round_series *rounds = pair_series(pair, METRIC_TIME);
    const struct round_series *time = pair_governing(pair, rounds);
    bool is_stuck =
        time->verdict == VERDICT_INCONCLUSIVE && rounds->rounds >= ROUNDS_BEFORE_HEARING;
    bool is_small =
        time->limit.threshold < PLACEMENT_MARGIN && time->estimate.low <= PLACEMENT_MARGIN;
    return !pair->was_counted && time->limit.gates &&
           (time->verdict == VERDICT_REGRESSED || is_stuck) &&
           (placement->is_randomised ? placement->governs || (is_small && placement->is_uneven)
                                     : is_small);
}

bool witness_hear(struct arena *arena, struct pair *pair, struct error *err) {
    if (!witness_count(arena, pair, false, err))
        return false;
    if (!witness_saw_same_work(pair))
        return true;
    struct limit *limit = &pair_series(pair, METRIC_TIME)->limit;
    pair->placement.is_luck = true;
    limit_raise(limit, PLACEMENT_MARGIN);
    pair->threshold_note = arena_format(
        arena, "it runs no more instructions, and %s, so only a slowdown over %s counts",
        pair->placement.is_randomised ? "the difference depends on code placement"
                                      : "its build does not randomise code placement",
        units_format_percent(limit->threshold).text);
    return pair->threshold_note || fail_memory(err);
}
