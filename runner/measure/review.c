/* What a trial still lacks: a verdict, a ratio to its reference, or samples for its candle. */
#include "runner/measure/round.h"

#include "core/base/lanes.h"
#include "core/base/text.h"
#include "runner/measure/blind_spots.h"

#include <math.h>

enum {
    MOST_UNGATED_ROUNDS = 96, /* what cannot block gets less patience */
    /* More than there are code layouts, and few enough that starting them costs little. */
    DEFAULT_PROCESSES = 10,
    /* One process in ten, if slow, has then turned up twice, which no stall of the machine would.
     */
    THOROUGH_ROUNDS = 9 * CYCLE,
};
/* What the touched benchmarks share for rounds beyond those of a verdict, and its most of the
 * budget. */
static const double SPARE_SECONDS = 2, SPARE_SHARE = 0.1;
/* Only rounds quicker than this wait for CALLS_BEFORE_CLEARING. */
static const double QUICK_ROUND_SECONDS = 0.5;

static struct limit limit_of(const struct schedule *schedule, const struct trial *trial,
                             const struct measurement *head) {
    bool is_timed = benchmark_find(trial->of[ROLE_HEAD], METRIC_TIME);
    return policy_limit(schedule->policy, trial->name, head->metric, is_timed);
}

/* The other side's results of a metric that decides anything; NULL for the rest. */
static const struct measurement *counterpart(const struct trial *trial, enum role role,
                                             const struct measurement *head, bool gates) {
    const struct measurements *all = &trial->of[ROLE_HEAD]->sampled;
    const struct measurement *time = benchmark_find(trial->of[ROLE_HEAD], METRIC_TIME);
    const struct measurement *other = benchmark_find(trial->of[role], head->metric);
    bool is_main = head == (time ? time : all->items);
    bool is_complete =
        other && other->rounds.count == trial->rounds && head->rounds.count == trial->rounds;
    return (gates || is_main) && is_complete && text_equal(other->unit, head->unit) ? other : NULL;
}

/* Counting takes seconds and much memory, so one lane at a time does it. */
static bool check_placement(struct arena *arena, struct trial *trial, struct error *err) {
    static bool is_counting;
    while (is_counting) // NOLINT(bugprone-infinite-loop): another lane clears it
        lane_wait();
    is_counting = true;
    bool ok = trial_check_placement(arena, trial, err);
    is_counting = false;
    lanes_wake();
    return ok;
}

/* A regression that moved code could explain is checked for that before it stands. */
static bool find(struct arena *arena, const struct schedule *schedule, struct trial *trial,
                 struct pairing pairing, bool is_time, struct finding *finding, struct error *err) {
    double rooms[2][MOST_ROUNDS];
    if (is_time)
        trial_blend(trial, &pairing, rooms);
    pairing.placement = is_time ? trial->placement : PLACEMENT_INNOCENT;
    *finding = judge_rounds(&pairing);
    if (finding->verdict != VERDICT_REGRESSED || !is_time || !pairing.limit.gates ||
        trial->placement_was_checked || schedule->config->counting == COUNT_NEVER)
        return true;
    pairing.placement = trial_suspected_placement(trial);
    struct finding if_moved = judge_rounds(&pairing);
    if (if_moved.verdict != VERDICT_REGRESSED && !check_placement(arena, trial, err))
        return false;
    if (trial->placement == pairing.placement)
        *finding = if_moved;
    return true;
}

static bool has_seen_little(const struct trial *trial, const struct measurement *head) {
    double batches = (double)trial->rounds * (double)trial->of[ROLE_HEAD]->subject.batch;
    return fmax((double)head->sample_count, batches) < CALLS_BEFORE_CLEARING &&
           trial->quickest_round < QUICK_ROUND_SECONDS && !trial->is_untouched;
}

/* No interval allows for a kind of process that has not turned up. */
static bool can_afford_cycle(const struct schedule *schedule, const struct trial *trial) {
    return !trial->is_untouched && trial->rounds < THOROUGH_ROUNDS &&
           benchmark_times_vary(trial->of[ROLE_HEAD]) &&
           trial->quickest_round * ((double)trial->rounds - CYCLE) < schedule->spare_seconds;
}

static void start_again(struct trial *trial) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (trial->of[role]) {
            trial->of[role]->sampled = (struct measurements){0};
            trial->of[role]->rounds = 0;
        }
        trial->extremes[role] = (struct extremes){0};
    }
    trial->rounds = 0;
    trial->blend = (struct blend){0};
    trial->lacks_verdict = trial->is_suspect = true;
}

static bool review_verdict(struct arena *arena, const struct schedule *schedule,
                           struct trial *trial, bool *blocks_grossly, struct error *err) {
    const struct measurements *results = &trial->of[ROLE_HEAD]->sampled;
    for (const struct measurement *head = results->items; head < results->items + results->count;
         head++) {
        struct limit limit = limit_of(schedule, trial, head);
        const struct measurement *base = counterpart(trial, ROLE_BASE, head, limit.gates);
        if (!base || (!limit.gates && trial->rounds >= MOST_UNGATED_ROUNDS))
            continue;
        struct pairing pairing = {.base = base->rounds,
                                  .head = head->rounds,
                                  .limit = limit,
                                  .block_rate = schedule->block_rate};
        struct measurement directed = *base;
        policy_direct(schedule->policy, &directed);
        judge_orient(&directed, &pairing);
        struct finding finding;
        if (!find(arena, schedule, trial, pairing, text_equal(head->metric, METRIC_TIME), &finding,
                  err))
            return false;
        bool blocks = finding.verdict == VERDICT_REGRESSED;
        double change = finding.estimate.change;
        double excess =
            limit.gates ? (pairing.higher_is_better ? -change : change) - limit.ceiling : 0;
        bool is_gross = judge_suspects(&limit, finding.estimate, pairing.higher_is_better);
        /* Once one such regression stands, the verdict does. */
        if (is_gross && blocks && !*blocks_grossly && !trial->is_apart &&
            text_equal(head->metric, METRIC_TIME)) {
            if (!trial_check_luck(arena, trial, pairing, err))
                return false;
            if (trial->is_apart) {
                start_again(trial);
                return true;
            }
        }
        trial->lacks_verdict |= !finding.is_settled ||
                                (!blocks && (has_seen_little(trial, head) ||
                                             (limit.gates && can_afford_cycle(schedule, trial))));
        trial->looks_slower |= excess > 0;
        trial->leans_slower |= limit.gates && excess > -limit.threshold / 2;
        trial->looks_changed |= limit.gates && fabs(change) > limit.threshold;
        trial->is_suspect |= is_gross && !finding.is_settled;
        *blocks_grossly |= is_gross && blocks;
    }
    return true;
}

static bool lacks_ratio(const struct schedule *schedule, const struct trial *trial,
                        double seconds) {
    if (!trial_is_paired(trial, schedule->ratio_to) || trial->rounds >= schedule->ratio_rounds)
        return false;
    if (trial->rounds % CYCLE)
        return true;
    /* The judge gives an untouched benchmark a ratio of exactly 1. */
    if (seconds > schedule->ratio_seconds ||
        (trial->is_untouched && schedule->ratio_to == ROLE_BASE))
        return false;
    const struct measurements *results = &trial->of[ROLE_HEAD]->sampled;
    for (const struct measurement *head = results->items; head < results->items + results->count;
         head++) {
        const struct measurement *other = counterpart(trial, schedule->ratio_to, head, false);
        if (!other)
            continue;
        struct estimate change = judge_change(other->rounds, head->rounds);
        return (change.high - change.low) / 2 > schedule->precision * (1 + change.change);
    }
    return false;
}

bool trial_review(struct arena *arena, const struct schedule *schedule, struct trial *trial,
                  double seconds, bool *blocks_grossly, struct error *err) {
    trial->lacks_verdict = trial->is_suspect = false;
    trial->looks_slower = trial->leans_slower = trial->looks_changed = false;
    trial->blend.wants_cold_rounds = false;
    if (trial->is_alone)
        return true;
    if (schedule->false_block_rate > 0 && trial_is_paired(trial, ROLE_BASE) &&
        !review_verdict(arena, schedule, trial, blocks_grossly, err))
        return false;
    trial->is_alone =
        !(trial->lacks_verdict || lacks_ratio(schedule, trial, seconds)) ||
        trial->rounds >= (schedule->most_rounds ? schedule->most_rounds : MOST_ROUNDS);
    return true;
}

unsigned trial_samples_due(const struct schedule *schedule, const struct trial *trial) {
    const struct config *config = schedule->config;
    const struct benchmark *head = trial->of[ROLE_HEAD];
    if (!schedule->wants_candles || !head || head->failure || trial->awaits_heat)
        return 0;
    unsigned preferred = head->site->suite->kind->default_processes;
    unsigned processes = config->processes ? config->processes
                         : preferred       ? preferred
                                           : DEFAULT_PROCESSES;
    if (processes > config->samples)
        processes = config->samples;
    if (preferred)
        return head->rounds < processes;
    size_t taken = benchmark_sample_count(head);
    unsigned left = head->rounds < processes ? processes - head->rounds : 1;
    return taken < config->samples ? (config->samples - (unsigned)taken + left - 1) / left : 0;
}

/* The chance of a false block is shared equally among the tests that could cause one. */
double trials_block_rate(const struct schedule *schedule, const struct trials *trials) {
    double tests = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        if (!trial_is_paired(trial, ROLE_BASE))
            continue;
        const struct measurements *results = &trial->of[ROLE_HEAD]->sampled;
        for (size_t k = 0; k < results->count; k++)
            tests += limit_of(schedule, trial, &results->items[k]).gates;
    }
    return schedule->false_block_rate / fmax(tests, 1);
}

double trials_spare_seconds(const struct schedule *schedule, const struct trials *trials) {
    double touched = 0;
    for (size_t i = 0; i < trials->count; i++)
        touched += trial_is_paired(&trials->items[i], ROLE_BASE) && !trials->items[i].is_untouched;
    return fmin(SPARE_SECONDS, SPARE_SHARE * schedule->seconds) / fmax(touched, 1);
}
