/* Checking a machine by comparing code with itself. */
#pragma once

#include "core/model/checkup.h"
#include "core/model/policy.h"

/* `worker_flag` is the argument with which this program calls doctor_serve_workloads. */
bool doctor_examine(struct arena *arena, const struct policy *policy, const char *worker_flag,
                    struct checkup *checkup, struct error *err);
