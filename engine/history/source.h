/* What an open history keeps in order to load its series. */
#pragma once

#include "engine/history/timeline.h"

/* One of the catalogue's runs. */
struct run_facts {
    const struct stored_run *stored;
    size_t node;
    size_t reference; /* a node, or NOWHERE */
    size_t testbed;   /* in history.testbeds */
    bool compared;    /* a side of a comparison */
    size_t order;     /* by commit, then by age; runs that are off the history come last */
};

/* One of the catalogue's benchmarks, under today's name. */
struct member {
    struct series_key key;
    const struct stored_benchmark *stored;
};

struct source {
    struct store *store;
    struct catalogue catalogue;
    struct timeline timeline;
    struct run_facts *runs;
    struct member *members; /* those of one series are together */
    size_t *first_member;   /* for each series, and one for the end */
};

/* The two functions of struct history. */
bool source_load_series(const struct history *history, struct arena *arena, size_t index,
                        struct series *series, struct error *err);
bool source_load_measurement(const struct history *history, struct arena *arena,
                             const struct series_key *key, const struct raw_point *point,
                             struct measurement *measurement, struct error *err);
