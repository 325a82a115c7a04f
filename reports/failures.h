/* Benchmarks that have no result, grouped so that each reason is printed once. */
#pragma once

#include "core/model/run.h"

struct shared_failure {
    struct strings names;
    const char *reason; /* may be NULL */
};

struct shared_failures {
    struct shared_failure *items;
    size_t count;
};

/* Benchmarks that share a reason must be added one after another. The texts are borrowed. */
bool shared_failures_add(struct arena *arena, struct shared_failures *failures, const char *name,
                         const char *reason, struct error *err);
/* The run's skipped benchmarks, or else its failed ones. */
bool shared_failures_of_run(struct arena *arena, const struct run *run, bool skipped,
                            struct shared_failures *failures, struct error *err);
