/* Which of the commits in the store belong to the trend, and in what order. */
#pragma once

#include "engine/history/history.h"
#include "store/series.h"

#define NOWHERE SIZE_MAX

/* A commit that some run was measured at, or against. */
struct node {
    struct commit commit; /* what its runs say of it; the date falls back to that of the first */
    int64_t first_run;    /* a stored_run's number; 0: it is only a reference */
    bool in_earnest;      /* some run of it is neither a comparison's nor a side branch's */
    const struct stored_run *seen_on_main; /* the earliest run that says so; may be NULL */
    size_t index;                          /* in history.commits, or NOWHERE */
};

struct timeline {
    struct arena *arena;
    struct node *nodes; /* by SHA */
    size_t node_count;
    struct node **slots; /* a hash table of the nodes, at most half full */
    size_t slot_count;
    struct history *history;
};

/* Fills in the history's branch, commits and releases. */
bool timeline_build(struct timeline *timeline, const struct history_request *request,
                    const struct catalogue *catalogue, struct error *err);
/* NULL when absent, or for a NULL sha. */
struct node *timeline_find(const struct timeline *timeline, const char *sha);
/* Appends a node that has no place yet to the history's commits, `distance` after the last. */
void timeline_place(struct timeline *timeline, struct node *node, enum commit_place place,
                    size_t distance);

/* What a repository would have told, from the runs alone. */
struct lineage_request {
    bool *eligible; /* for each node */
    enum commit_place place;
    const char *known_tip; /* a SHA that is sure to be on the line; may be NULL */
};

/* Places the eligible nodes by their recorded parents, without side branches, and where parents
 * do not connect them, by their dates. */
bool lineage_place(struct timeline *timeline, struct lineage_request request, struct error *err);
