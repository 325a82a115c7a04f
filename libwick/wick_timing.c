/* The timed pass: a cold call, a choice of batch size, a warm-up, then the samples. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "wick_session.h"

#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>

/* A batch lasts at least this long, and at least this many readings of the clock. */
enum { SHORTEST_BATCH_NS = 100000, CLOCK_READINGS_PER_BATCH = 200 };
/* A neighbour that arrives keeps a thread from its CPU for a time slice or two. */
enum { LONGEST_STALL_NS = 8000000 };
/* When it has left, the kernel can take this long to spread the threads over the CPUs again. */
enum { SPREADING_NS = 25000000 };
/* A tick of the kernel's timer can come this late. No reading of the clock is quicker than the
 * other. */
enum { TICK_DELAY_NS = 20000, QUICKEST_READING_NS = 10 };
#define LARGEST_BATCH ((size_t)1 << 30)

enum phase { STARTING, COLD, CHOOSING, WARMING, SAMPLING };

struct progress {
    struct wick_timing *timing;
    enum phase phase;
    size_t batches; /* done in this phase */
    uint64_t wanted_ns;
    uint64_t tick_ns; /* the period of the kernel's timer; 0 if its ticks are not avoided */

    long waits;
    bool sleeps;     /* a batch has chosen to wait */
    uint64_t queued; /* read only if it sleeps and takes turns */
    uint64_t cpu_start;
    uint64_t start;
    uint64_t cpu; /* of the batch that has ended */
    struct wick_cpu_use after_cold;

    uint64_t retake_ns; /* how much longer it may spend on batches that are no samples */
    uint64_t spread_at; /* when its threads can be taken to have their CPUs */
    bool lacks_room;    /* as this batch began */
    uint64_t stall;     /* in the last sample, unless the neighbour is gone after this batch */
};

static uint64_t read_clock(clockid_t clock) {
    struct timespec now;
    if (clock_gettime(clock, &now) != 0)
        return 0;
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static uint64_t now_ns(void) {
    return read_clock(CLOCK_MONOTONIC);
}

/* In this order, a single thread's time is never less than its process's. */
struct wick_cpu_use wick_cpu_use(void) {
    uint64_t all = read_clock(CLOCK_PROCESS_CPUTIME_ID), own = read_clock(CLOCK_THREAD_CPUTIME_ID);
    return (struct wick_cpu_use){all, all > own ? all - own : 0};
}

/* Threads that have been joined by now show only in the CPU time. */
void wick_look_for_threads(struct wick_session *session, struct wick_cpu_use before) {
    enum { LEAST_THREAD_NS = 2000, TELLING_PART = 20 };
    struct wick_cpu_use now = wick_cpu_use();
    uint64_t others = now.others_ns > before.others_ns ? now.others_ns - before.others_ns : 0;
    if (others < LEAST_THREAD_NS)
        return;
    session->takes_turns = false;
    session->is_parallel |= others * TELLING_PART > now.all_ns - before.all_ns;
}

/* How often the process has chosen to wait; -1 if that is not known. */
static long count_waits(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_nvcsw : -1;
}

/* The timer ticks at each multiple of its period, and in a virtual machine that can cost as much as
 * a batch. So one that would probably meet a tick starts after it. That is settled before it runs,
 * so slow calls count in full. Longer batches are spared less, down to nothing at half a period: at
 * a sharp limit, only the slower side would pay for ticks. */
static void avoid_tick(uint64_t period, uint64_t last_batch) {
    if (2 * last_batch >= period)
        return;
    uint64_t expected = last_batch + last_batch / 4, most = period / 2 - last_batch;
    uint64_t now = now_ns(), left = period - (now - TICK_DELAY_NS) % period;
    if (left > (expected < most ? expected : most) + 2 * (uint64_t)TICK_DELAY_NS)
        return;
    /* A program may have replaced the clock with one that stands still. */
    for (uint64_t readings = left / QUICKEST_READING_NS; readings && now_ns() < now + left;)
        readings--;
}

static void start_batch(struct progress *progress) {
    if (progress->sleeps && progress->timing->turn)
        progress->queued = wick_queued_ns();
    progress->waits = count_waits();
    progress->cpu_start = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    progress->start = now_ns();
}

/* Elapsed time, less any that a neighbour took. A batch that never chose to wait was running
 * whenever it could, so its CPU time is what it would have taken alone. One that slept or read a
 * file is charged for that, and also for queueing for the CPU, unless it takes turns: only then is
 * it sure to have no threads or children of its own to queue behind. */
static uint64_t end_batch(struct progress *progress, uint64_t end) {
    uint64_t elapsed = end - progress->start;
    uint64_t cpu = progress->cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID) - progress->cpu_start;
    bool only_ran = progress->waits >= 0 && count_waits() == progress->waits;
    if (cpu == 0 || cpu >= elapsed)
        return elapsed;
    if (only_ran)
        return cpu;
    progress->sleeps = true;
    uint64_t queued = progress->queued ? wick_queued_ns() - progress->queued : 0;
    return queued < elapsed - cpu ? elapsed - queued : cpu;
}

static uint64_t shortest_batch_ns(void) {
    uint64_t reading = UINT64_MAX;
    for (int attempt = 0; attempt < 8; attempt++) {
        uint64_t before = now_ns();
        uint64_t cost = now_ns() - before;
        reading = cost < reading ? cost : reading;
    }
    uint64_t wanted = reading * CLOCK_READINGS_PER_BATCH;
    return wanted > SHORTEST_BATCH_NS ? wanted : SHORTEST_BATCH_NS;
}

static void enter(struct progress *progress, enum phase phase) {
    progress->phase = phase == WARMING && progress->timing->warmup == 0 ? SAMPLING : phase;
    progress->batches = 0;
}

/* Doubles the batch until it is long enough twice running, since once may be an interruption. */
static void choose_batch(struct progress *progress, uint64_t elapsed) {
    if (elapsed < progress->wanted_ns && progress->timing->batch < LARGEST_BATCH) {
        progress->timing->batch *= 2;
        progress->batches = 0;
    } else if (++progress->batches == 2) {
        enter(progress, WARMING);
    }
}

/* What neither its own work nor the sample before it explains of a batch. */
static uint64_t stall_of(const struct progress *progress, uint64_t elapsed) {
    uint64_t before = progress->batches ? progress->timing->samples[progress->batches - 1] : 0;
    uint64_t own = progress->cpu > before ? progress->cpu : before;
    uint64_t rest = elapsed > own ? elapsed - own : 0;
    return rest < LONGEST_STALL_NS ? rest : LONGEST_STALL_NS;
}

/* A batch that began without room is no sample. That is settled before it runs, so a slow call is
 * as likely to count as a quick one. A batch that a neighbour came into does count, less its stall.
 * But what is gone again at once may be the kernel, finishing the batch's own work. */
static void take_sample(struct progress *progress, uint64_t elapsed, bool has_neighbours) {
    uint64_t *next = progress->timing->samples + progress->batches;
    if (!progress->lacks_room) {
        progress->stall = has_neighbours ? stall_of(progress, elapsed) : 0;
        *next = elapsed;
        progress->batches++;
        return;
    }
    if (has_neighbours && progress->stall)
        next[-1] -= progress->stall;
    progress->stall = 0;
    uint64_t spent = now_ns() - progress->start;
    progress->retake_ns -= spent < progress->retake_ns ? spent : progress->retake_ns;
}

/* A neighbour may also have left just before the first batch. One in which threads have run side by
 * side ends the wait. */
static void note_room(struct progress *progress, uint64_t end, bool has_neighbours) {
    if (has_neighbours || !progress->start)
        progress->spread_at = end + SPREADING_NS;
    else if (5 * progress->cpu > 6 * (end - progress->start))
        progress->spread_at = 0;
    progress->lacks_room = has_neighbours || (progress->retake_ns && end < progress->spread_at);
}

static size_t step(struct wick_session *session) {
    uint64_t end = now_ns();
    struct progress *progress = session->state;
    struct wick_timing *timing = progress->timing;
    uint64_t elapsed = progress->phase == STARTING ? 0 : end_batch(progress, end);
    bool has_neighbours = progress->retake_ns && wick_has_neighbours();
    switch (progress->phase) {
    case STARTING:
        if (timing->turn)
            wick_await_turn();
        enter(progress, COLD);
        break;
    case COLD:
        timing->cold = elapsed;
        progress->after_cold = wick_cpu_use();
        enter(progress, timing->batch ? WARMING : CHOOSING);
        timing->batch += timing->batch == 0;
        break;
    case CHOOSING:
        choose_batch(progress, elapsed);
        break;
    case WARMING:
        if (++progress->batches == timing->warmup)
            enter(progress, SAMPLING);
        break;
    case SAMPLING:
        take_sample(progress, elapsed, has_neighbours);
        break;
    }
    note_room(progress, end, has_neighbours);
    bool is_done = progress->phase == SAMPLING && progress->batches == timing->sample_count &&
                   !progress->stall;
    if (timing->turn && (is_done || progress->batches % timing->turn == 0)) {
        wick_pass_turn();
        wick_await_turn();
    }
    if (is_done) {
        wick_look_for_threads(session, progress->after_cold);
        if (timing->turn)
            wick_pass_turn();
        return 0;
    }
    if (progress->phase == SAMPLING)
        avoid_tick(progress->tick_ns, elapsed);
    start_batch(progress);
    return progress->phase == COLD ? 1 : timing->batch;
}

void wick_time(struct wick_session *session, struct wick_timing *timing) {
    struct progress progress = {.timing = timing, .wanted_ns = shortest_batch_ns()};
    const char *retake_ms = timing->turn ? NULL : getenv("WICK_RETAKE_MS");
    progress.retake_ns = retake_ms ? 1000000 * strtoull(retake_ms, NULL, 10) : 0;
    /* Without turns there may be threads, which would go to sleep meanwhile. */
    struct timespec tick;
    if (timing->turn && clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0)
        progress.tick_ns = (uint64_t)tick.tv_nsec;
    session->step = step;
    session->state = &progress;
    wick_run_session(session);
    session->state = NULL;
}
