#include "runner/measure/trial.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/text.h"

#include <math.h>

enum {
    MOST_UNGATED_ROUNDS = 96, /* what cannot block gets less patience */
    /* One run in ten, if slow, has then turned up 99 times in 100. Only quick rounds wait for it.
     */
    SAMPLES_BEFORE_CLEARING = 48,
    /* More than there are code layouts, and few enough that starting them costs little. */
    DEFAULT_PROCESSES = 10,
    /* Slow calls are made less often if that lets this many processes of each benchmark fit. */
    PROCESSES_TO_FIT = 64,
};
static const double QUICK_ROUND_SECONDS = 0.5;

struct scheduler {
    struct arena *arena;
    struct schedule *schedule;
    struct trials *trials;
    double started;
    size_t open_count;
};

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

/* A regression that moved code could explain is checked for that before it stands. */
static bool find(struct scheduler *scheduler, struct trial *trial, struct pairing pairing,
                 bool is_time, struct finding *finding, struct error *err) {
    pairing.placement = is_time ? trial->placement : PLACEMENT_INNOCENT;
    *finding = judge_rounds(&pairing);
    if (finding->verdict != VERDICT_REGRESSED || !is_time || !pairing.limit.gates ||
        trial->placement_was_checked || scheduler->schedule->config->counting == COUNT_NEVER)
        return true;
    pairing.placement = trial_suspected_placement(trial);
    struct finding if_moved = judge_rounds(&pairing);
    if (if_moved.verdict != VERDICT_REGRESSED &&
        !trial_check_placement(scheduler->arena, trial, err))
        return false;
    if (trial->placement != PLACEMENT_INNOCENT)
        *finding = if_moved;
    return true;
}

static bool lacks_verdict(struct scheduler *scheduler, struct trial *trial, bool *lacks,
                          struct error *err) {
    const struct schedule *schedule = scheduler->schedule;
    *lacks = false;
    if (schedule->false_block_rate == 0 || !trial_is_paired(trial, ROLE_BASE))
        return true;
    const struct measurements *results = &trial->of[ROLE_HEAD]->sampled;
    for (const struct measurement *head = results->items; head < results->items + results->count;
         head++) {
        struct limit limit = limit_of(schedule, trial, head);
        const struct measurement *base = counterpart(trial, ROLE_BASE, head, limit.gates);
        if (!base || (!limit.gates && trial->rounds >= MOST_UNGATED_ROUNDS))
            continue;
        struct pairing pairing = {.base = base->rounds,
                                  .head = head->rounds,
                                  .higher_is_better = head->higher_is_better,
                                  .limit = limit,
                                  .block_rate = schedule->block_rate};
        struct finding finding = {0};
        if (trial->rounds % CYCLE == 0 &&
            !find(scheduler, trial, pairing, text_equal(head->metric, METRIC_TIME), &finding, err))
            return false;
        bool has_seen_little = head->sample_count < SAMPLES_BEFORE_CLEARING &&
                               trial->quickest_round < QUICK_ROUND_SECONDS;
        *lacks |= !finding.is_settled || (has_seen_little && finding.verdict != VERDICT_REGRESSED);
    }
    return true;
}

static bool lacks_ratio(const struct scheduler *scheduler, const struct trial *trial) {
    const struct schedule *schedule = scheduler->schedule;
    if (!trial_is_paired(trial, schedule->ratio_to) || trial->rounds >= schedule->ratio_rounds)
        return false;
    if (trial->rounds % CYCLE)
        return true;
    if (clock_seconds() - scheduler->started > schedule->ratio_seconds)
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

/* How many samples to ask of the head's next process for its candle; 0 when it has them all. */
static unsigned samples_due(const struct schedule *schedule, const struct trial *trial) {
    const struct config *config = schedule->config;
    const struct benchmark *head = trial->of[ROLE_HEAD];
    if (!schedule->wants_candles || !head || head->failure)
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

static bool has_work(const struct trial *trial) {
    const struct benchmark *base = trial->of[ROLE_BASE], *head = trial->of[ROLE_HEAD];
    return head ? !head->failure : !base->failure;
}

/* Decides what the trial's next round is for, if it needs one. */
static bool review(struct scheduler *scheduler, struct trial *trial, struct error *err) {
    struct schedule *schedule = scheduler->schedule;
    if (trial->is_closed || (trial->rounds == 0 && has_work(trial)))
        return true;
    bool is_open = false;
    if (!trial->is_alone && !lacks_verdict(scheduler, trial, &is_open, err))
        return false;
    bool is_late = clock_seconds() - scheduler->started > schedule->seconds;
    schedule->ran_out |= is_open && is_late;
    trial->is_alone |=
        is_late || !(is_open || lacks_ratio(scheduler, trial)) ||
        trial->rounds >= (schedule->most_rounds ? schedule->most_rounds : MOST_ROUNDS);
    trial->is_closed = trial->is_alone && samples_due(schedule, trial) == 0;
    scheduler->open_count -= trial->is_closed;
    return true;
}

/* Whether one process for each side can measure both. */
static bool go_together(const struct trial *one, const struct trial *other) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct site *site = one->of[role] ? one->of[role]->site : NULL;
        if (site != (other->of[role] ? other->of[role]->site : NULL) ||
            (site && !site->measures_together))
            return false;
    }
    return true;
}

/* One round for the trial at `first`, and for those after it that are due and go with it. */
static bool run_group(struct scheduler *scheduler, size_t first, struct error *err) {
    const struct schedule *schedule = scheduler->schedule;
    const struct trials *trials = scheduler->trials;
    struct trial *leader = &trials->items[first];
    size_t end = go_together(leader, leader) ? trials->count : first + 1;
    struct arena scratch = {0};
    struct trial **group = arena_alloc(&scratch, end - first, sizeof *group);
    if (!group)
        return fail_memory(err);
    unsigned due = samples_due(schedule, leader);
    struct round_request request = {.trials = group,
                                    .run_id = &schedule->run_id,
                                    .alone_samples = due ? due : SAMPLES_BEFORE_CLEARING,
                                    .most_seconds = schedule->seconds / PROCESSES_TO_FIT /
                                                    (double)trials->count};
    for (struct trial *trial = leader; trial < trials->items + end; trial++)
        if (trial == leader ||
            (!trial->is_closed && trial->rounds == leader->rounds && go_together(leader, trial)))
            group[request.count++] = trial;
    bool ok = round_run(scheduler->arena, &request, err);
    arena_release(&scratch);
    return ok;
}

/* Each open trial gets one round, so that a slow spell of the machine is shared among them all. */
static bool run_pass(struct scheduler *scheduler, unsigned pass, struct error *err) {
    const struct trials *trials = scheduler->trials;
    for (size_t i = 0; i < trials->count; i++) {
        struct trial *trial = &trials->items[i];
        while (!trial->is_closed && trial->rounds == pass && has_work(trial)) {
            if (clock_seconds() - scheduler->started > scheduler->schedule->seconds && pass &&
                !trial->is_alone) {
                if (!review(scheduler, trial, err))
                    return false;
                continue;
            }
            progress_update(0, 0, "round %u, %zu of %zu still open: %s", pass + 1,
                            scheduler->open_count, trials->count, trial->name);
            if (!run_group(scheduler, i, err))
                return false;
        }
    }
    return true;
}

/* The chance of a false block is shared equally among the tests that could cause one. */
static double share_of_each_test(const struct schedule *schedule, const struct trials *trials) {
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

static bool inspect_all(struct scheduler *scheduler, struct error *err) {
    struct trials *trials = scheduler->trials;
    for (size_t i = 0; i < trials->count; i++) {
        progress_update(i, trials->count, "checking %s", trials->items[i].name);
        if (!trial_inspect(scheduler->arena, &trials->items[i], err))
            return false;
    }
    return true;
}

bool schedule_run(struct arena *arena, struct schedule *schedule, struct trials *trials,
                  struct error *err) {
    struct scheduler scheduler = {arena, schedule, trials, clock_seconds(), trials->count};
    bool ok = inspect_all(&scheduler, err);
    for (unsigned pass = 0; ok && scheduler.open_count; pass++) {
        ok = run_pass(&scheduler, pass, err);
        if (pass == 0)
            schedule->block_rate = share_of_each_test(schedule, trials);
        for (size_t i = 0; ok && i < trials->count; i++)
            ok = review(&scheduler, &trials->items[i], err);
    }
    progress_end();
    return ok;
}
