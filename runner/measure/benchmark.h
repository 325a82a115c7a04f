/* One benchmark of one build, and what has been measured of it so far.
 *
 * A benchmark that fails is not an error of these functions: it gets a `failure`, and the others go
 * on. They fail when memory runs out or wick is interrupted. */
#pragma once

#include "runner/suite.h"

/* Workers choose batches at least this long. One that reports shorter ones still takes as long. */
static const double SHORTEST_BATCH_SECONDS = 1e-4;

struct benchmark {
    const char *name; /* suite/name@variant */
    struct site *site;
    struct subject subject;
    const char *failure;
    bool was_skipped; /* the failure is only that it was not run */

    const char *input; /* the fingerprint of its own data, then a '+' and that of its suite's */
    const char *library;
    const char *label;
    double items;
    double bytes;
    struct measurements exact;   /* from the untimed passes */
    struct measurements sampled; /* every sample and average of the rounds that were kept */
    struct measurement cold;     /* one sample for each process */
    struct measurements latest;  /* the last process's alone, in the scratch arena */
    struct rounds heat_rounds;   /* of its time */
    uint32_t heat;
    unsigned rounds;       /* that were kept */
    double sample_seconds; /* how long one sample takes; 0 until known */
    unsigned doublings;    /* of its processes' length, as it proved slow to warm up */
    int warming_signs;
    bool showed_slow_calls; /* in the last search for rare ones */
};

/* The untimed pass, for benchmarks of one site: several only if it measures together. */
bool benchmarks_inspect(struct arena *arena, struct benchmark *const *benchmarks, size_t count,
                        struct error *err);

/* Makes its part of what one process reported its `latest`, or its failure. */
bool benchmark_absorb(struct arena *arena, struct arena *scratch, struct benchmark *benchmark,
                      const struct measurements *reported, struct error *err);
/* Keeps the first reason that it is given. */
bool benchmark_fail(struct arena *arena, struct benchmark *benchmark, const char *reason,
                    struct error *err);

/* Takes the first `lead_in` samples of each turn out of `latest`, unless that would leave none. */
void benchmark_drop_lead_ins(struct benchmark *benchmark, unsigned turn, unsigned lead_in);

/* Makes `latest` the benchmark's next round. */
bool benchmark_keep_round(struct arena *arena, struct benchmark *benchmark, struct error *err);

/* Makes `time` its next round of a heat. The samples of `latest` go to its candle, until that has
 * `most_samples`. */
bool benchmark_keep_heat_round(struct arena *arena, struct benchmark *benchmark, double time,
                               size_t most_samples, struct error *err);

/* NULL when `benchmark` is NULL, or has no such metric. */
const struct measurement *benchmark_find(const struct benchmark *benchmark, const char *metric);

/* How many samples of its first metric it has. */
size_t benchmark_sample_count(const struct benchmark *benchmark);

bool benchmark_add_exact(struct arena *arena, struct benchmark *benchmark, const char *metric,
                         const char *unit, double value, struct error *err);
/* Appends its results, or its failure, in the form that a run keeps: with all its rounds, and with
 * at most `most_samples` samples of each metric. */
bool benchmark_report(struct arena *arena, const struct benchmark *benchmark, size_t most_samples,
                      struct measurements *out, struct error *err);

/* What never varies was not read from a clock. */
bool benchmark_times_vary(const struct benchmark *benchmark);
