/* The monotonic clock, for a program of Criterion's or libtest's. It learns the phase from what
 * they print. While they measure it runs at the true rate, but stands still when the process has no
 * CPU.
 *
 * In Criterion's warm-up it runs fast. Criterion then takes the benchmark for slow, and plans few
 * calls. For libtest it jumps twice; see `pace_libtest`.
 *
 * None of this suits a benchmark that sleeps, or whose threads compare times: it is ended at once.
 * libtest can then be paced by the wall clock, unless the benchmark reads that too. */
#include "clock.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum {
    /* The kernel is asked only after this long without a reading, so frequent ones stay cheap. */
    LONG_GAP_NS = 50000,
    /* Criterion reads the clock twice around a sample, and twice more if that is how it times it.
     */
    READINGS_OF_A_SAMPLE = 4,
    STATUS_WAITED = 75,
};
/* libtest times one call, and takes for N how many of those fit in 1 ms. Between a reading before
 * and one after, it then times 50 samples of N calls and 50 of 5 N. It doubles N and repeats that
 * until the samples agree, or for 3 seconds. These are the numbers of its readings. */
enum { ONE_CALL_END = 2, LONG_SAMPLES_START = 104, LOOP_END = 204 };
static const int64_t SECOND = 1000000000, MILLISECOND = 1000000;

static int (*true_clock)(clockid_t, struct timespec *);
static ssize_t (*true_write)(int, const void *, size_t);

static atomic_bool is_in_phase, has_company;
static _Thread_local bool is_timing_thread;
static struct {
    int64_t rate;
    bool is_lenient;
    long sleeps;
    long samples, readings;
    int64_t started, read, checked; /* by the true clock */
    int64_t cpu;                    /* when it was checked */
    int64_t lost;

    /* For libtest. */
    bool goes_by_wall;
    long batches;
    int64_t shown, skew;
    int64_t timed; /* in the long samples */
} phase;

/* Other libraries may call before a constructor would have run. */
static void find_originals(void) {
    if (true_write)
        return;
    *(void **)&true_clock = dlsym(RTLD_NEXT, "clock_gettime");
    *(void **)&true_write = dlsym(RTLD_NEXT, "write");
}

static int64_t read_clock(clockid_t clock) {
    struct timespec time;
    true_clock(clock, &time);
    return time.tv_sec * SECOND + time.tv_nsec;
}

static long count_sleeps(void) {
    struct rusage usage;
    return getrusage(RUSAGE_THREAD, &usage) == 0 ? usage.ru_nvcsw : -1;
}

static void say(const char *text) {
    if (true_write(STDERR_FILENO, text, strlen(text)) < 0)
        _exit(STATUS_WAITED);
}

static void give_up(void) {
    if (phase.is_lenient)
        return;
    say(CLOCK_SAYS_WAITED "\n");
    _exit(STATUS_WAITED);
}

static void end_if_waited(void) {
    if (!phase.goes_by_wall && (has_company || count_sleeps() != phase.sleeps))
        give_up();
}

/* The time since the phase began in which the process has had a CPU. */
static int64_t own_time(void) {
    int64_t now = read_clock(CLOCK_MONOTONIC);
    int64_t gap = now - phase.read;
    if (gap > LONG_GAP_NS && !phase.goes_by_wall) {
        int64_t cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
        int64_t away = (now - phase.checked) - (cpu - phase.cpu);
        end_if_waited();
        phase.cpu = cpu;
        phase.checked = read_clock(CLOCK_MONOTONIC);
        phase.lost += (away < 0 ? 0 : away < gap ? away : gap) + phase.checked - now;
        now = phase.checked;
    }
    phase.read = now;
    return now - phase.started - phase.lost;
}

/* The first jump chooses N, and the second makes the first loop the last. One more reading shows
 * that not all were libtest's. */
static int64_t pace_libtest(int64_t time) {
    if (phase.readings == ONE_CALL_END)
        phase.skew = phase.shown + MILLISECOND / phase.batches - time;
    else if (phase.readings == LOOP_END)
        phase.skew += 4 * SECOND;
    else if (phase.readings > LOOP_END)
        give_up();
    else if (phase.readings > LONG_SAMPLES_START && phase.readings % 2)
        phase.timed += time + phase.skew - phase.shown;
    return phase.shown = time + phase.skew;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
int clock_gettime(clockid_t clock, struct timespec *time) {
    find_originals();
    if (clock != CLOCK_MONOTONIC || !is_in_phase)
        return true_clock(clock, time);
    if (!is_timing_thread) {
        has_company = true;
        return true_clock(clock, time);
    }
    int64_t shown = phase.started + own_time() * phase.rate;
    phase.readings++;
    if (phase.batches)
        shown = pace_libtest(shown);
    *time = (struct timespec){.tv_sec = shown / SECOND, .tv_nsec = shown % SECOND};
    return 0;
}

static void begin_phase(int64_t rate, bool is_lenient, long samples) {
    phase.rate = rate;
    phase.is_lenient = is_lenient;
    phase.samples = samples;
    phase.readings = phase.lost = phase.skew = phase.timed = 0;
    phase.sleeps = count_sleeps();
    phase.cpu = read_clock(CLOCK_PROCESS_CPUTIME_ID);
    phase.started = phase.read = phase.checked = read_clock(CLOCK_MONOTONIC);
    is_in_phase = true;
    is_timing_thread = true;
}

/* libtest divides whole numbers, so its N may be a little more than was asked for. */
static long planned_batches(void) {
    return (long)(MILLISECOND / (MILLISECOND / phase.batches));
}

static void end_phase(void) {
    if (!is_in_phase)
        return;
    double seconds = (double)own_time() / (double)SECOND;
    end_if_waited();
    is_in_phase = false;
    is_timing_thread = false;
    if (phase.batches) /* as for the number of batches that was asked for */
        seconds = (double)phase.timed / (double)SECOND * (double)phase.batches /
                  (double)planned_batches();
    char line[80];
    snprintf(line, sizeof line, "%s%.0fe-9\n",
             phase.goes_by_wall ? CLOCK_SAYS_WALL : CLOCK_SAYS_OWN, seconds * 1e9);
    if (phase.batches && phase.readings == LOOP_END)
        say(line);
    else if (phase.samples)
        say(phase.readings < READINGS_OF_A_SAMPLE * phase.samples ? CLOCK_SAYS_FOREIGN "\n" : line);
}

/* What follows `mark` in one of Criterion's messages; NULL if the bytes are something else. */
static const char *announces(const char *bytes, size_t size, const char *mark) {
    const char *start = memmem(bytes, size, "Benchmarking ", strlen("Benchmarking "));
    const char *found =
        start ? memmem(start, size - (size_t)(start - bytes), mark, strlen(mark)) : NULL;
    return found ? found + strlen(mark) : NULL;
}

static ssize_t write_for_criterion(int descriptor, const char *bytes, size_t size, char *haste) {
    bool warms = announces(bytes, size, ": Warming up for ");
    const char *samples =
        announces(bytes, size, " samples in ") ? announces(bytes, size, ": Collecting ") : NULL;
    if (warms || samples || announces(bytes, size, ": Analyzing"))
        end_phase();
    ssize_t written = true_write(descriptor, bytes, size);
    if (warms || samples) {
        long rate = strtol(haste, &haste, 10);
        begin_phase(warms ? rate : 1, *haste, samples ? strtol(samples, NULL, 10) : 0);
    }
    return written;
}

/* It prints "test NAME ... " before a benchmark, and the rest of that line after it. */
static ssize_t write_for_libtest(int descriptor, const char *bytes, size_t size, char *batches) {
    if (is_timing_thread && descriptor == STDOUT_FILENO)
        end_phase();
    ssize_t written = true_write(descriptor, bytes, size);
    if (size > 10 && memcmp(bytes, "test ", 5) == 0 && memcmp(bytes + size - 5, " ... ", 5) == 0) {
        phase.goes_by_wall = getenv(CLOCK_WALL);
        phase.batches = strtol(batches, &batches, 10);
        begin_phase(1, *batches, 0);
    }
    return written;
}

// NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): glibc's are reserved
ssize_t write(int descriptor, const void *bytes, size_t size) {
    find_originals();
    if (descriptor != STDOUT_FILENO && descriptor != STDERR_FILENO)
        return true_write(descriptor, bytes, size);
    char *haste = getenv(CLOCK_HASTE), *batches = getenv(CLOCK_BATCHES);
    return haste     ? write_for_criterion(descriptor, bytes, size, haste)
           : batches ? write_for_libtest(descriptor, bytes, size, batches)
                     : true_write(descriptor, bytes, size);
}
