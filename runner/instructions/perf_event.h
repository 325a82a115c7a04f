/* The processor's own counters, for whole programs. A worker reads its counter by itself. */
#pragma once

#include "core/base/process.h"

#include <stdint.h>

/* As perf_event_attr has them. */
struct perf_event {
    uint32_t type;
    uint64_t config;
};

extern const struct perf_event perf_instructions;

bool perf_event_works(struct perf_event event);
/* Runs the program, and counts the event in user space, in it and in its children. */
bool perf_event_count(struct perf_event event, const struct process_options *options, double *count,
                      struct error *err);
