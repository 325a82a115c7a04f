/* libwick's insides. Every name starts with wick_, since this is linked into users' programs. */
#ifndef WICK_SESSION_H
#define WICK_SESSION_H

#include "wick.h"

struct wick_benchmark {
    char *name;
    wick_function *function;
    void *context;
    int64_t parameter;
};

/* What heap_counter.c counts, under the symbol wick_heap_counts. */
struct wick_heap {
    size_t allocations;
    ptrdiff_t live_bytes;
    ptrdiff_t peak_bytes;
};

struct wick_metric {
    char name[64];
    char unit[64];
    double value;
};

/* One call of a benchmark's function. */
struct wick_session {
    wick_timer timer; /* first, so that the timer leads back here */
    const struct wick_benchmark *benchmark;
    /* Called between batches: the number of calls in the next one, or 0 to end the loop. */
    size_t (*step)(struct wick_session *session);
    void *state; /* the step's own */
    bool verifying;
    bool finished;
    char failure[512];
    bool is_skipped; /* the failure is only the reason for that */

    bool takes_turns;
    bool is_parallel;
    bool has_size;
    size_t size;
    struct wick_metric metrics[16];
    size_t metric_count;
    size_t bytes;
    size_t items;
    char label[128];
    char library[128];
    bool has_input;
    uint64_t input;
};

/* The registered benchmarks. `*mistake` is NULL unless a registration failed. */
const struct wick_benchmark *wick_benchmarks(size_t *count, const char **mistake);
void wick_forget_benchmarks(void);
/* Calls the function; afterwards, `failure` is empty or says what went wrong. */
void wick_run_session(struct wick_session *session);

struct wick_timing {
    size_t batch; /* 0: chosen, and filled in */
    size_t warmup;
    size_t turn; /* batches in one turn; 0: this process runs alone */
    size_t sample_count;
    uint64_t *samples; /* nanoseconds for each batch; the caller's */
    uint64_t cold;
};
void wick_time(struct wick_session *session, struct wick_timing *timing);

/* Whether the benchmark, as it stands in its loop, can share a machine with a copy of itself. */
bool wick_keeps_to_itself(void);
/* Whether a fork of the program, as it stands in wick_main, is as good as a fresh process. */
bool wick_can_fork(void);
void wick_await_turn(void);
void wick_pass_turn(void);
/* How long this thread has stood in the queue for a CPU; 0 where Linux does not say. */
uint64_t wick_queued_ns(void);
bool wick_has_children(void);
/* Whether another process wants a CPU. Never with children, which could be taken for one. */
bool wick_has_neighbours(void);
/* The start of a file of the kernel's, or "". It does not allocate. */
void wick_read_file(const char *path, char *text, size_t room);

/* The CPU time of the process, and how much of it was other threads'. */
struct wick_cpu_use {
    uint64_t all_ns;
    uint64_t others_ns;
};
struct wick_cpu_use wick_cpu_use(void);
/* Sets `is_parallel`, or only clears `takes_turns`, by what other threads have done since then. */
void wick_look_for_threads(struct wick_session *session, struct wick_cpu_use before);

struct wick_heap_use {
    bool known; /* only under heap_counter.c */
    double allocations;
    size_t peak_bytes;
};
void wick_inspect(struct wick_session *session, struct wick_heap_use *use);

/* Instructions per call, or a negative number where there is no hardware counter. */
double wick_count(struct wick_session *session, size_t calls);
/* Called around the counted calls, for callgrind to find by name. */
void wick_count_begin(void);
void wick_count_end(void);

#endif
