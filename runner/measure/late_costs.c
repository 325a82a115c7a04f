/* A round's processes live for milliseconds. A cache that fills, a list that grows or a periodic
 * flush costs only later. */
#include "runner/measure/blind_spots.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/measure/cpus.h"
#include "runner/measure/round.h"
#include "runner/survey/survey.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SIDES = 2,
    SAMPLES = 64,
    FEWEST_CALLS = 24, /* a usual round has half as many */
    MOST_LONG_ROUNDS = 3 * CYCLE,
    TELLING_ROUNDS = 3,
    LARGEST_GROUP = 256,
    /* The change can reach an untouched benchmark only through what it first runs or reads late. */
    TOUCHED_WEIGHT = 4,
};
/* The first long rounds add up to this long, or to this share of what the others took. */
static const double SEEKING_SECONDS = 1.5, SEEKING_SHARE = 0.2;
static const double SHORTEST_LIFE = 0.02, LONGEST_LIFE = 2;
/* How far over what the gate allows the long rounds must stay, for there to be more. */
static const double TELLING_EXCESS = 0.02;
/* A first long round that is this much slower gets a second, even when the time is spent. */
static const double GROSS_CHANGE = 1;
/* A driven harness's usual process is timed for 8 ms. Where it lasts longer than this, the rest may
 * be untimed work in every call. */
static const double PLAIN_HARNESS_SECONDS = 0.1;
/* A head that touches this many more pages than the base, and this share of the base's, is piling
 * something up. It then lives up to this many times as long, within these bounds; the last is of
 * the budget, for all of them. */
static const double TELLING_PAGES = 48, TELLING_SHARE = 0.25, LENGTHENING = 4;
static const double LONGEST_GROWING_LIFE = 16, MOST_BYTES = 1 << 29, GROWING_SHARE = 0.2;

struct candidate {
    struct trial *trial;
    struct pairing pairing; /* with the long rounds */
    double weight;
    struct subject subjects[SIDES];
    double life;
    double pages;        /* that the head touched in the last long round */
    double extra_pages;  /* those beyond the base's, if they are telling */
    bool ran_alone;      /* in that round; else they are those of its whole group */
    double least_change; /* of any long round */
    double seconds;      /* that the last one took; a share, in a group */
    bool has_ended;
    unsigned failures; /* of the head alone */
};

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
static double weight_of(const struct trial *trial) {
    const struct site *head = trial->of[ROLE_HEAD]->site;
    if (!head->suite->kind->observe_in_turns || !head->build->kit ||
        head->suite->kind != trial->of[ROLE_BASE]->site->suite->kind)
        return 0;
    return trial->is_untouched ? survey_may_differ_late(head) : TOUCHED_WEIGHT;
}

/* False if that life would be no longer than a usual one. */
static bool plan_life(struct candidate *candidate, double life) {
    const struct trial *trial = candidate->trial;
    struct pairing *pairing = &candidate->pairing;
    candidate->life = life;
    double call = 1e-9 * fmax(stats_mean(pairing->base.averages, pairing->base.count),
                              stats_mean(pairing->head.averages, pairing->head.count));
    double usual = trial->span * trial->of[ROLE_HEAD]->sample_seconds;
    if (!trial->of[ROLE_HEAD]->site->suite->kind->inspect) {
        usual = trial->quickest_round / SIDES;
        life *= fmin(1, PLAIN_HARNESS_SECONDS / usual);
    }
    double calls = life / fmax(call, 1e-10), samples = fmin(calls, SAMPLES);
    for (enum role role = 0; role <= ROLE_HEAD; role++) {
        struct subject *subject = &candidate->subjects[role];
        *subject = trial->of[role]->subject;
        subject->batch = (uint64_t)round(calls / samples);
        subject->sampling = (struct sampling){
            .warmup = 1, .samples = (unsigned)samples, .turn = trial->turn > 0, .seconds = life};
    }
    pairing->base = pairing->head = (struct rounds){0};
    pairing->placement = PLACEMENT_INNOCENT;
    return life >= usual && calls >= FEWEST_CALLS;
}

static bool go_together(const struct trial *one, const struct trial *other) {
    for (enum role role = 0; role <= ROLE_HEAD; role++)
        if (one->of[role]->site != other->of[role]->site || !one->of[role]->site->measures_together)
            return false;
    return !one->turn == !other->turn && one->is_parallel == other->is_parallel &&
           one->is_untouched == other->is_untouched &&
           trial_is_sociable(one) == trial_is_sociable(other);
}

static bool add_round(struct arena *arena, struct rounds *rounds, const struct measurement *time,
                      struct error *err) {
    return rounds_add(arena, rounds, stats_mean(time->samples, time->sample_count), err);
}

/* `reported` is by role. One stall must not carry on through the average, so each of the first
 * rounds has to be slower by itself. */
static bool conclude(struct arena *arena, struct candidate *candidate,
                     const struct measurements reported[SIDES], struct error *err) {
    const struct measurement *times[SIDES];
    for (size_t i = 0; i < SIDES; i++) {
        times[i] = measurements_find(&reported[i], candidate->subjects[i].name, METRIC_TIME);
        times[i] = times[i] && times[i]->sample_count && !times[i]->failure ? times[i] : NULL;
    }
    if (!times[ROLE_BASE] || !times[ROLE_HEAD]) {
        candidate->failures += times[ROLE_BASE] != NULL;
        candidate->has_ended = candidate->failures != 1 || !times[ROLE_BASE];
        return true;
    }
    struct pairing *pairing = &candidate->pairing;
    if (!add_round(arena, &pairing->base, times[ROLE_BASE], err) ||
        !add_round(arena, &pairing->head, times[ROLE_HEAD], err))
        return false;
    size_t count = pairing->head.count;
    struct finding finding = judge_rounds(pairing);
    double last =
        relative_change(pairing->base.averages[count - 1], pairing->head.averages[count - 1]);
    double change = count > TELLING_ROUNDS ? finding.estimate.change : last;
    candidate->least_change = count > 1 ? fmin(candidate->least_change, last) : last;
    candidate->has_ended = change < pairing->limit.ceiling + TELLING_EXCESS || finding.is_settled ||
                           count == MOST_LONG_ROUNDS;
    return true;
}

static bool run_round(struct arena *arena, struct candidate *group, size_t count, int cpu,
                      struct error *err) {
    const struct trial *leader = group->trial;
    unsigned number = (unsigned)group->pairing.head.count;
    double started = clock_seconds();
    struct arena scratch = {0};
    struct site sites[SIDES];
    struct subject *subjects[SIDES * LARGEST_GROUP];
    struct measurements reported[SIDES] = {0};
    progress_update(0, 0, "long round %u: %s", number + 1, leader->name);
    for (size_t i = 0; i < SIDES; i++) {
        size_t role = i ^ (number & 1);
        sites[i] = *leader->of[role]->site;
        sites[i].layout = number;
        sites[i].cpu = cpu;
        sites[i].tally.page_faults = 0;
        for (size_t k = 0; k < count; k++)
            subjects[i * count + k] = &group[k].subjects[role];
    }
    const struct suite_kind *kind = sites->suite->kind;
    struct error reason; /* what fails reports no time */
    if (leader->turn)
        kind->observe_in_turns((struct site *[]){&sites[0], &sites[1]}, SIDES, subjects, count,
                               &scratch, reported, &reason);
    for (size_t i = 0; !leader->turn && i < SIDES; i++)
        kind->observe(&sites[i], subjects + i * count, count, &scratch, &reported[i], &reason);

    struct measurements by_role[SIDES] = {reported[number & 1], reported[~number & 1]};
    double base_pages = sites[number & 1].tally.page_faults;
    double extra_pages = sites[~number & 1].tally.page_faults - base_pages;
    bool ok = interrupt_check(err);
    for (size_t i = 0; ok && i < count; i++) {
        group[i].extra_pages =
            extra_pages >= fmax(TELLING_PAGES, TELLING_SHARE * base_pages) ? extra_pages : 0;
        group[i].pages = base_pages + extra_pages;
        group[i].ran_alone = count == 1;
        group[i].seconds = (clock_seconds() - started) / (double)count;
        ok = conclude(arena, &group[i], by_role, err);
    }
    arena_release(&scratch);
    return ok;
}

/* Untouched ones that stay so for a long life need no base beside them, and noise has no say. */
static bool run_first_round(struct arena *arena, struct candidate *group, size_t count, int cpu,
                            struct error *err) {
    const struct trial *leader = group->trial;
    struct site *head = leader->of[ROLE_HEAD]->site;
    struct subject subjects[LARGEST_GROUP];
    bool stays_untouched = false;
    for (size_t i = 0; i < count; i++) {
        subjects[i] = group[i].subjects[ROLE_HEAD];
        subjects[i].sampling.turn = 0;
    }
    if (leader->is_untouched && !survey_is_untouched(leader->of[ROLE_BASE]->site, head, cpu,
                                                     subjects, count, &stays_untouched, err))
        return false;
    return stays_untouched || run_round(arena, group, count, cpu, err);
}

static int own_cpu(const struct trial *trial) {
    return trial->is_parallel ? -1 : trial->of[ROLE_HEAD]->site->cpu;
}

/* The first rounds of those that can run beside others, or of the rest. */
struct sweep {
    struct arena *arena;
    struct candidate *next, *end;
    bool is_sociable;
    size_t largest_group;
    int cpus[MOST_LANES];
    double deadline;
};

static bool run_sweep(void *context, struct error *err) {
    struct sweep *sweep = context;
    while (sweep->next < sweep->end && clock_seconds() < sweep->deadline) {
        struct candidate *group = sweep->next;
        size_t count = 1;
        while (++sweep->next < sweep->end && count < sweep->largest_group &&
               go_together(group->trial, sweep->next->trial))
            count++;
        int cpu = sweep->is_sociable ? sweep->cpus[lane_number()] : own_cpu(group->trial);
        if (trial_is_sociable(group->trial) == sweep->is_sociable &&
            !run_first_round(sweep->arena, group, count, cpu, err))
            return false;
    }
    return true;
}

static bool run_first_rounds(struct arena *arena, struct candidate *all, size_t count,
                             double deadline, struct error *err) {
    struct sweep rest = {arena, all, all + count, false, LARGEST_GROUP, .deadline = deadline};
    struct sweep sociable = rest;
    unsigned lanes = cpus_borrow(sociable.cpus);
    sociable.is_sociable = true;
    if (count < (size_t)lanes * LARGEST_GROUP)
        sociable.largest_group = (count + lanes - 1) / lanes;
    bool ok = lanes_run(lanes, run_sweep, &sociable, err);
    cpus_give_back();
    return ok && run_sweep(&rest, err);
}

/* The reference has no part in the long rounds. */
static void replace_rounds(struct candidate *candidate) {
    struct trial *trial = candidate->trial;
    const struct rounds rounds[SIDES] = {candidate->pairing.base, candidate->pairing.head};
    for (size_t role = 0; role < SIDES; role++) {
        struct benchmark *benchmark = trial->of[role];
        measurements_find(&benchmark->sampled, benchmark->name, METRIC_TIME)->rounds = rounds[role];
        if (benchmark->rounds < rounds[role].count)
            benchmark->rounds = (unsigned)rounds[role].count;
    }
    trial->late_life = candidate->life;
    trial->of[ROLE_REFERENCE] = NULL;
    trial->is_untouched = false;
    trial->placement = PLACEMENT_INNOCENT;
}

static bool is_gross(const struct candidate *candidate) {
    return candidate->failures || candidate->least_change >= GROSS_CHANGE;
}

static bool gets_another_round(const struct candidate *candidate, double deadline) {
    size_t rounds = candidate->pairing.head.count + candidate->failures;
    return rounds && !candidate->has_ended &&
           (clock_seconds() + candidate->seconds < deadline ||
            (rounds == 1 && is_gross(candidate)));
}

/* Where the time left too few rounds for an interval, each of them has to be that slow. */
static bool is_slower_late(const struct candidate *candidate) {
    const struct pairing *pairing = &candidate->pairing;
    size_t count = pairing->head.count;
    if (count < CYCLE)
        return count >= (is_gross(candidate) ? 2 : TELLING_ROUNDS) &&
               judge_suspects(&pairing->limit,
                              (struct estimate){.known = true, .change = candidate->least_change},
                              false);
    struct finding finding = judge_rounds(pairing);
    return finding.verdict == VERDICT_REGRESSED ||
           (judge_change(pairing->base, pairing->head).low > 0 &&
            judge_suspects(&pairing->limit, finding.estimate, false));
}

/* How many times as long the next life can be. The time has to do for the rounds that would confirm
 * a cost, and no side may fail for the length alone. */
static double room_to_grow(const struct candidate *candidate, double deadline) {
    const struct suite *suite = candidate->trial->of[ROLE_HEAD]->site->suite;
    double seconds = fmin(suite->timeout / 2, (deadline - clock_seconds()) / (TELLING_ROUNDS + 1));
    double bytes = suite->memory ? fmin(MOST_BYTES, suite->memory / 2) : MOST_BYTES;
    return fmin(fmin(seconds / candidate->seconds, LONGEST_GROWING_LIFE / candidate->life),
                bytes / (candidate->pages * (double)sysconf(_SC_PAGESIZE)));
}

/* What piles up may cost only once it is full. So the life is lengthened until the growth has
 * ended, which shows when the extra pages fall to under half of what it would give. `*expected` are
 * those. */
static bool plan_longer_life(struct candidate *candidate, double *expected, double deadline) {
    if (candidate->failures || !candidate->pairing.head.count ||
        candidate->extra_pages <= *expected / 2)
        return false;
    if (!candidate->ran_alone)
        return plan_life(candidate, candidate->life);
    double factor = fmin(LENGTHENING, room_to_grow(candidate, deadline));
    *expected = factor * candidate->extra_pages;
    return factor >= 2 && plan_life(candidate, factor * candidate->life);
}

/* No life is lengthened after `last_growth`. */
static bool follow(struct arena *arena, struct candidate *candidate, double deadline,
                   double last_growth, bool *has_replaced, struct error *err) {
    double expected = 0;
    while (gets_another_round(candidate, deadline) ||
           (!is_slower_late(candidate) && clock_seconds() < last_growth &&
            plan_longer_life(candidate, &expected, deadline)))
        if (!run_round(arena, candidate, 1, own_cpu(candidate->trial), err))
            return false;
    if (candidate->failures > 1) {
        candidate->trial->is_untouched = false;
        candidate->trial->unfairness = "on the head alone, it fails in a process that lives longer";
    } else if (is_slower_late(candidate)) {
        replace_rounds(candidate);
        *has_replaced = true;
    }
    return true;
}

static int by_falling_change(const void *one, const void *other) {
    const struct candidate *a = one, *b = other;
    return (a->least_change < b->least_change) - (a->least_change > b->least_change);
}

bool trials_seek_late_costs(struct arena *arena, const struct schedule *schedule,
                            const struct trials *trials, double spent, bool *has_replaced,
                            struct error *err) {
    struct candidate *all = arena_alloc(arena, trials->count + 1, sizeof *all);
    size_t listed = 0, count = 0;
    double left = schedule->seconds + schedule_grace(schedule) - spent;
    double deadline = clock_seconds() + left, weights = 0;
    double seconds = fmin(fmax(SEEKING_SECONDS, SEEKING_SHARE * spent), left / TELLING_ROUNDS);
    if (!all)
        return fail_memory(err);
    for (size_t i = 0; !schedule->stopped_early && i < trials->count; i++) {
        struct candidate *next = &all[listed];
        next->trial = &trials->items[i];
        next->weight =
            trial_passes_so_far(schedule, next->trial, &next->pairing) ? weight_of(next->trial) : 0;
        weights += next->weight;
        listed += next->weight > 0;
    }
    for (size_t i = 0; i < listed; i++) {
        double share = seconds / SIDES * all[i].weight / weights;
        if (plan_life(&all[i], fmin(LONGEST_LIFE, fmax(SHORTEST_LIFE, share))))
            all[count++] = all[i];
    }
    if (!run_first_rounds(arena, all, count, deadline, err))
        return false;
    qsort(all, count, sizeof *all, by_falling_change);
    double last_growth = clock_seconds() + GROWING_SHARE * schedule->seconds;
    /* Past the budget, one result that fails the gate is enough. */
    for (size_t i = 0; i < count && !(*has_replaced && clock_seconds() > deadline); i++)
        if (!follow(arena, &all[i], deadline, last_growth, has_replaced, err))
            return false;
    progress_end();
    return true;
}
