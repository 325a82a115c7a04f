#include "runner/measure/round.h"

#include "core/base/clock.h"
#include "core/base/text.h"

#include <math.h>

enum {
    FEWEST_SAMPLES = 3,
    WATCHFUL_SAMPLES = 12, /* enough calls in a row to meet one that is slow every tenth time */
    WATCHFUL_RUNS = 20,    /* more, as a command's other rounds may be of one run */
    MOST_SAMPLES = 24,
    FEWEST_LONG_SAMPLES = 30,
    MOST_LONG_SAMPLES = 300,
};
/* Starting and warming a process costs more than this, so sampling for less saves little. */
static const double ROUND_SECONDS = 3e-3;
static const double LONG_ROUND_SECONDS = 30e-3;
/* Testing the slow runs of a longer command would take most of the default budget. */
static const double LONGEST_WATCHED_ROUND_SECONDS = 0.5;

static double clamp(double value, double least, double most) {
    return fmax(least, fmin(most, value));
}

static bool is_watchful_turn(const struct pair *pair) {
    return pair->turns == 2 || pair->turns == 5;
}

static unsigned least_runs(const struct pair *pair) {
    if (pair->quickest_round > LONGEST_WATCHED_ROUND_SECONDS)
        return 0;
    if (pair->tail.state == TAIL_TESTING)
        return FEWEST_LONG_SAMPLES;
    return is_watchful_turn(pair) ? WATCHFUL_RUNS : 0;
}

/* Both sides get the same, so that neither has more tries at a good time. */
static struct sampling plan_sampling(const struct pair *pair) {
    struct benchmark harder = *(pair->head ? pair->head : pair->base);
    if (pair->base) {
        harder.sample_seconds = fmax(harder.sample_seconds, pair->base->sample_seconds);
        if (pair->base->doublings > harder.doublings)
            harder.doublings = pair->base->doublings;
    }
    double seconds = fmax(harder.sample_seconds, 1e-9);
    double samples = fmax(FEWEST_SAMPLES, benchmark_patience(&harder) *
                                              fmin(ROUND_SECONDS / seconds, MOST_SAMPLES));
    if (pair->tail.state == TAIL_TESTING)
        samples = clamp(LONG_ROUND_SECONDS / seconds, FEWEST_LONG_SAMPLES, MOST_LONG_SAMPLES);
    else if (is_watchful_turn(pair))
        samples = fmax(samples, WATCHFUL_SAMPLES);
    return (struct sampling){benchmark_warmup(&harder),
                             benchmark_affordable_samples(&harder, (unsigned)samples),
                             least_runs(pair)};
}

static bool observe_side(struct arena *arena, struct arena *scratch, struct pair *const *pairs,
                         size_t count, bool is_head, struct sampling sampling, struct error *err) {
    struct benchmark **benchmarks = arena_alloc(scratch, count, sizeof *benchmarks);
    if (!benchmarks)
        return fail_memory(err);
    size_t present = 0;
    for (size_t i = 0; i < count; i++) {
        struct benchmark *benchmark = is_head ? pairs[i]->head : pairs[i]->base;
        if (!benchmark || benchmark->failure)
            continue;
        benchmark->site->layout = pairs[i]->turns;
        benchmarks[present++] = benchmark;
    }
    return benchmarks_observe(arena, scratch, benchmarks, present, sampling, err);
}

/* Each side chooses its own batch at first. From then on both use the smaller. */
static bool agree_on_batch(struct pair *pair) {
    struct subject *base = &pair->base->subject;
    struct subject *head = &pair->head->subject;
    bool agreed = base->batch == head->batch || pair->turns > 1;
    base->batch = head->batch = base->batch < head->batch ? base->batch : head->batch;
    return agreed;
}

/* Time leads. A benchmark that reports none is gated on its first metric instead. */
static struct round_series *add_series(struct arena *arena, const struct policy *policy,
                                       struct pair *pair, const struct measurement *measurement) {
    struct round_series fresh = {.metric = arena_text(arena, measurement->metric),
                                 .higher_is_better = measurement->higher_is_better,
                                 .limit = policy_limit(policy, pair->name, measurement->metric),
                                 .verdict = VERDICT_INCONCLUSIVE};
    bool is_timed = measurements_find(&pair->head->latest, pair->head->name, METRIC_TIME);
    if (!is_timed && pair->series_count == 0)
        fresh.limit = policy_main_limit(policy, pair->name, measurement->metric);

    struct round_series *slot =
        fresh.metric ? ARENA_APPEND(arena, pair->series, pair->series_count) : NULL;
    if (slot && text_equal(fresh.metric, METRIC_TIME)) {
        *slot = pair->series[0];
        slot = pair->series;
    }
    if (slot)
        *slot = fresh;
    return slot;
}

static bool record_changes(struct arena *arena, const struct policy *policy, struct pair *pair,
                           struct error *err) {
    for (size_t i = 0; i < pair->head->latest.count; i++) {
        const struct measurement *head = &pair->head->latest.items[i];
        const struct measurement *base =
            measurements_find(&pair->base->latest, pair->base->name, head->metric);
        if (!base || !text_equal(base->unit, head->unit))
            continue;
        struct round_series *series = pair_series(pair, head->metric);
        if (!series && !(series = add_series(arena, policy, pair, head)))
            return fail_memory(err);
        double change = relative_change(best_sample(base), best_sample(head));
        if (!series_add(arena, series, change, err) ||
            (text_equal(head->metric, METRIC_TIME) &&
             !placement_add(arena, &pair->placement, change, err)))
            return false;
    }
    return true;
}

static bool has_layouts(const struct benchmark *benchmark) {
    return benchmark && site_has_layouts(benchmark->site) &&
           benchmark->site->build->layout_count == CYCLE;
}

bool round_run(struct arena *arena, struct arena *scratch, const struct policy *policy,
               struct random *random, struct pair *const *pairs, size_t count, struct error *err) {
    struct sampling sampling = plan_sampling(pairs[0]);
    bool head_first = random_below(random, 2);
    double start = clock_seconds();
    if (!observe_side(arena, scratch, pairs, count, head_first, sampling, err) ||
        !observe_side(arena, scratch, pairs, count, !head_first, sampling, err))
        return false;
    double seconds = clock_seconds() - start;
    for (size_t i = 0; i < count; i++) {
        struct pair *pair = pairs[i];
        pair->quickest_round = pair->turns ? fmin(pair->quickest_round, seconds) : seconds;
        if (pair->turns++ == 0)
            pair->placement.is_randomised = has_layouts(pair->base) && has_layouts(pair->head);
        if (pair_is_comparable(pair) && agree_on_batch(pair) &&
            !record_changes(arena, policy, pair, err))
            return false;
    }
    return true;
}
