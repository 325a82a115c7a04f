/* The store read across runs, which is what a history is made from. */
#pragma once

#include "store/store.h"

struct stored_testbed {
    int64_t number;
    struct testbed testbed;
};

struct stored_run {
    int64_t number;
    int64_t testbed; /* a stored_testbed's number */
    struct run run;  /* without its testbed and its measurements */
};

/* A name and metric have several of these when their input, library or unit has changed. */
struct stored_benchmark {
    int64_t number;
    struct measurement description; /* without samples */
};

/* Everything but the results. Each list is in the order of its numbers. */
struct catalogue {
    struct stored_testbed *testbeds;
    size_t testbed_count;
    struct stored_run *runs;
    size_t run_count;
    struct stored_benchmark *benchmarks;
    size_t benchmark_count;
};

bool store_catalogue(struct store *store, struct arena *arena, struct catalogue *catalogue,
                     struct error *err);

struct stored_result {
    int64_t run; /* a stored_run's number, or that of a run added after the catalogue was read */
    struct summary summary;
    double reference_ratio;
};

/* Calls `visit` with each result of one stored_benchmark, in the order of the runs' numbers, from
 * `first_run` to `last_run` inclusive. Without candles, which is twice as quick, a summary has only
 * its value and its count. */
typedef bool result_visitor(const struct stored_result *result, void *context, struct error *err);
bool store_each_result(struct store *store, int64_t benchmark, int64_t first_run, int64_t last_run,
                       bool with_candles, result_visitor *visit, void *context, struct error *err);

/* One measurement of one run, with its samples. */
bool store_load_measurement(struct store *store, struct arena *arena, const char *run_id,
                            const char *name, const char *metric, struct measurement *measurement,
                            struct error *err);

/* One run's machine in full, unlike a history's testbeds, which merge those that differ only in
 * kernel, flags or pinning. It is zeroed if there is no such run. */
bool store_load_testbed(struct store *store, struct arena *arena, const char *run_id,
                        struct testbed *testbed, struct error *err);

/* "Own" runs are those of `wick run`: neither imports nor sides of a comparison. */
bool store_count_own_runs(struct store *store, const char *sha, size_t *count, struct error *err);
/* The id of the newest at a commit (NULL: at any), or NULL. */
bool store_last_own_run(struct store *store, struct arena *arena, const char *sha, const char **id,
                        struct error *err);
