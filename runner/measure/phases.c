/* A benchmark that runs in parallel for only a small part of its time is pinned, which spares it
 * the noise of several CPUs. But on one, a lock around that part costs nothing. */
#include "runner/measure/blind_spots.h"

#include "runner/measure/recheck.h"

#include <math.h>

/* It takes this many looks of two threads together, and one in so many. */
enum { FEWEST_SIGHTINGS = 2, LOOKS_PER_TOGETHER = 25 };
static const double LIFE = 0.05;

static const char FAILURE[] = "on the head alone, it fails when it has several CPUs";
static const char REPLACEMENT[] =
    "is slower where it has several CPUs: the change is that of such runs, and the times are of "
    "one. With 'pin: false' it always has them";

static bool has_parallel_phase(const struct trial *trial) {
    const struct site *site = trial->of[ROLE_HEAD]->site;
    bool has_phase = false;
    for (enum role role = ROLE_BASE; role <= ROLE_HEAD; role++) {
        const struct subject *subject = &trial->of[role]->subject;
        struct sightings seen = trial->sightings[role];
        has_phase |=
            subject->is_parallel || subject->has_threads ||
            (seen.together >= FEWEST_SIGHTINGS && LOOKS_PER_TOGETHER * seen.together >= seen.busy);
    }
    return has_phase && site->cpu >= 0 && site->suite->pinning != PIN_ALWAYS &&
           site->suite->kind == trial->of[ROLE_BASE]->site->suite->kind && !trial->is_parallel &&
           !trial->is_untouched && benchmark_times_vary(trial->of[ROLE_BASE]);
}

/* Leaves it empty. What is slower is explained on all CPUs too. */
static bool run(struct arena *arena, struct convoy *convoy, double deadline, bool *has_replaced,
                struct error *err) {
    bool ok = convoy_run(arena, convoy, -1, deadline, "on all CPUs", err);
    for (size_t i = 0; ok && i < convoy->count; i++)
        if (recheck_apply(convoy->checks[i], FAILURE, REPLACEMENT))
            *has_replaced = convoy->checks[i]->trial->is_parallel = true;
    *convoy = (struct convoy){0};
    return ok;
}

bool trials_unpin_phases(struct arena *arena, const struct schedule *schedule,
                         const struct trials *trials, double deadline, bool *has_replaced,
                         struct error *err) {
    struct convoy convoy = {0};
    for (struct trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        struct recheck check = {.trial = trial};
        if (!trial_passes_so_far(schedule, trial, &check.pairing) || trial->replacement ||
            !has_parallel_phase(trial))
            continue;
        const struct benchmark *head = trial->of[ROLE_HEAD];
        recheck_plan(&check, fmax(LIFE, fmax(trial->span, 1) * head->sample_seconds));
        if ((!(head->site->measures_together && convoy_has_room(&convoy, trial)) &&
             !run(arena, &convoy, deadline, has_replaced, err)) ||
            !convoy_add(arena, &convoy, &check, err))
            return false;
    }
    return run(arena, &convoy, deadline, has_replaced, err);
}
