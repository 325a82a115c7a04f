/* Parallel rounds beside other processes. Unless two CPUs are free, the kernel runs short threads
 * one after the other, with a lock or without and whatever their priority. Its records of their
 * queueing are then the same too, so nothing tells the two apart. */
#include "runner/measure/blind_spots.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "runner/measure/machine.h"
#include "runner/measure/round.h"
#include "runner/survey/survey.h"

#include <math.h>

enum {
    /* After a wait in vain there is no other, until this many rounds in a row have begun quiet. */
    QUIET_ROUNDS = 3,
    /* A benchmark that overruns this often keeps some other process busy itself. */
    MOST_OVERRUNS = 3,
    /* If one round in this many had room, a lock shows in the mean. */
    ROUNDS_PER_ROOMY = 8,
};
/* How long a round waits for all to be quiet, and then for two CPUs; and how long a process retakes
 * batches. None is over this share of the budget. */
static const double QUIET_SECONDS = 3, ROOM_SECONDS = 30, RETAKE_SECONDS = 2, WAITING_SHARE = 0.1;
/* The last round's processes may take this long to be gone. */
static const double GLANCE_SECONDS = 2e-3;
/* What was seen of the machine holds for this long. */
static const double RECENT_SECONDS = 0.4;
/* A longer batch would meet a neighbour anyway, however it began. */
static const double LONGEST_RETAKEN_BATCH = 0.025;

/* Parallel rounds run alone, so no two lanes are in here at once. */
static struct {
    double quiet_at, counted_at;
    bool has_two_cpus;
    unsigned quiet_rounds_due;
} seen;

static bool is_unpinned(const struct trial *trial) {
    return trial->of[ROLE_HEAD]->site->suite->pinning == PIN_NEVER;
}

static bool may_need_room(const struct trial *trial) {
    return trial_is_paired(trial, ROLE_BASE) && !trial->is_alone && !trial->is_untouched &&
           (trial->is_parallel || is_unpinned(trial));
}

static bool says_parallel(const struct trial *trial) {
    return trial->of[ROLE_BASE]->subject.is_parallel || trial->of[ROLE_HEAD]->subject.is_parallel;
}

/* What never varies was not read from a clock. */
static bool times_vary(const struct benchmark *benchmark) {
    const struct measurement *time = benchmark_find(benchmark, METRIC_TIME);
    for (size_t i = 1; time && i < time->sample_count; i++)
        if (time->samples[i] != time->samples[0])
            return true;
    return false;
}

/* On a crowded machine, any script that starts a child looks parallel now and then. */
static bool needs_room(const struct trial *trial) {
    const struct crowding *crowding = &trial->crowding;
    bool overlaps = crowding->overlapped > 1 && 2 * crowding->overlapped > crowding->watched;
    return says_parallel(trial) ||
           ((overlaps || is_unpinned(trial)) && times_vary(trial->of[ROLE_BASE]));
}

static bool await_quiet(double deadline, bool *is_quiet, struct error *err) {
    while (!(*is_quiet = machine_is_quiet()) && clock_seconds() < deadline)
        if (!interrupt_sleep(GLANCE_SECONDS / 2, err))
            return false;
    return true;
}

static bool await_two_cpus(double deadline, struct error *err) {
    while (clock_seconds() > seen.counted_at + RECENT_SECONDS ||
           (!seen.has_two_cpus && clock_seconds() < deadline)) {
        if (clock_seconds() < deadline)
            progress_update(0, 0, "waiting for other processes to leave two CPUs free");
        if (!machine_has_two_free_cpus(&seen.has_two_cpus, err))
            return false;
        seen.counted_at = clock_seconds();
    }
    return true;
}

static double retake_seconds(const struct trial *trial) {
    const struct benchmark *base = trial->of[ROLE_BASE], *head = trial->of[ROLE_HEAD];
    if (!says_parallel(trial) || trial->crowding.overruns == MOST_OVERRUNS ||
        fmax(base->sample_seconds, head->sample_seconds) > LONGEST_RETAKEN_BATCH)
        return 0;
    return fmin(RETAKE_SECONDS, fmin(base->site->suite->timeout, head->site->suite->timeout) / 4);
}

bool round_await_room(struct round *round, struct error *err) {
    bool may_need = false, needs = false, is_unsure = false, is_quiet;
    double retake = 0, started = clock_seconds();
    for (size_t i = 0; i < round->count; i++) {
        const struct trial *trial = round->trials[i];
        if (!may_need_room(trial))
            continue;
        may_need = true;
        needs |= needs_room(trial);
        is_unsure |= !says_parallel(trial) && !is_unpinned(trial);
        retake = fmax(retake, retake_seconds(trial));
    }
    if (!may_need || round->schedule->false_block_rate == 0 || !machine_has_several_cpus())
        return true;

    bool waits = needs && !seen.quiet_rounds_due && started > seen.quiet_at + RECENT_SECONDS;
    double most = WAITING_SHARE * round->schedule->seconds;
    if (!await_quiet(started + (waits ? fmin(QUIET_SECONDS, most) : GLANCE_SECONDS), &is_quiet,
                     err))
        return false;
    if (is_quiet) {
        seen.quiet_at = clock_seconds();
        seen.counted_at = 0;
        seen.quiet_rounds_due -= seen.quiet_rounds_due > 0;
    } else if (!await_two_cpus(waits ? started + fmin(ROOM_SECONDS, most) : 0, err)) {
        return false;
    } else if (waits || seen.quiet_rounds_due) {
        seen.quiet_rounds_due = QUIET_ROUNDS;
    }
    round->room.is_lacking = !is_quiet && !seen.has_two_cpus;
    round->room.is_watched = is_unsure && round->room.is_lacking;
    round->room.retake_ms = seen.quiet_rounds_due ? 0 : (unsigned)(1e3 * fmin(retake, most));
    return true;
}

void trial_note_room(struct trial *trial, const struct round *round, bool is_kept) {
    struct crowding *crowding = &trial->crowding;
    bool overlapped = false;
    for (size_t i = 0; i < round->part_count; i++)
        overlapped |= round->parts[i].site.tally.saw_parallel;
    crowding->cramped += is_kept && round->room.is_lacking;
    crowding->watched += round->room.is_watched;
    crowding->overlapped += round->room.is_watched && overlapped;
    double allowed = 1e-3 * round->room.retake_ms * (double)(round->part_count * round->count);
    if (allowed > 0 && crowding->overruns < MOST_OVERRUNS)
        crowding->overruns = round->seconds > allowed ? crowding->overruns + 1 : 0;
}

bool trials_check_crowding(const struct schedule *schedule, const struct trials *trials,
                           struct error *err) {
    for (struct trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        const struct benchmark *base = trial->of[ROLE_BASE], *head = trial->of[ROLE_HEAD];
        if (!trial_passes_so_far(schedule, trial, &(struct pairing){0}) || !needs_room(trial))
            continue;
        size_t rounds = base->rounds, roomy = rounds - trial->crowding.cramped;
        if (ROUNDS_PER_ROOMY * roomy >= rounds)
            continue;
        struct subject subject = head->subject;
        subject.sampling = (struct sampling){.samples = CYCLE};
        bool is_old;
        if (!survey_runs_old_code(base->site, head->site, &subject, &is_old, err))
            return false;
        if (!is_old)
            trial->unfairness = "other processes left fewer than two CPUs free, so lost "
                                "parallelism could not show: measure again when they have ended";
    }
    return true;
}
