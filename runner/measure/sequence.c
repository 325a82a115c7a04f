/* Another tool runs its benchmarks one after the other in one process, so `get` may find what `put`
 * has stored. wick runs each alone, or beside those that are still open. It would then do other
 * work, and miss a slowdown in that. */
#include "runner/measure/blind_spots.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "runner/measure/recheck.h"
#include "runner/survey/survey.h"

#include <math.h>

static const double LIFE = 0.016;
/* No process may hang for its length alone. */
static const double TIMEOUT_SHARE = 0.25;

/* Trials of one site, as it lists them. */
struct sequence {
    struct recheck *checks[LARGEST_GROUP];
    size_t count;
    double seconds; /* that a round takes */
    int cpu;
    /* Tools go by time, so a benchmark that has become quicker makes more calls, and may leave that
     * much more for a later one to go through. This is the most by which one has. */
    double gain;
};

static bool takes_part(const struct trial *trial) {
    return trial_is_paired(trial, ROLE_BASE) && trial_is_steered(trial) &&
           trial->of[ROLE_HEAD]->site->runs_in_sequence;
}

static bool has_room(const struct sequence *sequence, const struct trial *trial) {
    if (!sequence->count)
        return true;
    const struct trial *first = sequence->checks[0]->trial;
    const struct site *site = trial->of[ROLE_HEAD]->site;
    return sequence->count < LARGEST_GROUP && site == first->of[ROLE_HEAD]->site &&
           trial->of[ROLE_BASE]->site == first->of[ROLE_BASE]->site &&
           sequence->seconds + trial->quickest_round < TIMEOUT_SHARE * site->suite->timeout;
}

/* One that blocks already, or cannot, only runs for the sake of the others. */
static bool add(struct arena *arena, const struct schedule *schedule, struct trial *trial,
                struct sequence *sequence, struct error *err) {
    struct recheck *check = ARENA_NEW(arena, struct recheck);
    if (!check)
        return fail_memory(err);
    const struct site *site = trial->of[ROLE_HEAD]->site;
    bool is_open = trial_passes_so_far(schedule, trial, &check->pairing) &&
                   (!trial->is_untouched || survey_may_differ_late(site));
    if (!check->pairing.head.count)
        return true;
    check->trial = trial;
    struct estimate own = judge_change(check->pairing.base, check->pairing.head);
    if (own.high < 0)
        sequence->gain = fmax(sequence->gain, -own.change / (1 + own.change));
    recheck_plan(check, LIFE);
    check->has_ended = !is_open;
    sequence->cpu = trial->is_parallel ? -1 : sequence->count ? sequence->cpu : site->cpu;
    sequence->seconds += trial->quickest_round;
    sequence->checks[sequence->count++] = check;
    return true;
}

static bool goes_on(const struct sequence *sequence, unsigned rounds, double deadline) {
    for (size_t i = 0; sequence->count > 1 && i < sequence->count; i++) {
        const struct recheck *check = sequence->checks[i];
        if (rounds ? recheck_goes_on(check, sequence->seconds, deadline)
                   : !check->has_ended && clock_seconds() + sequence->seconds < deadline)
            return true;
    }
    return false;
}

static bool run(struct arena *arena, struct sequence *sequence, double deadline, bool *has_replaced,
                struct error *err) {
    struct recheck *const *checks = sequence->checks;
    for (size_t i = 0; i < sequence->count; i++) {
        struct limit *limit = &checks[i]->pairing.limit;
        limit->ceiling = (1 + limit->ceiling) * (1 + sequence->gain) - 1;
    }
    for (unsigned rounds = 0; goes_on(sequence, rounds, deadline); rounds++) {
        double pages[SIDES];
        progress_update(0, 0, "round %u in sequence: %s", rounds + 1, checks[0]->trial->name);
        if (!rechecks_run(arena, checks, sequence->count, rounds, sequence->cpu, pages, err))
            return false;
        sequence->seconds = checks[0]->seconds * (double)sequence->count;
    }
    for (size_t i = 0; i < sequence->count; i++) {
        if (!recheck_apply(checks[i], "on the head alone, it fails when the suite's benchmarks "
                                      "follow each other in one process"))
            continue;
        *has_replaced = true;
        checks[i]->trial->replacement =
            "is slower after the benchmarks that its tool runs before it: the change is that of "
            "such runs, and the times are of others. With 'adapter: false' it always follows them";
    }
    *sequence = (struct sequence){0};
    return true;
}

bool trials_run_in_sequence(struct arena *arena, const struct schedule *schedule,
                            const struct trials *trials, double spent, bool *has_replaced,
                            struct error *err) {
    double deadline = clock_seconds() + schedule->seconds + schedule_grace(schedule) - spent;
    struct sequence sequence = {0};
    bool ok = true;
    for (size_t i = 0; ok && !schedule->stopped_early && i < trials->count; i++) {
        struct trial *trial = &trials->items[i];
        if (takes_part(trial))
            ok = (has_room(&sequence, trial) ||
                  run(arena, &sequence, deadline, has_replaced, err)) &&
                 add(arena, schedule, trial, &sequence, err);
    }
    ok = ok && run(arena, &sequence, deadline, has_replaced, err);
    progress_end();
    return ok;
}
