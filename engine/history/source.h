/* What an open history keeps of the store's catalogue, and the results that it reads with that. */
#pragma once

#include "core/stats/links.h"
#include "engine/history/history.h"
#include "store/series.h"

/* Which of the commits in the store belong to the trend, and in what order. */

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

/* One of the catalogue's runs. */
struct run_facts {
    const struct stored_run *stored;
    size_t node;
    size_t reference; /* a node, or NOWHERE */
    size_t testbed;   /* in history.testbeds */
    bool compared;    /* a side of a comparison */
    bool imported;
    size_t commit; /* in history.commits, or NOWHERE */
    size_t order;  /* in history_source.ordered */
};

/* One of the catalogue's benchmarks, under today's name. */
struct member {
    struct series_key key;
    const struct stored_benchmark *stored;
};

struct history_source {
    struct repo *repo; /* these three are the request's */
    struct policy policy;
    const char *filter;
    struct catalogue catalogue;
    struct timeline timeline;
    struct run_facts *runs;     /* one for each of the catalogue's */
    struct run_facts **ordered; /* by commit, then by age; those off the history come last */
    size_t *first_run;          /* in `ordered`: for each commit, and one for the end */
    const bool *is_hidden;      /* for each run: its results are not read; may be NULL */
    struct member *members;     /* those of one series are together */
    size_t *first_member;       /* for each series, and one for the end */
};

/* What one run measured of one series. */
struct result {
    const struct run_facts *run;
    const struct measurement *description;
    struct summary summary;
    double reference_ratio;
};

struct results {
    struct result *items; /* in the order of their runs */
    size_t count;
    /* For each node, where references link it, in the series' unit. NULL until they are linked. */
    struct linked_level *trend;
    const size_t *machines; /* as from results_find_machines; likewise */
};

/* For each testbed of the results, the one that stands for its machine. A testbed that leaves
 * something unsaid is the first that agrees with it and says more, so that a history goes on when
 * its files begin to name the processor. NULL when memory runs out. */
const size_t *results_find_machines(const struct history *history, const struct results *results,
                                    struct arena *arena);
/* Whether it is a size or a count that wick took itself. */
bool result_is_exact(const struct result *result);
/* Whether two of those can differ only through the code that was measured. */
bool counts_compare(const struct history *history, const struct result *one,
                    const struct result *other);

/* The results of history->keys[index] at those commits, without their candles; for NULL, in full
 * and at any commit, on the history or off. */
bool history_read_results(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, const struct commit_range *range, struct results *results,
                          struct error *err);
/* All of them, linked. */
bool history_link_results(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, struct results *results, struct error *err);

/* Where a point can be judged directly against an earlier one, that replaces what the search for
 * change points made of it. The new list of changes goes in the arena. */
bool series_apply_pairs(const struct history *history, struct store *store,
                        const struct results *results, struct arena *arena, struct series *series,
                        struct error *err);

/* For growth.c. A copy of a basis for a later history, where `nodes` gives each node's new index.
 * It borrows from the original. NULL when memory runs out. */
struct trend_basis *basis_move(const struct trend_basis *basis, const size_t *nodes,
                               const struct history *old, const struct history *new,
                               struct arena *arena);
/* Adds to the outline's basis the machines, inputs and references that are new in the range, and
 * gives the series the points and releases there. */
bool basis_extend(const struct series_outline *outline, const struct history *history,
                  struct store *store, struct arena *arena, struct commit_range range,
                  struct series *series, struct arena *outline_arena, struct error *err);
