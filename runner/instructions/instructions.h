/* Instruction counts of a benchmark's timed region, and the functions they belong to. */
#pragma once

#include "core/model/comparison.h"
#include "runner/suite.h"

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
    const char *unavailable; /* why there are no counts; NULL when there are */
    double base;             /* per operation */
    double head;
    struct cause *causes; /* largest change first */
    size_t cause_count;
    const char *flame_graph; /* SVG; may be NULL */
    const char *unexplained; /* why counts came without the causes asked for; may be NULL */
};

/* A missing tool or a suite that cannot be counted is no error: see `unavailable`. */
bool instructions_compare(struct arena *arena, const struct instruction_request *request,
                          struct instruction_counts *counts, struct error *err);