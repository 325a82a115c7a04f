/* One benchmark on the two sides of a comparison. */
#pragma once

#include "runner/measure/placement.h"
#include "runner/measure/side.h"
#include "runner/measure/tail.h"

struct pair {
    const char *name;       /* the head's, where it has one */
    struct benchmark *base; /* NULL: added */
    struct benchmark *head; /* NULL: removed */
    bool is_open;           /* it needs more rounds */
    unsigned turns;         /* rounds started, also those that were not counted */
    double quickest_round;  /* in seconds, with all that prepares it */

    struct round_series *series; /* one for each sampled metric of both sides; the main one first */
    size_t series_count;
    struct placement placement; /* these two are about time */
    struct tail tail;

    bool was_counted; /* instruction counts were asked for */
    bool was_explained;
    const char *count_note;     /* why there are no counts, or no causes */
    const char *threshold_note; /* why the threshold of time was raised */
    struct cause *causes;
    size_t cause_count;
    const char *flame_graph;
};

struct pairs {
    struct pair *items;
    size_t count;
};

struct selection {
    const char *filter;   /* may be NULL */
    unsigned shard;       /* from 1 */
    unsigned shard_count; /* 0: no shards */
};

/* Matches the listed benchmarks by name, then by alias, in the order of their names. Benchmarks of
 * a suite that is broken on the other side are left out: they are neither added nor removed. */
bool pairs_match(struct arena *arena, struct side *base, struct side *head,
                 const struct policy *policy, struct selection selection, struct pairs *pairs,
                 struct error *err);

/* NULL when there is none of that name. */
struct pair *pairs_find(const struct pairs *pairs, const char *name);
/* The untimed pass, on both sides. */
bool pairs_inspect(struct arena *arena, struct pairs *pairs, struct error *err);

bool pair_has_failed(const struct pair *pair);
/* Whether both sides have it, neither has failed, and their data is the same. */
bool pair_is_comparable(const struct pair *pair);
/* NULL when the metric is not sampled on both sides. */
struct round_series *pair_series(const struct pair *pair, const char *metric);
/* What the verdict on one of its series rests on: itself, or for time the cycles of layouts. */
const struct round_series *pair_governing(const struct pair *pair,
                                          const struct round_series *series);
/* The best single figure for the change, whether or not the verdict is settled. */
double pair_typical_change(const struct pair *pair, const struct round_series *series);
