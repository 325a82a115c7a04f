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
    /* After this many spoilt rounds in a row, the next is kept. */
    MOST_SPOILT = 7,
    /* If over one round in this many lacked room, a lock is too diluted in the mean. */
    ROUNDS_PER_CRAMPED = 4,
};
/* How long a round waits for all to be quiet, and then for two CPUs; and how long a process retakes
 * batches. None is over this share of the budget. */
static const double QUIET_SECONDS = 3, ROOM_SECONDS = 30, RETAKE_SECONDS = 2, WAITING_SHARE = 0.1;
/* The last round's processes may take this long to be gone. */
static const double GLANCE_SECONDS = 2e-3;
/* What was seen of the machine holds for this long. */
static const double RECENT_SECONDS = 0.4;
/* For a round that needs a gap, only for this long. */
static const double FRESH_SECONDS = 0.02;
/* A longer batch or round would meet a neighbour anyway, however it began. */
static const double LONGEST_RETAKEN_BATCH = 0.025, LONGEST_RETAKEN_ROUND = 0.2;
/* Threads that live long get their share of each CPU even beside neighbours, and a lock then shows.
 * So it is where the base has kept this many busy. */
static const double SPREAD_CPUS = 1.15;

/* Parallel rounds run alone, so no two lanes are in here at once. */
static struct {
    double quiet_at, counted_at;
    bool has_two_cpus;
    unsigned quiet_rounds_due;
    bool found_no_gap; /* so that none is waited for, until there has been one */
    unsigned spoilt;   /* the latest rounds in a row */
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

/* On a crowded machine, any script that starts a child looks parallel now and then. */
static bool needs_room(const struct trial *trial) {
    return says_parallel(trial) || ((trial->has_shown_threads || is_unpinned(trial)) &&
                                    benchmark_times_vary(trial->of[ROLE_BASE]));
}

static bool await_quiet(double deadline, bool *is_quiet, struct error *err) {
    while (!(*is_quiet = machine_is_quiet()) && clock_seconds() < deadline)
        if (!interrupt_sleep(GLANCE_SECONDS / 2, err))
            return false;
    return true;
}

static bool await_two_cpus(double deadline, double oldest_count, struct error *err) {
    for (double stale_before = clock_seconds() - oldest_count;
         seen.counted_at < stale_before || (!seen.has_two_cpus && clock_seconds() < deadline);) {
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
    if (!(base->subject.retakes || head->subject.retakes) ||
        trial->crowding.overruns == MOST_OVERRUNS ||
        fmax(base->sample_seconds, head->sample_seconds) > LONGEST_RETAKEN_BATCH)
        return 0;
    return fmin(RETAKE_SECONDS, fmin(base->site->suite->timeout, head->site->suite->timeout) / 4);
}

/* The kernel keeps threads together for some time after a neighbour has left, so a quiet moment is
 * not enough. */
static bool await_gap(struct round *round, double most, struct error *err) {
    if (!(seen.found_no_gap ? await_two_cpus(0, RECENT_SECONDS, err)
                            : await_two_cpus(clock_seconds() + most, FRESH_SECONDS, err)))
        return false;
    round->room.is_lacking = seen.found_no_gap = !seen.has_two_cpus;
    round->room.needs_gap = true;
    return true;
}

/* A round that retakes its batches, or that may turn out to need no room. */
static bool await_quiet_moment(struct round *round, bool needs, double most, struct error *err) {
    double started = clock_seconds();
    bool waits = needs && !seen.quiet_rounds_due && started > seen.quiet_at + RECENT_SECONDS;
    bool is_quiet;
    if (!await_quiet(started + (waits ? fmin(QUIET_SECONDS, most) : GLANCE_SECONDS), &is_quiet,
                     err))
        return false;
    if (is_quiet) {
        seen.quiet_at = clock_seconds();
        seen.counted_at = 0;
        seen.quiet_rounds_due -= seen.quiet_rounds_due > 0;
    } else if (!await_two_cpus(waits ? started + most : 0, RECENT_SECONDS, err)) {
        return false;
    } else if (waits || seen.quiet_rounds_due) {
        seen.quiet_rounds_due = QUIET_ROUNDS;
    }
    round->room.is_lacking = !is_quiet && !seen.has_two_cpus;
    return true;
}

bool round_await_room(struct round *round, struct error *err) {
    bool may_need = false, needs = false, is_unsure = false;
    double retake = 0;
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

    double most = fmin(ROOM_SECONDS, WAITING_SHARE * round->schedule->seconds);
    bool needs_gap = needs && (retake == 0 || seen.quiet_rounds_due);
    if (!(needs_gap ? await_gap(round, most, err) : await_quiet_moment(round, needs, most, err)))
        return false;
    round->room.is_watched = is_unsure && round->room.is_lacking;
    round->room.retake_ms = seen.quiet_rounds_due ? 0 : (unsigned)(1e3 * fmin(retake, most));
    return true;
}

bool round_check_room(struct round *round, struct error *err) {
    struct room *room = &round->room;
    bool is_quiet;
    if (!room->needs_gap || room->is_lacking)
        return true;
    if (!await_quiet(clock_seconds() + GLANCE_SECONDS, &is_quiet, err) ||
        (!is_quiet && !await_two_cpus(0, 0, err)))
        return false;
    seen.counted_at = clock_seconds();
    seen.quiet_rounds_due -= is_quiet && seen.quiet_rounds_due;
    room->is_lacking = !seen.has_two_cpus;
    room->is_spoilt =
        room->is_lacking && round->seconds < LONGEST_RETAKEN_ROUND && seen.spoilt < MOST_SPOILT;
    seen.spoilt = room->is_spoilt ? seen.spoilt + 1 : 0;
    return true;
}

void trial_note_room(struct trial *trial, const struct round *round, bool is_kept) {
    struct crowding *crowding = &trial->crowding;
    bool is_cramped = is_kept && round->room.is_lacking && !round->room.retake_ms;
    for (size_t i = 0; i < round->part_count; i++) {
        const struct process_tally *tally = &round->parts[i].site.tally;
        if (is_cramped && round->parts[i].role == ROLE_BASE) {
            crowding->cpu_seconds += tally->cpu_seconds;
            crowding->wall_seconds += tally->wall_seconds;
        }
    }
    crowding->cramped += is_cramped;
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
        const struct crowding *crowding = &trial->crowding;
        if (ROUNDS_PER_CRAMPED * crowding->cramped <= base->rounds ||
            crowding->cpu_seconds > SPREAD_CPUS * crowding->wall_seconds)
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
