/* What the driver and each tool's file share. */
#pragma once

#include "formats/common/conversion.h"
#include "runner/suites/drivers/program.h"
#include "runner/suites/harness_run.h"

/* A run is timed for a few of the kernel's slices at least. */
#define SHORTEST_SECONDS 8e-3

enum { FEW_CALLS = 2 }; /* with one, Go would set the benchmark up once less */

/* One program of a suite. */
struct target {
    const struct tool *tool;
    struct program program;
    double start_seconds; /* that a process takes which runs no benchmark */
    bool is_recent;       /* its version can be told a length as the tool's file prefers */
    bool exits_badly;     /* also when all its benchmarks succeed */
    bool has_warned;
};

/* One benchmark. */
struct entry {
    const char *name;
    const char *reported;   /* its name in the results of its own program */
    const char *pattern;    /* the tool's expression for it, which may select a few more */
    struct strings earlier; /* these two for Go: see go_siblings.h */
    const struct sibling *previous;
    struct target *target;
    const char *failure; /* it failed or was skipped when it was listed, and is not run again */
    bool was_skipped;

    /* What its runs have shown. */
    double seconds;         /* how long it should be timed for; 0 until it has run */
    double call_seconds;    /* roughly */
    uint64_t earlier_calls; /* as in struct subject */
    double span;            /* Criterion: how long it times when left to itself; 0: not known */
    double idle_share;      /* Google Benchmark: of a call, what its pacing does not count */
    unsigned waits;         /* runs in which it did not keep to its CPU; see MOST_WAITS */
    unsigned calm_runs;     /* the others, since one of those was last forgiven */
    bool reads_clock;       /* libtest: so its readings cannot be told from the benchmark's */
    bool is_parallel, has_threads; /* as in struct subject */
    bool is_shared;                /* its last run was on one CPU, and TIME_IS_SHARED */
};

struct catalogue {
    struct entry *entries; /* by name, once all are listed */
    size_t count;
};

/* Of one process, in seconds. */
struct usage {
    double wall;
    double cpu;
    double other_threads; /* the part of `cpu` that is not its first thread's */
    double neighbours; /* at least this much of `wall` went to others, while it was ready to run */
    double elsewhere;  /* its first thread slept, or its other threads ran */
    double sleeps;     /* how often its first thread did */
};

/* Whether times are those of a process that had its CPU to itself, however many others shared it.
 */
enum ownership {
    TIME_IS_SHARED,   /* no: at best the neighbours' share has been estimated */
    TIME_IS_OWN,      /* yes */
    TIME_WAS_AWAITED, /* not this time, since it slept or had threads */
};
/* After this many such runs it is no accident. Any process meets a page that has to be read now and
 * then, so one is forgiven for each so many other runs. */
enum { MOST_WAITS = 3, RUNS_PER_ACCIDENT = 16 };

/* One process of a target. */
struct errand {
    struct site *site;
    struct target *target;
    struct arena *arena;
    struct entry **entries; /* none while the target is being listed */
    size_t count;
    double seconds;         /* to time each of them for */
    uint64_t calls;         /* the same in calls, for a tool that can be told; 0: go by the time */
    uint64_t earlier_calls; /* as in struct subject */
    bool wants_own_time;    /* no side of the round is known to wait */
    bool reads_clock;       /* the entry of some side does */

    /* Set by the tool. */
    struct strings arguments;
    struct strings environment;
    const char *scratch; /* a folder that goes when the process has ended; see errand_scratch */
    struct harness_reading reading;

    /* Set by errands_run. */
    char *output, *log;
    struct usage usage;
    struct harness_run run;
    struct measurements results;
    const char *failure; /* it gave no results */
    bool awaited_pages;  /* as in process_result */
    bool has_succeeded;  /* it exited with 0 */

    /* Set by the tool's `settle`. */
    enum ownership ownership;
    bool was_given_up; /* it wanted its own time and cannot have it, so it is run again */
};

struct tool {
    const char *formats[2]; /* of the importers that read its results */
    /* Its runtime's threads would mislead a look from outside, so `calibrate` sets `is_parallel`.
     */
    bool tells_parallel;
    bool runs_singly; /* each entry needs a process of its own, and a number of calls */
    bool can_pause;   /* it plans its calls without the time for which they stop its timer */
    bool (*recognises)(const struct site *site, const struct program *program);
    /* Adds the target's benchmarks, through as many errands like `blank` as it takes. Clears
     * `*is_listed` if the program does not go along. */
    bool (*list)(const struct errand *blank, struct catalogue *catalogue, bool *is_listed,
                 struct error *err);
    /* Sets `seconds` and `call_seconds` of entries that need more than a first run shows. May be
     * NULL. */
    bool (*calibrate)(const struct errand *blank, struct error *err);
    /* Sets the arguments that run the errand's entries. */
    bool (*ask)(struct errand *errand, struct error *err);
    /* Takes the neighbours' share out of the results, and sets `ownership`. */
    bool (*settle)(struct errand *errand, struct error *err);
};

extern const struct tool google_benchmark_tool, go_tool, criterion_tool, libtest_tool;

/* errand.c */

/* Sets `reading` from the suite's options, for results on stdout in the format of the target. */
bool errand_set_reading(struct errand *errand, struct error *err);
/* Another errand for the same, that has not been asked for or run. */
struct errand errand_like(const struct errand *errand);
/* Runs up to LARGEST_RING errands at once. How each went is in the errand; only a hang while
 * listing is an error. */
bool errands_run(struct errand *errands, size_t count, struct error *err);
bool errand_scratch(struct errand *errand, struct error *err);
/* `prefix`, then an expression that selects the errand's entries. NULL when memory runs out. */
const char *errand_filter(const struct errand *errand, const char *prefix);
/* NULL when the entry has no usable value of that metric. */
struct measurement *errand_result(const struct errand *errand, const struct entry *entry,
                                  const char *metric);
/* Sets the entry's `seconds` unless it has them, and moves `call_seconds` towards this run's. */
bool errand_learn(const struct errand *errand, struct entry *entry, struct error *err);
/* Multiplies the entry's time, and divides its throughput. */
void errand_scale(const struct errand *errand, const struct entry *entry, double factor);
/* The same for all the entries, as if the neighbours had come evenly over the process's life. */
void errand_deduct_evenly(const struct errand *errand);
/* Has runner/programs/libclock time the run, told through one of the variables of its header. */
bool errand_preload_clock(struct errand *errand, const char *variable, double value,
                          struct error *err);
/* A `settle` for such a run. Returns the seconds that the library measured first, or 0. */
double errand_hear_clock(struct errand *errand);

/* catalogue.c */

/* Adds an entry of the errand's target, with copies of the strings. NULL after a failure. */
struct entry *catalogue_add(struct catalogue *catalogue, const struct errand *errand,
                            const char *name, const char *pattern, struct error *err);
/* Adds what a run of all the target's benchmarks reported. */
bool catalogue_add_results(struct catalogue *catalogue, const struct errand *errand,
                           const char *(*pattern_of)(const struct errand *errand, const char *name,
                                                     const char *selector),
                           struct error *err);
/* NULL when there is none. */
struct entry *catalogue_find(const struct catalogue *catalogue, const char *name);

/* driver.c */
extern const struct suite_kind driven_suite;
