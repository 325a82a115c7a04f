/* Checking a machine by comparing code with itself. */
#pragma once

#include "core/model/checkup.h"
#include "core/model/policy.h"

/* `worker_flag` is the argument with which this program calls doctor_serve_workloads. */
bool doctor_examine(struct arena *arena, const struct policy *policy, const char *worker_flag,
                    struct checkup *checkup, struct error *err);

/* The benchmarks that `wick doctor` compares with themselves, so that it needs no compiler.
 * Serves the worker protocol, and returns the exit status. */
int doctor_serve_workloads(void);
