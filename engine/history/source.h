/* What an open history keeps of the store's catalogue, and the results that it reads with that. */
#pragma once

#include "core/stats/links.h"
#include "engine/history/timeline.h"

/* One of the catalogue's runs. */
struct run_facts {
    const struct stored_run *stored;
    size_t node;
    size_t reference; /* a node, or NOWHERE */
    size_t testbed;   /* in history.testbeds */
    bool compared;    /* a side of a comparison */
    size_t commit;    /* in history.commits, or NOWHERE */
    size_t order;     /* in history_source.ordered */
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
};

/* The results of history->keys[index] at those commits; for NULL, at any, on the history or off. */
bool history_read_results(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, const struct commit_range *range, struct results *results,
                          struct error *err);
/* All of them, linked. */
bool history_link_results(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, struct results *results, struct error *err);
