/* The untimed passes: heap use, and instructions. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "wick_session.h"

#include <dlfcn.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Weak, so that programs link without -ldl, and statically. */
#pragma weak dlsym

/* Several calls average over inputs that rotate. The number is fixed, so that both sides of a
 * comparison count the same calls. */
enum { INSPECTED_CALLS = 8 };

struct inspection {
    volatile struct wick_heap *heap;
    size_t steps;
    struct wick_cpu_use before;

    size_t allocations_before;
    ptrdiff_t live_before;
    struct wick_heap_use *use;
};

/* The first call is left out: it pays for whatever is set up lazily. */
static size_t inspect_step(struct wick_session *session) {
    struct inspection *state = session->state;
    volatile struct wick_heap *heap = state->heap;
    size_t calls_made = state->steps++;
    if (calls_made == 0) {
        state->before = wick_cpu_use();
        return 1;
    }
    if (calls_made == 1)
        session->takes_turns = wick_keeps_to_itself();
    wick_look_for_threads(session, state->before);
    if (!heap)
        return 0;

    if (calls_made == 1)
        state->allocations_before = heap->allocations;
    else if ((size_t)(heap->peak_bytes - state->live_before) > state->use->peak_bytes)
        state->use->peak_bytes = (size_t)(heap->peak_bytes - state->live_before);
    state->live_before = heap->live_bytes;
    heap->peak_bytes = state->live_before;
    if (calls_made <= INSPECTED_CALLS)
        return 1;

    state->use->known = true;
    state->use->allocations =
        (double)(heap->allocations - state->allocations_before) / INSPECTED_CALLS;
    return 0;
}

void wick_inspect(struct wick_session *session, struct wick_heap_use *use) {
    struct inspection state = {.use = use};
    state.heap = dlsym ? dlsym(RTLD_DEFAULT, "wick_heap_counts") : NULL;
    /* A program with an allocator of its own goes past the counter. libwick has allocated by now.
     */
    if (state.heap && state.heap->allocations == 0)
        state.heap = NULL;
    session->verifying = true;
    session->step = inspect_step;
    session->state = &state;
    wick_run_session(session);
    session->state = NULL;
}

/* The bodies differ, so that no linker folds the two into one. */
static volatile int counting;

__attribute__((noinline)) void wick_count_begin(void) {
    counting = 1;
}

__attribute__((noinline)) void wick_count_end(void) {
    counting = 0;
}

enum { COUNT_WARMUP_CALLS = 2 };

struct count {
    int counter;
    size_t steps;
    size_t calls;
    bool is_valid;
    uint64_t before;
    uint64_t after;
};

static int open_counter(void) {
    /* Pinned: a counter that shares its hardware would count only part of the time. */
    struct perf_event_attr attributes = {.type = PERF_TYPE_HARDWARE,
                                         .size = sizeof attributes,
                                         .config = PERF_COUNT_HW_INSTRUCTIONS,
                                         .inherit = 1,
                                         .pinned = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1};
    return (int)syscall(SYS_perf_event_open, &attributes, 0, -1, -1, PERF_FLAG_FD_CLOEXEC);
}

static void read_counter(struct count *count, uint64_t *value) {
    count->is_valid =
        count->is_valid && read(count->counter, value, sizeof *value) == sizeof *value;
}

static size_t count_step(struct wick_session *session) {
    struct count *count = session->state;
    switch (count->steps++) {
    case 0:
        return COUNT_WARMUP_CALLS;
    case 1:
        read_counter(count, &count->before);
        wick_count_begin();
        return count->calls;
    default:
        wick_count_end();
        read_counter(count, &count->after);
        return 0;
    }
}

double wick_count(struct wick_session *session, size_t calls) {
    struct count count = {.counter = open_counter(), .calls = calls};
    count.is_valid = count.counter >= 0;
    session->step = count_step;
    session->state = &count;
    wick_run_session(session);
    session->state = NULL;
    if (count.counter >= 0)
        close(count.counter);
    if (!count.is_valid || count.after <= count.before)
        return -1;
    return (double)(count.after - count.before) / (double)calls;
}
