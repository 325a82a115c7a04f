/* Kinds of suite: the ways to get numbers out of a built checkout. A new kind is one file under
 * suites/ and one row in config.c. */
#pragma once

#include "core/base/random.h"
#include "runner/build/build.h"

/* One suite in one build. */
struct site {
    const struct suite *suite;
    const struct build *build;
    int cpu;         /* -1: not pinned. Each round sets these two, on a copy of the site */
    unsigned layout; /* which code layout runs next, counted round and round */
    struct random *random;
    struct arena *arena;    /* lives as long as the site */
    struct digest code_map; /* of the build, once it has been needed */
    void *state;            /* the kind's own, in that arena */
    struct process_tally tally;
    bool seems_sociable; /* the benchmark that was inspected last can share a CPU */

    /* Set by the kind's list. Benchmarks go together in groups that take a fixed multiple of the
     * time that a process needs to start; in one group if that is 0. */
    bool measures_together;
    double start_seconds;
    bool runs_in_sequence; /* its benchmarks are written to follow each other in one process */

    /* NAME=VALUE: search paths that lead every process to the checkout's own code. */
    struct strings search_paths;
    /* Set on a copy of the site, for a run that is traced and whose times are thrown away: the
     * words that site_prepare puts before the command, ending with NULL. */
    const char *const *tracer;
    const char *const *prepare_tracer; /* the same for `prepare`; may be NULL even then */
    struct survey *survey;             /* what tracing has found out here; set by survey_list */
};

/* Whether a benchmark may go to observe_in_turns, to share a CPU with the other sides of a round.
 * If so, other rounds may also run meanwhile, on other CPUs: see core/base/lanes.h. */
enum sharing {
    SHARING_NONE,
    SHARING_SLICES, /* the kernel alternates the sides, and each reports only its own time */
    SHARING_TURNS,  /* they hand the CPU to each other after sampling.turn batches */
};

/* What one process is asked for. Kinds whose processes choose for themselves ignore it. */
struct sampling {
    unsigned warmup;
    unsigned samples;
    unsigned turn;  /* batches in one turn, for observe_in_turns */
    bool in_step;   /* the others are different programs, so it may take no turns of its own */
    double seconds; /* in the timed loop, for kinds that choose their own calls; 0: as they like */
    unsigned retake_ms; /* the most that it may spend on batches that neighbours spoil */
};

/* A benchmark of a site. */
struct subject {
    const char *name;     /* without the suite and the variant */
    enum sharing sharing; /* set by inspect, or by the first observe */
    bool is_parallel;     /* where the kind knows; otherwise wick looks */
    bool has_threads;     /* the same, for a part of its work that may be too small for that */
    bool retakes;         /* it heeds sampling.retake_ms; set by inspect */
    uint64_t batch;       /* calls in one sample; 0 until the kind has chosen */
    /* Of each benchmark that only goes before it, which must leave the same on all sides. Or 0. */
    uint64_t earlier_calls;
    struct sampling sampling;
};

/* Of two numbers of calls, where 0 stands for none. */
static inline uint64_t fewer_calls(uint64_t one, uint64_t other) {
    return one && (!other || one < other) ? one : other;
}

/* Results are named without the suite and the variant, and allocated in the arena passed. */
struct suite_kind {
    const char *key;            /* in wick.yml; its value is suite.command */
    const char *const *options; /* its further keys, ending with NULL; may be NULL */
    /* For `wick run`: how many processes to start when wick.yml does not say. 0: as for workers. */
    unsigned default_processes;

    /* Checks the kind's options in suite->settings. May be NULL. */
    bool (*check)(const struct suite *suite, struct error *err);
    /* The names of the benchmarks. */
    bool (*list)(struct site *site, struct arena *arena, struct strings *names, struct error *err);
    /* Starts one fresh process, and adds its samples of every metric of the subjects to `out`.
     * `count` is 1 unless site->measures_together. False fails all the subjects; a measurement with
     * a `failure` fails its own. */
    bool (*observe)(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err);
    /* The same at several sites at once, which take turns in this order. `subjects` has `count` for
     * each site, site after site, and `out` has a list for each. May be NULL. */
    bool (*observe_in_turns)(struct site *const *sites, size_t site_count,
                             struct subject *const *subjects, size_t count, struct arena *arena,
                             struct measurements *out, struct error *err);
    /* The untimed pass: checks each subject's result, and adds its exact metrics, after a
     * METRIC_TIME entry with no samples that carries items, library and input, or its failure. May
     * be NULL; a kind that has it follows `sampling`. */
    bool (*inspect)(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err);
};

/* Ends with NULL. */
extern const struct suite_kind *const suite_kinds[];

/* Options that run a shell line at the site, as a measured process: in the checkout, pinned, with
 * the suite's limits, a random environment size and site.layout. A line with no shell syntax is run
 * without a shell. */
bool site_prepare(struct site *site, struct arena *arena, const char *line,
                  struct process_options *options, struct error *err);
/* Adds one NAME=VALUE to prepared options. */
bool site_set_variable(struct arena *arena, struct process_options *options, const char *assignment,
                       struct error *err);

/* As site_prepare, for runs that are not timed: one layout, no padding, and every CPU. */
bool site_prepare_steady(struct site *site, struct arena *arena, const char *line,
                         struct process_options *options, struct error *err);
/* Puts a program and its arguments, ending with NULL, in front of prepared options' command. */
bool site_wrap(struct arena *arena, struct process_options *options, const char *const *wrapper,
               struct error *err);
/* As its variant sets it, or else wick's own environment; NULL if neither does. */
const char *site_variable(const struct site *site, const char *name);

/* Whether the placement of all the checkout's code that the suite runs varies with the layout. */
bool site_has_layouts(const struct site *site);
/* For site_prepare, before it splits the line and after. NULL when memory runs out. */
const char *site_name_layout(const struct site *site, struct arena *arena, const char *line);
bool site_choose_layout(const struct site *site, struct arena *arena,
                        struct process_options *options, struct error *err);
