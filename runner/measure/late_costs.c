/* A round's processes live for milliseconds. A cache that fills, a list that grows or a periodic
 * flush costs only later. */
#include "runner/measure/blind_spots.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/units.h"
#include "runner/measure/cpus.h"
#include "runner/measure/recheck.h"
#include "runner/measure/round.h"
#include "runner/survey/survey.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    FEWEST_CALLS = 24, /* a usual round has half as many */
    /* The change can reach an untouched benchmark only through what it first runs or reads late. */
    TOUCHED_WEIGHT = 4,
};
/* The first long rounds add up to this long, or to this share of what the others took. */
static const double SEEKING_SECONDS = 1.5, SEEKING_SHARE = 0.2;
static const double SHORTEST_LIFE = 0.02, LONGEST_LIFE = 2;
/* A driven harness's usual process is timed for 8 ms. Where it lasts longer than this, the rest may
 * be untimed work in every call. */
static const double PLAIN_HARNESS_SECONDS = 0.1;
/* A head that touches this many more pages than the base, and this share of the base's, is piling
 * something up. It then lives up to this many times as long, within these bounds; the last is of
 * the budget, for all of them. */
static const double TELLING_PAGES = 48, TELLING_SHARE = 0.25, LENGTHENING = 4;
static const double LONGEST_GROWING_LIFE = 16, MOST_BYTES = 1 << 29, GROWING_SHARE = 0.2;

struct candidate {
    struct recheck check;
    double weight;
    double life;
    double pages;       /* that the head touched in the last long round */
    double extra_pages; /* those beyond the base's, if they are telling */
    bool ran_alone;     /* in that round; else they are those of its whole group */
};

static double weight_of(const struct trial *trial) {
    if (!trial_is_steered(trial))
        return 0;
    return trial->is_untouched ? survey_may_differ_late(trial->of[ROLE_HEAD]->site)
                               : TOUCHED_WEIGHT;
}

/* False if that life would be no longer than a usual one. */
static bool plan_life(struct candidate *candidate, double life) {
    const struct trial *trial = candidate->check.trial;
    double usual = trial->span * trial->of[ROLE_HEAD]->sample_seconds;
    candidate->life = life;
    if (!trial->of[ROLE_HEAD]->site->suite->kind->inspect) {
        usual = trial->quickest_round / SIDES;
        life *= fmin(1, PLAIN_HARNESS_SECONDS / usual);
    }
    return recheck_plan(&candidate->check, life) >= FEWEST_CALLS && life >= usual;
}

static bool go_together(const struct trial *one, const struct trial *other) {
    for (enum role role = 0; role <= ROLE_HEAD; role++)
        if (one->of[role]->site != other->of[role]->site || !one->of[role]->site->measures_together)
            return false;
    return !one->is_apart && !other->is_apart && !one->turn == !other->turn &&
           one->is_parallel == other->is_parallel && one->is_untouched == other->is_untouched &&
           trial_is_sociable(one) == trial_is_sociable(other);
}

static bool run_round(struct arena *arena, struct candidate *group, size_t count, int cpu,
                      struct error *err) {
    unsigned number = (unsigned)group->check.pairing.head.count;
    struct recheck *checks[LARGEST_GROUP];
    double pages[SIDES];
    for (size_t i = 0; i < count; i++)
        checks[i] = &group[i].check;
    progress_update(0, 0, "long round %u: %s", number + 1, group->check.trial->name);
    if (!rechecks_run(arena, checks, count, number, cpu, pages, err))
        return false;
    double extra = pages[ROLE_HEAD] - pages[ROLE_BASE];
    bool is_telling = extra >= fmax(TELLING_PAGES, TELLING_SHARE * pages[ROLE_BASE]);
    for (size_t i = 0; i < count; i++) {
        group[i].extra_pages = is_telling ? extra : 0;
        group[i].pages = pages[ROLE_HEAD];
        group[i].ran_alone = count == 1;
    }
    return true;
}

/* Untouched ones that stay so for a long life need no base beside them, and noise has no say. */
static bool run_first_round(struct arena *arena, struct candidate *group, size_t count, int cpu,
                            struct error *err) {
    const struct trial *leader = group->check.trial;
    struct site *head = leader->of[ROLE_HEAD]->site;
    struct subject subjects[LARGEST_GROUP];
    bool stays_untouched = false;
    for (size_t i = 0; i < count; i++) {
        subjects[i] = group[i].check.subjects[ROLE_HEAD];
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
               go_together(group->check.trial, sweep->next->check.trial))
            count++;
        int cpu = sweep->is_sociable ? sweep->cpus[lane_number()] : own_cpu(group->check.trial);
        if (trial_is_sociable(group->check.trial) == sweep->is_sociable &&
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

/* How many times as long the next life can be. The time has to do for the rounds that would confirm
 * a cost, and no side may fail for the length alone. */
static double room_to_grow(const struct candidate *candidate, double deadline) {
    const struct suite *suite = candidate->check.trial->of[ROLE_HEAD]->site->suite;
    double seconds = fmin(suite->timeout / 2, (deadline - clock_seconds()) / (TELLING_ROUNDS + 1));
    double bytes = suite->memory ? fmin(MOST_BYTES, suite->memory / 2) : MOST_BYTES;
    return fmin(fmin(seconds / candidate->check.seconds, LONGEST_GROWING_LIFE / candidate->life),
                bytes / (candidate->pages * (double)sysconf(_SC_PAGESIZE)));
}

/* What piles up may cost only once it is full. So the life is lengthened until the growth has
 * ended, which shows when the extra pages fall to under half of what it would give. `*expected` are
 * those. */
static bool plan_longer_life(struct candidate *candidate, double *expected, double deadline) {
    if (candidate->check.failures || !candidate->check.pairing.head.count ||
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
    const struct recheck *check = &candidate->check;
    double expected = 0;
    while (recheck_goes_on(check, check->seconds, deadline) ||
           (!recheck_is_slower(check) && clock_seconds() < last_growth &&
            plan_longer_life(candidate, &expected, deadline)))
        if (!run_round(arena, candidate, 1, own_cpu(check->trial), err))
            return false;
    const char *replacement =
        arena_format(arena,
                     "gets slower as its process goes on: the change is that of its first %s, and "
                     "the times are of early calls",
                     units_format_duration(candidate->life).text);
    *has_replaced |= recheck_apply(
        check, "on the head alone, it fails in a process that lives longer", replacement);
    return replacement || fail_memory(err);
}

static int by_falling_change(const void *one, const void *other) {
    const struct candidate *a = one, *b = other;
    return (a->check.least_change < b->check.least_change) -
           (a->check.least_change > b->check.least_change);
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
    for (size_t i = 0; i < trials->count; i++) {
        struct candidate *next = &all[listed];
        struct trial *trial = next->check.trial = &trials->items[i];
        next->weight =
            trial_passes_so_far(schedule, trial, &next->check.pairing) ? weight_of(trial) : 0;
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
