/* Instruction counts of a benchmark's timed region, and the functions they belong to. */
#pragma once

#include "runner/instructions/profile.h"
#include "runner/suite.h"

#include <stdint.h>

enum counter { COUNTER_NONE, COUNTER_PERF_EVENT, COUNTER_CALLGRIND };

/* The best counter that works on this machine. */
enum counter instructions_counter(void);

/* One benchmark on both sides. */
struct instruction_request {
    struct site *base; /* NULL: count the head alone */
    struct site *head;
    const char *base_name; /* as in struct subject */
    const char *head_name;
    const char *title;    /* the benchmark's full name */
    uint64_t least_calls; /* to count, on both sides */
    bool explain;         /* also find the causes and draw the flame graph, which takes callgrind */
};

struct instruction_counts {
    const char *unavailable; /* why a side has no count; NULL when each has */
    double base;             /* per operation; 0: it has none */
    double head;
    struct cause *causes; /* largest change first */
    size_t cause_count;
    const char *flame_graph; /* SVG; may be NULL */
    const char *unexplained; /* why counts came without the causes asked for; may be NULL */
};

/* A missing tool or a suite that cannot be counted is no error: see `unavailable`. */
bool instructions_compare(struct arena *arena, const struct instruction_request *request,
                          struct instruction_counts *counts, struct error *err);

/* Runs a program under Valgrind's callgrind. Errors say what would make it work. */

#define CALLGRIND_MISSING "valgrind is not on PATH: install it (apt-get install valgrind)"

bool callgrind_is_installed(void);

/* Adds to `profile` the region that a worker marks while it answers `request`. Without a request,
 * adds all that the program and its children run. */
bool callgrind_run(struct arena *arena, struct process_options options, const char *request,
                   struct profile *profile, struct error *err);

/* The processor's own counters, for whole programs. A worker reads its counter by itself.
 * As perf_event_attr has them. */
struct perf_event {
    uint32_t type;
    uint64_t config;
};

extern const struct perf_event perf_instructions;

bool perf_event_works(struct perf_event event);
/* Runs the program, and counts the event in user space, in it and in its children. */
bool perf_event_count(struct perf_event event, const struct process_options *options, double *count,
                      struct error *err);
