#include "runner/measure/scheduler.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/measure/round.h"
#include "runner/measure/witness.h"

#include <math.h>

/* What cannot block gets less patience. */
enum { MOST_UNGATED_ROUNDS = 100, MOST_PRECISION_ROUNDS = 400 };
/* How a benchmark's chance of a false block is divided among its tests. */
static const double ROUNDS_SHARE = 0.75;
static const double CYCLES_SHARE = 0.15;
static const double TAIL_SHARE = 0.1;
/* The chances that either end of an interval is wrong. They add up to a 95% interval. */
static const double ROUNDS_CLEAR_RATE = 0.02;
static const double CYCLES_CLEAR_RATE = 0.005;

struct scheduler {
    struct arena *arena;
    struct schedule *schedule;
    struct pairs *pairs;
    struct standards typical;
    struct standards cycles;
    struct standards tail;
    size_t open_count;
};

static bool is_within(struct estimate estimate, double precision) {
    return estimate.known &&
           (estimate.high - estimate.low) / 2 <= precision * (1 + estimate.change);
}

static bool is_imprecise(const struct schedule *schedule, const struct pair *pair) {
    return schedule->precision > 0 && pair->turns < MOST_PRECISION_ROUNDS &&
           !is_within(pair->series[0].estimate, schedule->precision) &&
           !is_within(pair->placement.cycles.estimate, schedule->precision);
}

static bool has_doubt(const struct pair *pair) {
    const struct round_series *main = pair_governing(pair, &pair->series[0]);
    bool gates = false;
    bool doubt = pair->tail.state == TAIL_TESTING && main->verdict != VERDICT_REGRESSED;
    for (size_t i = 0; i < pair->series_count; i++) {
        const struct round_series *series = pair_governing(pair, &pair->series[i]);
        gates = gates || series->limit.gates;
        bool matters = series == main || series->limit.gates;
        bool is_moot = series == main && pair->tail.state == TAIL_SETTLED;
        doubt = doubt || (matters && !is_moot && !series_is_settled(series));
    }
    return doubt && (gates || pair->turns < MOST_UNGATED_ROUNDS);
}

static bool needs_round(const struct schedule *schedule, const struct pair *pair) {
    unsigned most = schedule->most_rounds ? schedule->most_rounds : MOST_ROUNDS;
    if (!pair_is_comparable(pair) || pair->turns >= most)
        return false;
    /* The first round may have gone on choosing a batch. After that, no metric is shared. */
    if (pair->series_count == 0)
        return pair->turns < 2;
    return pair->series[0].rounds < schedule->least_rounds || is_imprecise(schedule, pair) ||
           (!schedule->only_precision && has_doubt(pair));
}

static void judge_series(const struct scheduler *scheduler, struct pair *pair) {
    for (size_t i = 0; i < pair->series_count; i++)
        series_judge(&pair->series[i], scheduler->typical);
    if (pair_series(pair, METRIC_TIME))
        placement_judge(&pair->placement, pair_series(pair, METRIC_TIME), scheduler->cycles);
}

static const struct measurement *latest_time(const struct benchmark *benchmark) {
    return measurements_find(&benchmark->latest, benchmark->name, METRIC_TIME);
}

static bool judge_pair(struct scheduler *scheduler, struct pair *pair, struct error *err) {
    const struct schedule *schedule = scheduler->schedule;
    const struct round_series *time = pair_series(pair, METRIC_TIME);
    judge_series(scheduler, pair);
    if (!time || !pair_is_comparable(pair) || schedule->only_precision)
        return true;
    if (schedule->config && schedule->config->counting != COUNT_NEVER && witness_is_due(pair)) {
        if (!witness_hear(scheduler->arena, pair, err))
            return false;
        judge_series(scheduler, pair);
    }
    return !latest_time(pair->base) || !latest_time(pair->head) ||
           tail_add(scheduler->arena, &pair->tail, pair_governing(pair, time),
                    latest_time(pair->base), latest_time(pair->head), scheduler->tail, err);
}

static struct site *site_of(const struct benchmark *benchmark) {
    return benchmark ? benchmark->site : NULL;
}

static bool measures_together(const struct benchmark *benchmark) {
    return !benchmark || benchmark->site->suite->kind->measures_together;
}

/* The open pairs, from `first` on, that one process for each side can measure at once. */
static bool gather(struct arena *scratch, struct pairs *pairs, size_t first, struct pair ***group,
                   size_t *size, struct error *err) {
    const struct pair *leader = &pairs->items[first];
    bool together = measures_together(leader->base) && measures_together(leader->head);
    for (size_t i = first; i < (together ? pairs->count : first + 1); i++) {
        struct pair *pair = &pairs->items[i];
        if (!pair->is_open || pair->turns != leader->turns ||
            site_of(pair->base) != site_of(leader->base) ||
            site_of(pair->head) != site_of(leader->head))
            continue;
        struct pair **slot = ARENA_APPEND(scratch, *group, *size);
        if (!slot)
            return fail_memory(err);
        *slot = pair;
    }
    return true;
}

static bool take_turn(struct scheduler *scheduler, size_t first, struct error *err) {
    struct schedule *schedule = scheduler->schedule;
    struct arena scratch = {0};
    struct pair **group = NULL;
    size_t size = 0;
    bool ok = gather(&scratch, scheduler->pairs, first, &group, &size, err) &&
              round_run(scheduler->arena, &scratch, schedule->policy, &schedule->random, group,
                        size, err);
    /* The first pass only finds out what there is to test. */
    for (size_t i = 0; ok && scheduler->typical.block && i < size; i++)
        ok = judge_pair(scheduler, group[i], err);
    for (size_t i = 0; ok && i < size; i++) {
        group[i]->is_open = needs_round(schedule, group[i]);
        scheduler->open_count -= !group[i]->is_open;
    }
    arena_release(&scratch);
    return ok;
}

/* Each open pair gets one round, so that a benchmark's rounds are spread over time. */
static bool run_pass(struct scheduler *scheduler, unsigned pass, struct error *err) {
    const struct pairs *pairs = scheduler->pairs;
    for (size_t i = 0; i < pairs->count; i++) {
        const struct pair *pair = &pairs->items[i];
        if (!pair->is_open || pair->turns != pass)
            continue;
        if (pair->series_count && clock_seconds() > scheduler->schedule->deadline)
            continue;
        progress_update(0, 0, "round %u, %zu of %zu still open: %s", pass + 1,
                        scheduler->open_count, pairs->count, pair->name);
        if (!take_turn(scheduler, i, err))
            return false;
    }
    return true;
}

static bool make_standards(struct arena *arena, double block_rate, double clear_rate,
                           struct standards *standards, struct error *err) {
    *standards =
        (struct standards){ARENA_NEW(arena, struct boundary), ARENA_NEW(arena, struct boundary)};
    if (!standards->block || !standards->clear)
        return fail_memory(err);
    standards->block->error_rate = block_rate;
    standards->clear->error_rate = clear_rate;
    return true;
}

/* The chance of a false block is shared equally among the tests that could cause one. */
static bool set_standards(struct scheduler *scheduler, struct error *err) {
    double tests = 0;
    for (size_t i = 0; i < scheduler->pairs->count; i++) {
        const struct pair *pair = &scheduler->pairs->items[i];
        tests += pair->is_open && pair->series_count == 0;
        for (size_t k = 0; k < pair->series_count; k++)
            tests += pair->series[k].limit.gates;
    }
    double each = scheduler->schedule->false_block_rate / fmax(tests, 1);
    struct arena *arena = scheduler->arena;
    return make_standards(arena, each * ROUNDS_SHARE, ROUNDS_CLEAR_RATE, &scheduler->typical,
                          err) &&
           make_standards(arena, each * CYCLES_SHARE, CYCLES_CLEAR_RATE, &scheduler->cycles, err) &&
           make_standards(arena, each * TAIL_SHARE, ROUNDS_CLEAR_RATE, &scheduler->tail, err);
}

bool schedule_run(struct arena *arena, struct schedule *schedule, struct pairs *pairs,
                  struct error *err) {
    struct scheduler scheduler = {arena, schedule, pairs, .open_count = pairs->count};
    bool ok = pairs_inspect(arena, pairs, err) && run_pass(&scheduler, 0, err) &&
              set_standards(&scheduler, err);
    for (size_t i = 0; ok && i < pairs->count; i++)
        judge_series(&scheduler, &pairs->items[i]);
    for (unsigned pass = 1; ok && scheduler.open_count; pass++) {
        ok = run_pass(&scheduler, pass, err);
        if (clock_seconds() > schedule->deadline)
            break;
    }
    schedule->ran_out = scheduler.open_count > 0;
    progress_end();
    return ok;
}
