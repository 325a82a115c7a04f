/* Another tool runs its benchmarks one after the other in one process, so `get` may find what `put`
 * has stored. wick runs each alone, or beside those that are still open. It would then do other
 * work, and miss a slowdown in that.
 *
 * What an earlier one leaves can also be mere luck: after it has freed a large block, glibc serves
 * a later one without page faults. To lose that is no slowdown of the later one. */
#include "runner/measure/blind_spots.h"

#include "runner/measure/recheck.h"
#include "runner/survey/survey.h"

#include <math.h>

static const double LIFE = 0.016;
/* Luck is in question where this share of a slowdown is the base's being quicker in company. */
static const double LUCKY_SHARE = 0.25;
/* The cost of going through what another has left may grow as this power of its amount. */
static const double STEEPEST_GROWTH = 3;

static const char FAILURE[] =
    "on the head alone, it fails when the suite's benchmarks follow each other in one process";
static const char REPLACEMENT[] =
    "is slower after the benchmarks that its tool runs before it: the change is that of such runs, "
    "and the times are of others. With 'adapter: false' it always follows them";

struct sequence {
    struct convoy convoy;
    bool is_parallel;
    /* Tools go by time, so a benchmark that has become quicker makes more calls, and may leave that
     * much more for a later one to go through. This is the most by which one has. */
    double gain;
};

static bool takes_part(const struct trial *trial) {
    return trial_is_paired(trial, ROLE_BASE) && trial_is_steered(trial) &&
           trial->of[ROLE_HEAD]->site->runs_in_sequence;
}

/* One that blocks already, or cannot, only runs for the sake of the others. */
static bool add(struct arena *arena, const struct schedule *schedule, struct trial *trial,
                struct sequence *sequence, struct error *err) {
    struct recheck check = {.trial = trial};
    bool is_open = trial_passes_so_far(schedule, trial, &check.pairing) &&
                   (!trial->is_untouched || survey_may_differ_late(trial->of[ROLE_HEAD]->site));
    if (!check.pairing.head.count)
        return true;
    double own = judge_change(check.pairing.base, check.pairing.head).change;
    sequence->gain = fmax(sequence->gain, -own / (1 + own));
    sequence->is_parallel |= trial->is_parallel;
    recheck_plan(&check, LIFE);
    check.has_ended = !is_open;
    return convoy_add(arena, &sequence->convoy, &check, err);
}

static bool was_base_lucky(const struct recheck *check) {
    if (!check->pairing.head.count)
        return false;
    double base = recheck_shift(check, ROLE_BASE), head = recheck_shift(check, ROLE_HEAD);
    return -base > LUCKY_SHARE * (head - base);
}

/* Leaves it empty. */
static bool run(struct arena *arena, struct sequence *sequence, double deadline, bool *has_replaced,
                struct error *err) {
    struct convoy *convoy = &sequence->convoy;
    for (size_t i = 0; i < convoy->count; i++) {
        struct limit *limit = &convoy->checks[i]->pairing.limit;
        limit->ceiling = (1 + limit->ceiling) * pow(1 + sequence->gain, STEEPEST_GROWTH) - 1;
    }
    bool ok = true;
    if (convoy->count > 1) {
        int cpu = sequence->is_parallel ? -1 : convoy->checks[0]->trial->of[ROLE_HEAD]->site->cpu;
        ok = convoy_run(arena, convoy, cpu, deadline, "in sequence", err);
    }
    for (size_t i = 0; ok && i < convoy->count; i++)
        *has_replaced |= !was_base_lucky(convoy->checks[i]) &&
                         recheck_apply(convoy->checks[i], FAILURE, REPLACEMENT);
    *sequence = (struct sequence){0};
    return ok;
}

bool trials_run_in_sequence(struct arena *arena, const struct schedule *schedule,
                            const struct trials *trials, double deadline, bool *has_replaced,
                            struct error *err) {
    struct sequence sequence = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trials->count; i++) {
        struct trial *trial = &trials->items[i];
        if (takes_part(trial))
            ok = (convoy_has_room(&sequence.convoy, trial) ||
                  run(arena, &sequence, deadline, has_replaced, err)) &&
                 add(arena, schedule, trial, &sequence, err);
    }
    return ok && run(arena, &sequence, deadline, has_replaced, err);
}

/* Alone, the base is slower than in company by most of `slowdown`, and the head much as it was. */
static bool shows_luck(const struct recheck *alone, double slowdown) {
    return recheck_shift(alone, ROLE_BASE) > (1 - LUCKY_SHARE) * slowdown &&
           fabs(recheck_shift(alone, ROLE_HEAD)) < LUCKY_SHARE * slowdown;
}

bool trial_check_luck(struct arena *arena, struct trial *trial, struct pairing pairing,
                      struct error *err) {
    const struct site *site = trial->of[ROLE_HEAD]->site;
    if (!takes_part(trial) || !site->measures_together)
        return true;
    double slowdown = log1p(judge_change(pairing.base, pairing.head).change), pages[SIDES];
    struct recheck check = {.trial = trial, .pairing = pairing}, *group = &check;
    recheck_plan(&check, fmax(LIFE, trial->quickest_round / (2 * SIDES)));
    for (unsigned rounds = 0; rounds < TELLING_ROUNDS; rounds++) {
        check.has_ended = false;
        if (!rechecks_run(arena, &group, 1, rounds, trial->is_parallel ? -1 : site->cpu, pages,
                          err))
            return false;
        /* It stands as soon as half of it shows alone too. */
        if (check.pairing.head.count <= rounds ||
            recheck_shift(&check, ROLE_BASE) - recheck_shift(&check, ROLE_HEAD) < slowdown / 2)
            return true;
    }
    trial->is_apart = shows_luck(&check, slowdown);
    return true;
}
