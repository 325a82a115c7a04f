/* One pair of commits on its way to being judged. A comparison may take several: one with each
 * ancestor of a base that does not work, one under the base's way of building, one with the anchor.
 */
#pragma once

#include "engine/pipeline/sides.h"

/* What a comparison has shown that calls for further ones. */
struct leads {
    /* An edited file of `overlay` that may be under test; or NULL. Half of false_block_rate is then
     * left for a task that keeps_own_overlay. */
    const char *shared_code;
    bool may_resize_recipe;     /* as in struct edits */
    struct leftovers leftovers; /* as in struct experiment */
    struct unshared unshared;
    const char *mended; /* a filter for the benchmarks that fail on the base alone; or NULL */
};

struct compare_task {
    struct job *job;
    struct arena *arena;
    const struct compare_request *request;
    struct build_request head;
    const struct config *terms; /* whose `gate`, `overlay` and `measure` apply */
    struct policy policy;
    double false_block_rate;
    double budget;
    unsigned most_rounds;
    const char *filter;     /* in place of the job's; may be NULL */
    bool needs_base;        /* without one, do not measure the head alone */
    bool keeps_own_overlay; /* the base does, and so counts as having other data */
    bool is_cross_check;    /* which leads to no other */

    /* Set by task_run. */
    enum compare_obstacle obstacle;
    const char *base_fault; /* with OBSTACLE_BASE */
    struct run *head_run;   /* also where the comparison will not store it */
    struct leads leads;
};

/* Builds and measures the head and comparison->base, as `base` plans it, and fills in the rows, the
 * runs, the notes and the errors. It leaves the outcome open. */
bool task_run(struct compare_task *task, struct build_request base, struct comparison *comparison,
              struct error *err);

/* Further comparisons, after one that is done. */

/* The same head against that base, with nothing measured yet. */
struct comparison comparison_sequel(const struct comparison *comparison, struct commit base);
/* The same task, with what the comparison has left of its budget. It gets at least a quarter, and
 * room for a cycle of rounds of each benchmark. */
struct compare_task task_follow_up(const struct compare_task *task,
                                   const struct comparison *comparison);
/* Puts `other` in the comparison's place, with `note` and the first `kept` of its notes. */
bool comparison_supersede(struct arena *arena, struct comparison *comparison,
                          struct comparison other, size_t kept, const char *note,
                          struct error *err);
