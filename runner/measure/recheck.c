#include "runner/measure/recheck.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"

#include <math.h>

enum { SAMPLES = 64, MOST_RECHECKS = 3 * CYCLE };
/* How far over what the gate allows the rounds must stay, for there to be more. */
static const double TELLING_EXCESS = 0.02;
/* A first round that is this much slower gets a second, even when the time is spent. */
static const double GROSS_CHANGE = 1;
/* No convoy may hang for its length alone. */
static const double TIMEOUT_SHARE = 0.25;

bool trial_passes_so_far(const struct schedule *schedule, const struct trial *trial,
                         struct pairing *pairing) {
    const struct measurement *base = benchmark_find(trial->of[ROLE_BASE], METRIC_TIME);
    const struct measurement *head = benchmark_find(trial->of[ROLE_HEAD], METRIC_TIME);
    if (!trial_is_paired(trial, ROLE_BASE) || !base || !head || !base->rounds.count ||
        !head->rounds.count)
        return false;
    *pairing =
        (struct pairing){.base = base->rounds,
                         .head = head->rounds,
                         .placement = trial->placement,
                         .limit = policy_limit(schedule->policy, trial->name, METRIC_TIME, true),
                         .block_rate = schedule->block_rate};
    struct finding finding = judge_rounds(pairing);
    return pairing->limit.gates && finding.verdict != VERDICT_REGRESSED && !finding.needs_look;
}

/* Other kinds run a whole program, which lives as long as it likes. */
bool trial_is_steered(const struct trial *trial) {
    const struct site *head = trial->of[ROLE_HEAD]->site;
    return head->suite->kind->observe_in_turns && head->build->kit &&
           head->suite->kind == trial->of[ROLE_BASE]->site->suite->kind;
}

double recheck_plan(struct recheck *recheck, double life) {
    const struct trial *trial = recheck->trial;
    struct pairing *pairing = &recheck->pairing;
    double call = 1e-9 * fmax(stats_mean(pairing->base.averages, pairing->base.count),
                              stats_mean(pairing->head.averages, pairing->head.count));
    double calls = fmax(life / fmax(call, 1e-10), 1), samples = fmin(calls, SAMPLES);
    for (enum role role = 0; role <= ROLE_HEAD; role++) {
        struct subject *subject = &recheck->subjects[role];
        *subject = trial->of[role]->subject;
        subject->batch = (uint64_t)round(calls / samples);
        subject->sampling = (struct sampling){
            .warmup = 1, .samples = (unsigned)samples, .turn = trial->turn > 0, .seconds = life};
    }
    /* What placement may explain in its own rounds is in these too. */
    if (pairing->placement != PLACEMENT_INNOCENT) {
        double own = judge_change(pairing->base, pairing->head).change;
        pairing->limit.ceiling =
            fmax(pairing->limit.ceiling, (1 + own) * (1 + pairing->limit.threshold) - 1);
    }
    pairing->placement = PLACEMENT_INNOCENT;
    pairing->base = pairing->head = (struct rounds){0};
    recheck->has_ended = false;
    return calls;
}

static bool add_round(struct arena *arena, struct rounds *rounds, const struct measurement *time,
                      struct error *err) {
    return rounds_add(arena, rounds, stats_mean(time->samples, time->sample_count), err);
}

/* `reported` is by role. One stall must not carry on through the average, so each of the first
 * rounds has to be slower by itself. */
static bool conclude(struct arena *arena, struct recheck *recheck,
                     const struct measurements reported[SIDES], struct error *err) {
    const struct measurement *times[SIDES];
    for (size_t i = 0; i < SIDES; i++) {
        times[i] = measurements_find(&reported[i], recheck->subjects[i].name, METRIC_TIME);
        times[i] = times[i] && times[i]->sample_count && !times[i]->failure ? times[i] : NULL;
    }
    if (!times[ROLE_BASE] || !times[ROLE_HEAD]) {
        recheck->failures += times[ROLE_BASE] != NULL;
        recheck->has_ended = recheck->failures != 1 || !times[ROLE_BASE];
        return true;
    }
    struct pairing *pairing = &recheck->pairing;
    if (!add_round(arena, &pairing->base, times[ROLE_BASE], err) ||
        !add_round(arena, &pairing->head, times[ROLE_HEAD], err))
        return false;
    size_t count = pairing->head.count;
    struct finding finding = judge_rounds(pairing);
    double last =
        relative_change(pairing->base.averages[count - 1], pairing->head.averages[count - 1]);
    double change = count > TELLING_ROUNDS ? finding.estimate.change : last;
    recheck->least_change = count > 1 ? fmin(recheck->least_change, last) : last;
    recheck->has_ended = change < pairing->limit.ceiling + TELLING_EXCESS || finding.is_settled ||
                         count == MOST_RECHECKS;
    return true;
}

bool rechecks_run(struct arena *arena, struct recheck *const *group, size_t count, unsigned number,
                  int cpu, double pages[SIDES], struct error *err) {
    double started = clock_seconds();
    struct arena scratch = {0};
    struct site sites[SIDES];
    struct subject *subjects[SIDES * LARGEST_GROUP];
    struct measurements reported[SIDES] = {0};
    bool takes_turns = cpu >= 0;
    for (size_t i = 0; i < SIDES; i++) {
        size_t role = i ^ (number & 1);
        sites[i] = *group[0]->trial->of[role]->site;
        sites[i].layout = number;
        sites[i].cpu = cpu;
        sites[i].tally.page_faults = 0;
        for (size_t k = 0; k < count; k++) {
            subjects[i * count + k] = &group[k]->subjects[role];
            takes_turns &= group[k]->trial->turn > 0;
        }
    }
    const struct suite_kind *kind = sites->suite->kind;
    struct error reason; /* what fails reports no time */
    if (takes_turns)
        kind->observe_in_turns((struct site *[]){&sites[0], &sites[1]}, SIDES, subjects, count,
                               &scratch, reported, &reason);
    for (size_t i = 0; !takes_turns && i < SIDES; i++)
        kind->observe(&sites[i], subjects + i * count, count, &scratch, &reported[i], &reason);

    struct measurements by_role[SIDES];
    for (size_t role = 0; role < SIDES; role++) {
        by_role[role] = reported[role ^ (number & 1)];
        pages[role] = sites[role ^ (number & 1)].tally.page_faults;
    }
    bool ok = interrupt_check(err);
    for (size_t i = 0; ok && i < count; i++) {
        group[i]->seconds = (clock_seconds() - started) / (double)count;
        ok = group[i]->has_ended || conclude(arena, group[i], by_role, err);
    }
    arena_release(&scratch);
    return ok;
}

static bool is_gross(const struct recheck *recheck) {
    return recheck->failures || recheck->least_change >= GROSS_CHANGE;
}

bool recheck_goes_on(const struct recheck *recheck, double seconds, double deadline) {
    size_t rounds = recheck->pairing.head.count + recheck->failures;
    return rounds && !recheck->has_ended &&
           (clock_seconds() + seconds < deadline || (rounds == 1 && is_gross(recheck)));
}

/* Where the time left too few rounds for an interval, each of them has to be that slow. */
bool recheck_is_slower(const struct recheck *recheck) {
    const struct pairing *pairing = &recheck->pairing;
    size_t count = pairing->head.count;
    if (count < CYCLE)
        return (is_gross(recheck) ? count >= 2 : count >= TELLING_ROUNDS && !recheck->is_brief) &&
               judge_suspects(&pairing->limit,
                              (struct estimate){.known = true, .change = recheck->least_change},
                              false);
    struct finding finding = judge_rounds(pairing);
    /* The finding's own interval allows for the number of benchmarks. */
    double low =
        recheck->is_brief ? finding.estimate.low : judge_change(pairing->base, pairing->head).low;
    return finding.verdict == VERDICT_REGRESSED ||
           (low > 0 && judge_suspects(&pairing->limit, finding.estimate, false));
}

/* The reference has no part in these rounds. */
bool recheck_apply(const struct recheck *recheck, const char *failure, const char *replacement) {
    struct trial *trial = recheck->trial;
    if (recheck->failures > 1) {
        trial->is_untouched = false;
        trial->unfairness = failure;
    }
    if (recheck->failures > 1 || !recheck_is_slower(recheck))
        return false;
    const struct rounds rounds[SIDES] = {recheck->pairing.base, recheck->pairing.head};
    for (size_t role = 0; role < SIDES; role++) {
        struct benchmark *benchmark = trial->of[role];
        measurements_find(&benchmark->sampled, benchmark->name, METRIC_TIME)->rounds = rounds[role];
        if (benchmark->rounds < rounds[role].count)
            benchmark->rounds = (unsigned)rounds[role].count;
    }
    trial->replacement = replacement;
    trial->of[ROLE_REFERENCE] = NULL;
    trial->is_untouched = false;
    trial->placement = PLACEMENT_INNOCENT;
    return true;
}

double recheck_shift(const struct recheck *recheck, enum role role) {
    struct rounds own = benchmark_find(recheck->trial->of[role], METRIC_TIME)->rounds;
    struct rounds these = role == ROLE_BASE ? recheck->pairing.base : recheck->pairing.head;
    return log(stats_mean(these.averages, these.count) / stats_mean(own.averages, own.count));
}

bool convoy_has_room(const struct convoy *convoy, const struct trial *trial) {
    if (!convoy->count)
        return true;
    const struct trial *first = convoy->checks[0]->trial;
    const struct site *site = trial->of[ROLE_HEAD]->site;
    return convoy->count < LARGEST_GROUP && site == first->of[ROLE_HEAD]->site &&
           trial->of[ROLE_BASE]->site == first->of[ROLE_BASE]->site &&
           convoy->seconds + trial->quickest_round < TIMEOUT_SHARE * site->suite->timeout;
}

bool convoy_add(struct arena *arena, struct convoy *convoy, const struct recheck *check,
                struct error *err) {
    struct recheck *copy = arena_copy(arena, check, 1, sizeof *check);
    if (!copy)
        return fail_memory(err);
    copy->is_brief = true;
    convoy->seconds += check->trial->quickest_round;
    convoy->checks[convoy->count++] = copy;
    return true;
}

static bool convoy_goes_on(const struct convoy *convoy, unsigned rounds, double deadline) {
    for (size_t i = 0; i < convoy->count; i++) {
        const struct recheck *check = convoy->checks[i];
        if (rounds ? recheck_goes_on(check, check->seconds * (double)convoy->count, deadline)
                   : !check->has_ended && clock_seconds() + convoy->seconds < deadline)
            return true;
    }
    return false;
}

bool convoy_run(struct arena *arena, const struct convoy *convoy, int cpu, double deadline,
                const char *how, struct error *err) {
    for (unsigned rounds = 0; convoy_goes_on(convoy, rounds, deadline); rounds++) {
        double pages[SIDES];
        progress_update(0, 0, "round %u %s: %s", rounds + 1, how, convoy->checks[0]->trial->name);
        if (!rechecks_run(arena, convoy->checks, convoy->count, rounds, cpu, pages, err))
            return false;
    }
    progress_end();
    return true;
}
