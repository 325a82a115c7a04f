/* A commit, built and measured in the same rounds as its base and its reference, where it has them.
 * Every run and every comparison is one of these. */
#pragma once

#include "engine/pipeline/configs.h"
#include "runner/build/overlay.h"
#include "runner/measure/trial.h"

/* Files and folders that a run of a suite leaves behind, and that later runs use. */
struct leftovers {
    struct leftover {
        const char *suite;
        /* Outside the checkout it is a stray: see site_folders.h. */
        enum whereabouts { IN_CHECKOUT, IN_OWN_FOLDER, AT_FIXED_PATH } whereabouts;
        const char *path; /* from the folder of wick.yml; absolute for a stray */
        bool is_copied;
    } * items;
    size_t count;
    double since; /* as in struct strays */
};

struct experiment {
    struct job *job;
    struct arena *arena;
    struct side sides[ROLE_COUNT]; /* zeroed for one that takes no part */
    struct testbed testbed;
    struct trials trials;
    struct schedule
        schedule;          /* its creator sets the config, the policy and any wish for a verdict */
    const char *reference; /* the SHA of the side that the trend's ratios are to, or NULL */

    /* Of a comparison; see sides.h. */
    struct side **takes; /* further builds, from which the sides have benchmarks */
    size_t take_count;
    struct borrowed borrowed;   /* by the base's first take that could be built */
    bool head_is_altered;       /* it is not measured just as its own wick.yml says */
    bool is_gate;               /* what the rounds cannot show is looked into too */
    double built_at;            /* what is newer may be the work of a benchmark */
    struct leftovers leftovers; /* of the whole programs that the change touches */
    struct strings notes;
};

/* Builds a base or a reference as planned. If its own wick.yml cannot build the head's overlay, the
 * head's wick.yml gets a try, and `notes` says so. */
bool experiment_build(struct experiment *experiment, enum role role,
                      const struct build_request *older, const struct build_request *head,
                      struct strings *notes, struct error *err);

/* Asks for a point of the trend: whole candles, and ratios to the first of the references that can
 * be built. `base_sha` may be NULL. */
bool experiment_track(struct experiment *experiment, const struct tracking *tracking,
                      const struct build_request *head, const char *base_sha, struct error *err);

/* The filter for listing an older side: an alias can bring a benchmark in from any suite. */
const char *experiment_older_filter(const struct experiment *experiment, const char *filter);

/* Lists the reference's benchmarks, and matches those of all the sides. The testbed has been
 * probed, and the head and the base are listed. */
bool experiment_match(struct experiment *experiment, struct selection selection, struct error *err);

/* Runs the rounds, then counts the instructions that the config and the policy call for. */
bool experiment_measure(struct experiment *experiment, struct error *err);

/* For that: gives an `unfairness` to each trial that reads a file of its checkout which has been
 * rewritten meanwhile, or one that it has left elsewhere and that the sides cannot help sharing.
 * Lists the leftovers. */
bool experiment_find_rewrites(struct experiment *experiment, struct error *err);

/* For that too: the same for one that uses a committed output, while the change edits only the
 * sources of that. */
bool experiment_find_stale_output(struct experiment *experiment, struct error *err);

/* A time in seconds. Files that are changed after this returns are dated later, others earlier. */
double file_clock_mark(void);

/* Replaces the testbed, the reference and the measurements of the run with one side's. */
bool experiment_record(struct experiment *experiment, enum role role, struct run *run,
                       struct error *err);

/* Fills in the comparison's two runs and has them judged. Unless the request skips that, the worst
 * regressions are profiled, and get their causes. */
bool experiment_judge(struct experiment *experiment, const struct compare_request *request,
                      struct comparison *comparison, struct error *err);

void experiment_close(struct experiment *experiment);
