/* In a round of a heat every codec gets a fresh process, and they hand the CPU round in a ring. The
 * heats alternate, so that each has rounds from all through the run. */
#include "runner/measure/heat.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "judge/ranking.h"
#include "runner/measure/cpus.h"
#include "runner/measure/machine.h"
#include "runner/suites/worker.h"

#include <math.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { DESCRIPTORS_OF_WICK = 64 };
/* A turn starts with caches that the others have used, which can add half to its first batch. So
 * that one is not sampled, unless it lasts this long. */
static const double SELF_WARMING_SECONDS = 30e-3;
static const double SHORTEST_BATCH_SECONDS = 1e-4;
/* Of what is free, for all the processes that are alive at once. */
static const double MEMORY_SHARE = 0.5;

struct heat {
    const char *name;
    struct trial **members; /* the quickest first, so that close rivals run close together */
    size_t count;
    unsigned begun; /* rounds that are running, or were kept */
};

static struct benchmark *benchmark_of(const struct trial *trial) {
    return trial->of[ROLE_HEAD];
}

static unsigned rounds_of(const struct config *config) {
    unsigned wanted = config->processes ? config->processes : CYCLE;
    return (unsigned)fmin(fmin(wanted, config->samples), MOST_HEAT_ROUNDS);
}

static bool join(struct arena *arena, struct heats *heats, const char *name, struct trial *trial,
                 struct error *err) {
    struct heat *heat = heats->items;
    while (heat < heats->items + heats->count && !text_equal(heat->name, name))
        heat++;
    if (heat == heats->items + heats->count)
        heat = ARENA_APPEND(arena, heats->items, heats->count);
    struct trial **slot = heat ? ARENA_APPEND(arena, heat->members, heat->count) : NULL;
    if (!slot)
        return fail_memory(err);
    heat->name = name;
    *slot = trial;
    trial->awaits_heat = true;
    return true;
}

bool heats_draw(struct arena *arena, const struct schedule *schedule, struct trials *trials,
                struct heats *heats, struct error *err) {
    *heats = (struct heats){0};
    if (!schedule->wants_candles || rounds_of(schedule->config) < FEWEST_HEAT_ROUNDS)
        return true;
    for (struct trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        const struct benchmark *benchmark = benchmark_of(trial);
        const char *name = NULL;
        if (benchmark && benchmark->site->suite->kind == &worker_suite &&
            !ranking_name_heat(arena, trial->name, &name, err))
            return false;
        if (name && !join(arena, heats, name, trial, err))
            return false;
    }
    return true;
}

static bool takes_turns(const struct trial *trial) {
    const struct benchmark *benchmark = benchmark_of(trial);
    return benchmark->subject.sharing == SHARING_TURNS && benchmark->site->cpu >= 0 &&
           !trial->is_parallel && !trial->has_clashed;
}

static double sample_seconds(const struct trial *trial) {
    return fmax(benchmark_of(trial)->sample_seconds, SHORTEST_BATCH_SECONDS);
}

static double call_seconds(const struct trial *trial) {
    const struct benchmark *benchmark = benchmark_of(trial);
    return benchmark->sample_seconds / fmax(1, (double)benchmark->subject.batch);
}

static int by_pace(const void *left, const void *right) {
    const struct trial *one = *(struct trial *const *)left, *other = *(struct trial *const *)right;
    if (takes_turns(one) != takes_turns(other))
        return takes_turns(other) - takes_turns(one);
    return (call_seconds(one) > call_seconds(other)) - (call_seconds(one) < call_seconds(other));
}

/* One that has no rival left goes as well. */
static void drop_failed(struct heat *heat) {
    size_t kept = 0;
    for (size_t i = 0; i < heat->count; i++)
        if (!benchmark_of(heat->members[i])->failure)
            heat->members[kept++] = heat->members[i];
    heat->count = kept > 1 ? kept : 0;
}

/* All the heats, while they run. */
struct meeting {
    struct arena *arena;
    const struct config *config;
    struct heats *heats;
    int cpus[MOST_LANES];
    size_t largest_ring;
    size_t done, total; /* rounds */
    bool has_failed;
};

/* One round of a heat. Its lists are in the order of running. */
struct lap {
    struct arena scratch;
    size_t count;
    struct trial **trials;
    struct site **sites;
    struct subject **subjects;
    struct measurements *reported;
};

/* All take the same number of turns, of which the slowest must be able to afford the samples. */
static unsigned turns_of(const struct config *config, const struct heat *heat) {
    double turns = ceil((double)config->samples / rounds_of(config) / SAMPLES_PER_TURN);
    for (size_t i = 0; i < heat->count; i++) {
        double timeout = benchmark_of(heat->members[i])->site->suite->timeout;
        turns = fmin(turns, timeout / 4 / SAMPLES_PER_TURN / sample_seconds(heat->members[i]));
    }
    return (unsigned)fmax(1, turns);
}

/* Rounds start at different calls, so that one that is slow now and then is met as often as it
 * happens. The warm-up is at most one turn long for all, or they would fall out of step. */
static struct sampling plan_sampling(const struct trial *trial, unsigned turns, unsigned round) {
    unsigned turn = SAMPLES_PER_TURN + (sample_seconds(trial) < SELF_WARMING_SECONDS);
    return (struct sampling){.warmup = round % (SAMPLES_PER_TURN + 1),
                             .samples = turns * turn,
                             .turn = turn,
                             .in_step = true};
}

static bool prepare_lap(const struct meeting *meeting, const struct heat *heat, unsigned round,
                        struct lap *lap) {
    size_t count = lap->count = heat->count;
    struct site *sites = arena_alloc(&lap->scratch, count, sizeof *sites);
    struct subject *subjects = arena_alloc(&lap->scratch, count, sizeof *subjects);
    lap->trials = arena_alloc(&lap->scratch, count, sizeof *lap->trials);
    lap->sites = arena_alloc(&lap->scratch, count, sizeof *lap->sites);
    lap->subjects = arena_alloc(&lap->scratch, count, sizeof *lap->subjects);
    lap->reported = arena_alloc(&lap->scratch, count, sizeof *lap->reported);
    if (!sites || !subjects || !lap->trials || !lap->sites || !lap->subjects || !lap->reported)
        return false;
    unsigned turns = turns_of(meeting->config, heat);
    for (size_t i = 0; i < count; i++) {
        struct trial *trial = lap->trials[i] = heat->members[round % 2 ? count - 1 - i : i];
        sites[i] = *benchmark_of(trial)->site;
        sites[i].cpu = sites[i].cpu < 0 || trial->is_parallel ? -1 : meeting->cpus[lane_number()];
        sites[i].layout = round;
        subjects[i] = benchmark_of(trial)->subject;
        subjects[i].sampling = plan_sampling(trial, turns, round);
        lap->sites[i] = &sites[i];
        lap->subjects[i] = &subjects[i];
    }
    return true;
}

/* How many, from `first` on, share a ring. It has to end well within each one's timeout. */
static size_t ring_from(const struct meeting *meeting, const struct lap *lap, size_t first) {
    double seconds = 0, timeout = INFINITY;
    size_t end = first;
    for (; end < lap->count && end - first < meeting->largest_ring; end++) {
        seconds += lap->subjects[end]->sampling.samples * sample_seconds(lap->trials[end]);
        timeout = fmin(timeout, lap->sites[end]->suite->timeout);
        if (!takes_turns(lap->trials[end]) || seconds > timeout / 4)
            break;
    }
    return end > first ? end - first : 1;
}

static bool observe_lap(const struct meeting *meeting, struct lap *lap, struct error *err) {
    for (size_t first = 0, count; first < lap->count; first += count) {
        count = ring_from(meeting, lap, first);
        if (!worker_suite.observe_in_turns(lap->sites + first, count, lap->subjects + first, 1,
                                           &lap->scratch, lap->reported + first, err))
            return false;
    }
    return interrupt_check(err);
}

static void drop_lead_ins(struct measurement *time, unsigned turn) {
    size_t kept = 0;
    for (size_t i = 0; i < time->sample_count; i++)
        if (i % turn >= turn - SAMPLES_PER_TURN)
            time->samples[kept++] = time->samples[i];
    if (kept)
        time->sample_count = kept;
}

/* Once one has dropped out, the others no longer took turns, and the round is run again. */
static bool conclude_lap(struct meeting *meeting, struct heat *heat, struct lap *lap,
                         struct error *err) {
    bool is_whole = true;
    for (size_t i = 0; i < lap->count; i++) {
        struct benchmark *benchmark = benchmark_of(lap->trials[i]);
        /* Every lap of a heat plans with the same pace. */
        double pace = benchmark->sample_seconds;
        if (!benchmark_absorb(meeting->arena, &lap->scratch, benchmark, &lap->reported[i], err))
            return false;
        benchmark->sample_seconds = pace;
        is_whole &= !benchmark->failure;
    }
    if (!is_whole) {
        drop_failed(heat);
        heat->begun--;
        return true;
    }
    for (size_t i = 0; i < lap->count; i++) {
        struct benchmark *benchmark = benchmark_of(lap->trials[i]);
        struct measurement *time = benchmark->latest.items;
        drop_lead_ins(time, lap->subjects[i]->sampling.turn);
        if (!benchmark_keep_heat_round(meeting->arena, benchmark,
                                       heat_round_time(time->samples, time->sample_count),
                                       meeting->config->samples, err))
            return false;
    }
    meeting->done++;
    return true;
}

/* The one with the fewest rounds; NULL when all have theirs. */
static struct heat *next_heat(const struct meeting *meeting) {
    struct heat *next = NULL;
    for (size_t i = 0; i < meeting->heats->count; i++) {
        struct heat *heat = &meeting->heats->items[i];
        if (heat->count && heat->begun < (next ? next->begun : rounds_of(meeting->config)))
            next = heat;
    }
    return next;
}

static bool work(void *context, struct error *err) {
    struct meeting *meeting = context;
    bool ok = true;
    for (struct heat *heat; ok && !meeting->has_failed && (heat = next_heat(meeting));) {
        struct lap lap = {0};
        progress_update(meeting->done, meeting->total, "ranking the codecs on %s", heat->name);
        ok = (prepare_lap(meeting, heat, heat->begun++, &lap) || fail_memory(err)) &&
             observe_lap(meeting, &lap, err) && conclude_lap(meeting, heat, &lap, err);
        arena_release(&lap.scratch);
    }
    meeting->has_failed |= !ok;
    return ok;
}

/* How many processes of that size can be alive at once. */
static double room_for(double bytes) {
    struct rlimit files;
    double room = INFINITY, memory = MEMORY_SHARE * machine_free_memory();
    if (getrlimit(RLIMIT_NOFILE, &files) == 0)
        room = ((double)files.rlim_cur - DESCRIPTORS_OF_WICK) / DESCRIPTORS_TO_START;
    return fmax(1, memory > 0 && bytes > 0 ? fmin(room, memory / bytes) : room);
}

/* Returns the number of lanes. Whole rings matter more than many lanes. */
static unsigned share_machine(struct meeting *meeting) {
    double bytes = 0, largest = 1, lanes = cpus_borrow(meeting->cpus);
    for (size_t i = 0; i < meeting->heats->count; i++) {
        const struct heat *heat = &meeting->heats->items[i];
        largest = fmax(largest, (double)heat->count);
        for (size_t k = 0; k < heat->count; k++) {
            bytes = fmax(bytes, benchmark_of(heat->members[k])->site->tally.largest_bytes);
            lanes = takes_turns(heat->members[k]) ? lanes : 1;
        }
    }
    double room = room_for(bytes), ring = fmin(fmin(largest, LARGEST_RING), room);
    meeting->largest_ring = (size_t)ring;
    return (unsigned)fmin(lanes, room / ring);
}

bool heats_run(struct arena *arena, const struct schedule *schedule, struct heats *heats,
               struct error *err) {
    struct meeting meeting = {.arena = arena, .config = schedule->config, .heats = heats};
    struct random random = {
        strtoull(schedule->run_id.hex + sizeof schedule->run_id.hex / 2, NULL, 16)};
    for (struct heat *heat = heats->items; heat < heats->items + heats->count; heat++) {
        uint32_t number = 1 + (uint32_t)random_below(&random, UINT32_MAX);
        for (size_t i = 0; i < heat->count; i++)
            heat->members[i]->awaits_heat = false;
        drop_failed(heat);
        for (size_t i = 0; i < heat->count; i++)
            benchmark_of(heat->members[i])->heat = number;
        qsort(heat->members, heat->count, sizeof *heat->members, by_pace);
        meeting.total += heat->count ? rounds_of(schedule->config) : 0;
    }
    return lanes_run(share_machine(&meeting), work, &meeting, err);
}
