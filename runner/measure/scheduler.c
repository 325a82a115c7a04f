/* Trials wait in a queue. A lane on each free CPU runs the next round of those at its front, until
 * they have finished a cycle of layouts; then they are reviewed, and queue again if they must. */
#include "runner/measure/round.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/units.h"
#include "runner/measure/cpus.h"
#include "runner/measure/heat.h"

#include <math.h>

enum {
    /* A group's rounds take about this many times as long as starting one process. */
    STARTS_PER_GROUP = 40,
    /* How many trials are passed over in the search for a group's members. */
    LONGEST_SEARCH = 512,
    /* A suspect that is still open after this many is more likely noisy, and waits like the rest.
     */
    PRIVILEGED_ROUNDS = 64,
    ROUNDS_OF_A_VERDICT = 2 * CYCLE,
};
/* The check fails anyway, so the other benchmarks get only this much longer. */
static const double SECONDS_AFTER_GROSS_BLOCK = 15;
/* First rounds may overrun the budget by this, unless something has hung. So may a suspect, which
 * one stall in its few rounds would otherwise leave asking for a look. */
static const double GRACE_SECONDS = 5, GRACE_SHARE = 0.1;
/* How often the lanes look whether another wick wants their CPUs. */
static const double BORROWING_SECONDS = 0.25;

/* Some rounds in a row, of trials that go together. It is free while it has no trials. */
struct stint {
    struct arena arena;
    struct trial **trials;
    size_t count;
    bool is_solitary;
    unsigned length, begun, concluded;
    bool is_void; /* rounds that are still running no longer fit */
};

struct scheduler {
    struct arena *arena;
    struct schedule *schedule;
    struct trials *trials;
    double started, deadline; /* the second in seconds from the first */
    bool gives_first_rounds;  /* and no others, so far */
    bool blocks_grossly;
    bool has_met_hang;
    bool has_failed;

    struct trial *first, *last;
    size_t open_count;
    struct stint stints[MOST_LANES + 1];
    struct stint *current; /* the one with rounds yet to begin */
    unsigned running;
    bool runs_solitary;

    int cpus[MOST_LANES];
    unsigned cpu_count;
    double borrowed_at;

    /* What the first rounds so far have cost. */
    struct forecast {
        double count, seconds, logarithms;
        bool is_short; /* of time for every verdict */
        bool was_told;
    } forecast;
};

static double elapsed(const struct scheduler *scheduler) {
    return clock_seconds() - scheduler->started;
}

static void enqueue(struct scheduler *scheduler, struct trial *trial, bool at_front) {
    trial->next_due = at_front ? scheduler->first : NULL;
    if (!at_front && scheduler->first)
        scheduler->last->next_due = trial;
    if (!at_front || !scheduler->first)
        scheduler->last = trial;
    if (at_front || !scheduler->first)
        scheduler->first = trial;
}

/* Takes the one after `before` out of the queue; for NULL, the first. */
static struct trial *dequeue(struct scheduler *scheduler, struct trial *before) {
    struct trial **link = before ? &before->next_due : &scheduler->first, *trial = *link;
    *link = trial->next_due;
    if (scheduler->last == trial)
        scheduler->last = before;
    return trial;
}

double schedule_grace(const struct schedule *schedule) {
    return fmax(GRACE_SECONDS, GRACE_SHARE * schedule->seconds);
}

static double grace_of(const struct scheduler *scheduler) {
    return scheduler->has_met_hang ? 0 : schedule_grace(scheduler->schedule);
}

static bool is_late(const struct scheduler *scheduler, const struct trial *trial) {
    bool has_grace = trial->is_suspect && trial->rounds < PRIVILEGED_ROUNDS;
    return elapsed(scheduler) > scheduler->deadline + (has_grace ? grace_of(scheduler) : 0);
}

static bool is_out_of_reach(const struct scheduler *scheduler, const struct trial *trial) {
    const struct schedule *schedule = scheduler->schedule;
    return elapsed(scheduler) > schedule->seconds + grace_of(scheduler) &&
           !schedule->wants_candles &&
           (trial_is_paired(trial, ROLE_BASE) || (scheduler->has_met_hang && trial->of[ROLE_HEAD]));
}

/* Whether the trial gets another round, now that its turn has come. */
static bool is_due(struct scheduler *scheduler, struct trial *trial) {
    struct schedule *schedule = scheduler->schedule;
    if (trial->rounds == 0 && is_out_of_reach(scheduler, trial)) {
        schedule->ran_out = true;
        for (enum role role = 0; role < ROLE_COUNT; role++)
            if (trial->of[role] && !trial->of[role]->failure) {
                trial->of[role]->failure = scheduler->has_met_hang
                                               ? NEVER_REACHED "gate.budget went to a hang"
                                               : NEVER_REACHED "gate.budget ran out";
                trial->of[role]->was_skipped = true;
            }
    }
    if (trial->rounds == 0)
        return trial_lineup(trial).count > 0;
    if (!trial->is_alone && is_late(scheduler, trial)) {
        bool is_early = scheduler->deadline < schedule->seconds;
        *(is_early ? &schedule->stopped_early : &schedule->ran_out) |= trial->lacks_verdict;
        trial->is_alone = true;
    }
    return !trial->is_alone || trial_samples_due(schedule, trial) > 0;
}

static unsigned rounds_before_review(const struct schedule *schedule, const struct trial *trial) {
    if (trial->rounds == 0 || trial->is_alone)
        return 1;
    unsigned to_cycle = CYCLE - trial_rounds_so_far(trial) % CYCLE, most = schedule->most_rounds;
    return most && most - trial->rounds < to_cycle ? most - trial->rounds : to_cycle;
}

static bool join_stint(struct scheduler *scheduler, struct stint *stint, struct trial *trial,
                       struct error *err) {
    struct trial **slot = ARENA_APPEND(&stint->arena, stint->trials, stint->count);
    if (!slot)
        return fail_memory(err);
    *slot = trial;
    unsigned rounds = rounds_before_review(scheduler->schedule, trial);
    stint->length = rounds < stint->length ? rounds : stint->length;
    return true;
}

/* What a trial adds to a round. Until that is known, the guess keeps quick starters apart. */
static double cost_of(const struct trial *trial) {
    return trial->quickest_round > 0 ? trial->quickest_round : 0.25;
}

static bool begin_stint(struct scheduler *scheduler, struct error *err) {
    struct trial *leader = dequeue(scheduler, NULL);
    if (!is_due(scheduler, leader)) {
        scheduler->open_count--;
        return true;
    }
    struct stint *stint = scheduler->stints;
    while (stint->count)
        stint++;
    *stint = (struct stint){.is_solitary = !trial_is_sociable(leader), .length = CYCLE};
    scheduler->current = stint;
    lanes_wake();

    double start = trial_lineup(leader).benchmarks[0]->site->start_seconds;
    double room = start > 0 ? STARTS_PER_GROUP * start - cost_of(leader) : INFINITY;
    bool ok = join_stint(scheduler, stint, leader, err);
    unsigned passes_left = trials_go_together(leader, leader) ? LONGEST_SEARCH : 0;
    for (struct trial *before = NULL, *trial;
         ok && passes_left && room > 0 && (trial = before ? before->next_due : scheduler->first);) {
        if (is_due(scheduler, trial) && trials_go_together(leader, trial) &&
            cost_of(trial) <= room) {
            room -= cost_of(trial);
            ok = join_stint(scheduler, stint, dequeue(scheduler, before), err);
        } else {
            before = trial;
            passes_left--;
        }
    }
    return ok;
}

/* After a trial's first timed round, be it one that counts or not. The rest are taken to cost the
 * geometric mean, which one slow benchmark hardly moves. */
static void update_forecast(struct scheduler *scheduler, struct trial *trial) {
    struct forecast *forecast = &scheduler->forecast;
    const struct schedule *schedule = scheduler->schedule;
    if (trial->is_forecast || schedule->false_block_rate == 0 || !trial_is_paired(trial, ROLE_BASE))
        return;
    trial->is_forecast = true;
    double seconds = cost_of(trial) * (trial->is_untouched ? CYCLE : ROUNDS_OF_A_VERDICT) /
                     (trial_is_sociable(trial) ? scheduler->cpu_count : 1);
    forecast->count++;
    forecast->seconds += seconds;
    forecast->logarithms += log(seconds);
    double rest = (double)scheduler->trials->count - forecast->count;
    if (forecast->count < fmin(CYCLE, rest))
        rest = 0;
    double needed =
        elapsed(scheduler) + forecast->seconds + rest * exp(forecast->logarithms / forecast->count);
    forecast->is_short = needed > schedule->seconds;
    if (forecast->is_short && !forecast->was_told)
        log_warning("a verdict on every benchmark needs %s or more, and the budget is %s: the "
                    "likeliest slowdowns are measured first. Raise gate.budget, or use shards",
                    units_format_duration(needed).text,
                    units_format_duration(schedule->seconds).text);
    forecast->was_told |= forecast->is_short;
}

static bool review(struct scheduler *scheduler, struct trial *trial, struct error *err) {
    const struct schedule *schedule = scheduler->schedule;
    if (!trial_review(scheduler->arena, schedule, trial, elapsed(scheduler),
                      &scheduler->blocks_grossly, err))
        return false;
    if (scheduler->blocks_grossly && schedule->ratio_to == ROLE_HEAD && !schedule->wants_candles)
        scheduler->deadline =
            fmin(scheduler->deadline, elapsed(scheduler) + SECONDS_AFTER_GROSS_BLOCK);
    return true;
}

static bool end_stint(struct scheduler *scheduler, struct stint *stint, bool has_inspected,
                      struct error *err) {
    for (size_t i = 0; !has_inspected && scheduler->gives_first_rounds && i < stint->count; i++)
        update_forecast(scheduler, stint->trials[i]);
    for (size_t i = 0; i < stint->count; i++) {
        struct trial *trial = stint->trials[i];
        if (trial->rounds == 0) {
            if (scheduler->forecast.is_short)
                sampling_hurry(trial);
            enqueue(scheduler, trial, !has_inspected || trial->stage == INSPECTING);
        } else if (scheduler->gives_first_rounds) {
            scheduler->open_count--;
        } else if (review(scheduler, trial, err)) {
            /* Beside neighbours, one parallel suspect could take the whole budget. */
            enqueue(scheduler, trial,
                    trial->is_suspect && trial->rounds < PRIVILEGED_ROUNDS && !trial->is_parallel);
        } else {
            return false;
        }
    }
    arena_release(&stint->arena);
    stint->count = 0;
    return true;
}

static void show_progress(const struct scheduler *scheduler, const struct round *round) {
    const struct trial *leader = round->trials[0];
    size_t total = scheduler->trials->count;
    if (leader->stage == INSPECTING)
        progress_update((size_t)(leader - scheduler->trials->items), total, "checking %s",
                        leader->name);
    else
        progress_update(0, 0, "round %u, %zu of %zu still open: %s",
                        leader->rounds + round->ahead + 1, scheduler->open_count, total,
                        leader->name);
}

static bool run_round(struct scheduler *scheduler, struct stint *stint, struct error *err) {
    unsigned place = stint->begun++;
    if (stint->begun == stint->length)
        scheduler->current = NULL;
    struct round round = {.schedule = scheduler->schedule,
                          .trials = stint->trials,
                          .count = stint->count,
                          .trial_total = scheduler->trials->count,
                          .ahead = place - stint->concluded,
                          .cpu = scheduler->cpus[stint->is_solitary ? 0 : lane_number()],
                          .has_company = !stint->is_solitary && lane_has_company()};
    show_progress(scheduler, &round);
    bool inspects = stint->trials[0]->stage == INSPECTING, is_regular = false;
    bool ok = inspects ? round_inspect(scheduler->arena, &round, err) : round_observe(&round, err);
    while (stint->concluded < place)
        lane_wait();
    if (ok && !inspects && !stint->is_void)
        ok = round_conclude(scheduler->arena, &round, &is_regular, err);
    arena_release(&round.scratch);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (stint->trials[0]->of[role])
            scheduler->has_met_hang |= stint->trials[0]->of[role]->site->tally.timeouts > 0;
    stint->is_void |= !is_regular;
    stint->concluded++;
    lanes_wake();
    bool is_last = scheduler->current != stint && stint->concluded == stint->begun;
    return ok && (!is_last || end_stint(scheduler, stint, inspects, err));
}

static bool can_begin_round(struct scheduler *scheduler) {
    if (scheduler->current->is_solitary)
        return scheduler->running == 0;
    if (elapsed(scheduler) - scheduler->borrowed_at > BORROWING_SECONDS) {
        scheduler->cpu_count = cpus_borrow(scheduler->cpus);
        scheduler->borrowed_at = elapsed(scheduler);
    }
    return !scheduler->runs_solitary && lane_number() < scheduler->cpu_count;
}

static bool take_step(struct scheduler *scheduler, struct error *err) {
    struct stint *stint = scheduler->current;
    if (!stint && scheduler->first && !scheduler->runs_solitary)
        return begin_stint(scheduler, err);
    if (!stint || !can_begin_round(scheduler)) {
        lane_wait();
        return true;
    }
    scheduler->running++;
    scheduler->runs_solitary = stint->is_solitary;
    bool ok;
    if (stint->begun && (stint->is_void || is_late(scheduler, stint->trials[0]))) {
        scheduler->current = NULL;
        ok = stint->concluded < stint->begun || end_stint(scheduler, stint, false, err);
    } else {
        ok = run_round(scheduler, stint, err);
    }
    scheduler->running--;
    scheduler->runs_solitary = false;
    lanes_wake();
    return ok;
}

static bool work(void *context, struct error *err) {
    struct scheduler *scheduler = context;
    bool ok = true;
    while (ok && !scheduler->has_failed &&
           (scheduler->current || scheduler->first || scheduler->running))
        ok = take_step(scheduler, err);
    scheduler->has_failed |= !ok;
    lanes_wake();
    return ok;
}

/* The likeliest slowdowns come first. Among equals, those that may wait for neighbours come last.
 */
enum { RANKS = 8 };
static unsigned rank_of(const struct trial *trial) {
    unsigned rank = trial->is_suspect ? 0 : trial->is_untouched ? 3 : trial->looks_slower ? 1 : 2;
    return 2 * rank + trial->is_parallel;
}

static bool run_queue(struct scheduler *scheduler, struct error *err) {
    struct trials *trials = scheduler->trials;
    for (unsigned rank = 0; rank < RANKS; rank++)
        for (struct trial *trial = trials->items; trial < trials->items + trials->count; trial++)
            if (rank_of(trial) == rank)
                enqueue(scheduler, trial, false);
    scheduler->open_count = trials->count;
    scheduler->cpu_count = cpus_borrow(scheduler->cpus);
    return lanes_run(scheduler->cpu_count, work, scheduler, err);
}

bool schedule_run(struct arena *arena, struct schedule *schedule, struct trials *trials,
                  struct error *err) {
    struct scheduler scheduler = {.arena = arena,
                                  .schedule = schedule,
                                  .trials = trials,
                                  .started = clock_seconds(),
                                  .deadline = schedule->seconds,
                                  .gives_first_rounds = true};
    struct heats heats;
    /* The first rounds show which metrics there are, and so how many tests. */
    bool ok = heats_draw(arena, schedule, trials, &heats, err) && run_queue(&scheduler, err);
    schedule->block_rate = trials_block_rate(schedule, trials);
    schedule->spare_seconds = trials_spare_seconds(schedule, trials);
    scheduler.gives_first_rounds = false;
    for (size_t i = 0; ok && i < trials->count; i++)
        ok = review(&scheduler, &trials->items[i], err);
    ok = ok && run_queue(&scheduler, err);
    /* A candle that its heat has left short is finished alone. */
    if (ok && heats.count)
        ok = heats_run(arena, schedule, &heats, err) && run_queue(&scheduler, err);
    for (size_t i = 0; ok && i < trials->count; i++)
        ok = trial_adopt_blend(arena, &trials->items[i], err);
    for (size_t i = 0; i < COUNT_OF(scheduler.stints); i++)
        arena_release(&scheduler.stints[i].arena);
    cpus_give_back();
    progress_end();
    return ok;
}
