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
#include <string.h>
#include <sys/resource.h>

enum { DESCRIPTORS_OF_WICK = 64 };
/* A turn starts with caches that the others have used, which can add half to its first batch. So
 * that one is not sampled, unless it lasts this long. */
static const double SELF_WARMING_SECONDS = 30e-3;
/* Where a round's lead-ins would take longer than this, it has fewer and longer turns. */
static const double LEAD_IN_SECONDS = 0.1;
enum { MOST_SAMPLES_IN_TURN = 4 * SAMPLES_PER_TURN };
/* From this length on, a codec's turns hold no more samples than its candle still needs. */
static const double DEAR_SAMPLE_SECONDS = 1e-3;
enum { FEWEST_DEAR_SAMPLES_IN_TURN = 2 * SAMPLES_PER_TURN };
/* Of what is free, for all the processes that are alive at once. */
static const double MEMORY_SHARE = 0.5;

struct heat {
    const char *name;
    struct trial **members; /* the quickest first, so that close rivals run close together */
    size_t count;
    unsigned begun; /* rounds that are running, or were kept */
    unsigned extra; /* rounds that make up for spoilt ones */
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
    unsigned rings;     /* that are running */
    bool has_solitary;  /* one runs, or waits for those to end */
    bool has_failed;
};

/* What all the codecs of a round are asked for. */
struct turns {
    unsigned count;
    unsigned samples; /* in each */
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
static struct turns turns_of(const struct config *config, const struct heat *heat) {
    double wanted = ceil((double)config->samples / rounds_of(config)), lead_ins = 0;
    for (size_t i = 0; i < heat->count; i++) {
        double seconds = sample_seconds(heat->members[i]);
        wanted = fmin(wanted, benchmark_of(heat->members[i])->site->suite->timeout / 4 / seconds);
        lead_ins += seconds < SELF_WARMING_SECONDS ? seconds : 0;
    }
    unsigned samples = SAMPLES_PER_TURN;
    while (samples < fmin(wanted, MOST_SAMPLES_IN_TURN) &&
           ceil(wanted / samples) * lead_ins > LEAD_IN_SECONDS)
        samples *= 2;
    return (struct turns){(unsigned)fmax(1, ceil(wanted / samples)), samples};
}

static unsigned lead_ins_of(const struct trial *trial) {
    return sample_seconds(trial) < SELF_WARMING_SECONDS;
}

/* Rounds with a reference have filled part of the candle, and an extra round finds it full. */
static struct turns turns_for(const struct config *config, const struct trial *trial,
                              struct turns turns) {
    const struct benchmark *benchmark = benchmark_of(trial);
    double lacking = (double)config->samples - (double)benchmark_sample_count(benchmark);
    double rounds = fmax(1, (double)rounds_of(config) - (double)benchmark->heat_rounds.count);
    double due = SAMPLES_PER_TURN * ceil(lacking / (rounds * turns.count * SAMPLES_PER_TURN));
    if (sample_seconds(trial) >= DEAR_SAMPLE_SECONDS)
        turns.samples = (unsigned)fmin(turns.samples, fmax(due, FEWEST_DEAR_SAMPLES_IN_TURN));
    return turns;
}

/* Rounds start at different calls, so that one that is slow now and then is met as often as it
 * happens. The warm-up is at most one turn long for all, or they would fall out of step. */
static struct sampling plan_sampling(const struct trial *trial, struct turns turns,
                                     unsigned round) {
    unsigned turn = turns.samples + lead_ins_of(trial);
    return (struct sampling){.warmup = round % (SAMPLES_PER_TURN + 1),
                             .samples = turns.count * turn,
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
    struct turns turns = turns_of(meeting->config, heat);
    for (size_t i = 0; i < count; i++) {
        struct trial *trial = lap->trials[i] = heat->members[round % 2 ? count - 1 - i : i];
        sites[i] = *benchmark_of(trial)->site;
        sites[i].cpu = sites[i].cpu < 0 || trial->is_parallel ? -1 : meeting->cpus[lane_number()];
        sites[i].layout = round;
        subjects[i] = benchmark_of(trial)->subject;
        subjects[i].sampling =
            plan_sampling(trial, turns_for(meeting->config, trial, turns), round);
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

/* A worker that takes no turns may get in the way of any other, so nothing runs beside it. */
static void begin_ring(struct meeting *meeting, bool is_solitary) {
    while (meeting->has_solitary)
        lane_wait();
    meeting->has_solitary = is_solitary;
    while (is_solitary && meeting->rings)
        lane_wait();
    meeting->rings++;
}

static void end_ring(struct meeting *meeting, bool is_solitary) {
    meeting->rings--;
    meeting->has_solitary &= !is_solitary;
    lanes_wake();
}

static bool observe_lap(struct meeting *meeting, struct lap *lap, struct error *err) {
    bool ok = true;
    for (size_t first = 0, count; ok && first < lap->count; first += count) {
        bool is_solitary = !takes_turns(lap->trials[first]);
        count = ring_from(meeting, lap, first);
        begin_ring(meeting, is_solitary);
        ok = worker_suite.observe_in_turns(lap->sites + first, count, lap->subjects + first, 1,
                                           &lap->scratch, lap->reported + first, err);
        end_ring(meeting, is_solitary);
    }
    return ok && interrupt_check(err);
}

static bool review_heat(const struct heat *heat, struct heat_review *review, struct error *err) {
    struct arena scratch = {0};
    struct heat_times *times = arena_alloc(&scratch, heat->count, sizeof *times);
    struct heat_times **rivals = arena_alloc(&scratch, heat->count, sizeof *rivals);
    bool ok = (times && rivals) || fail_memory(err);
    for (size_t i = 0; ok && i < heat->count; i++) {
        struct rounds rounds = benchmark_of(heat->members[i])->heat_rounds;
        rivals[i] = &times[i];
        times[i].count = rounds.count;
        memcpy(times[i].of, rounds.averages, rounds.count * sizeof *rounds.averages);
    }
    ok = ok && heat_times_review(rivals, heat->count, review, err);
    arena_release(&scratch);
    return ok;
}

/* A round with no undisturbed turn gives other ratios, so the heat gets up to a cycle more. Once
 * those are in, its worst rounds go. */
static bool replace_spoilt(struct meeting *meeting, struct heat *heat, struct error *err) {
    struct heat_review review;
    if (meeting->config->processes || rounds_of(meeting->config) < CYCLE || heat->count == 0)
        return true;
    if (!review_heat(heat, &review, err))
        return false;
    for (; heat->extra < review.spoilt && heat->extra < CYCLE; heat->extra++)
        meeting->done--;
    const struct rounds *kept = &benchmark_of(heat->members[0])->heat_rounds;
    for (bool is_over = kept->count == CYCLE + heat->extra; is_over && kept->count > CYCLE;) {
        for (size_t i = 0; i < heat->count; i++) {
            struct rounds *rounds = &benchmark_of(heat->members[i])->heat_rounds;
            rounds->averages[review.worst] = rounds->averages[--rounds->count];
        }
        if (!review_heat(heat, &review, err))
            return false;
    }
    return true;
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
        benchmark_drop_lead_ins(benchmark, lap->subjects[i]->sampling.turn,
                                lead_ins_of(lap->trials[i]));
        const struct measurement *time = benchmark->latest.items;
        if (!benchmark_keep_heat_round(meeting->arena, benchmark,
                                       heat_round_time(time->samples, time->sample_count),
                                       meeting->config->samples, err))
            return false;
    }
    meeting->done++;
    return replace_spoilt(meeting, heat, err);
}

/* The one with the fewest rounds; NULL when all have theirs. */
static struct heat *next_heat(const struct meeting *meeting) {
    struct heat *next = NULL;
    for (size_t i = 0; i < meeting->heats->count; i++) {
        struct heat *heat = &meeting->heats->items[i];
        bool is_open = heat->count && heat->begun < rounds_of(meeting->config) + heat->extra;
        if (is_open && (!next || heat->begun < next->begun))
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
        for (size_t k = 0; k < heat->count; k++)
            bytes = fmax(bytes, benchmark_of(heat->members[k])->site->tally.largest_bytes);
    }
    double room = room_for(bytes), ring = fmin(fmin(largest, LARGEST_RING), room);
    meeting->largest_ring = (size_t)ring;
    return (unsigned)fmin(lanes, room / ring);
}

bool heats_run(struct arena *arena, const struct schedule *schedule, struct heats *heats,
               struct error *err) {
    struct meeting meeting = {.arena = arena, .config = schedule->config, .heats = heats};
    struct random random = schedule_random(schedule, 0);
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
