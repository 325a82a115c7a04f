/* The measurements that failed, across runs. */
#pragma once

#include "store/store.h"

struct stored_failure {
    int64_t run; /* a stored_run's number */
    const char *name;
    const char *message;
};

/* Skipped benchmarks are not among them. */
bool store_list_failures(struct store *store, struct arena *arena, struct stored_failure **failures,
                         size_t *count, struct error *err);
