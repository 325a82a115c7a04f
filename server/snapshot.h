/* A project's history, worked out once for all who read it. It never changes after it is built.
 *
 * It holds the timeline and an outline of each series. The points of the trends, which outnumber
 * those by far, stay in the store, from which a page reads only its own. */
#pragma once

#include "engine/history/history.h"
#include "engine/history/news.h"
#include "reports/dashboard/overview.h"
#include "server/projects.h"

#include <stdatomic.h>

struct snapshot_settings {
    struct hosted_project *project;
    const char *repository_url; /* may be NULL */
    struct policy policy;       /* for its aliases */
    double threshold;
    const char *filter; /* a pattern for names; may be NULL */
};

struct listed_change {
    size_t series; /* in history.keys */
    const struct change *change;
};

/* What the overview says of a comparison. */
struct kept_comparison {
    const char *id;
    const char *json;
};

struct snapshot {
    struct arena arena;
    atomic_size_t holders;
    uint64_t revision;   /* it has at least what the project had at this one */
    struct digest stamp; /* no other snapshot's */
    struct history history;
    struct series_outline *series; /* one for each of history.keys */
    struct listed_change *changes; /* of all series, newest first */
    size_t change_count;
    size_t result_count;
    struct news news;

    struct overview overview;
    struct kept_comparison *comparisons;
    size_t comparison_count;
};

/* The caller holds the result. `previous`, which saves some work, may be NULL. Fails soon after
 * `*stop` is set. */
bool snapshot_build(const struct snapshot_settings *settings, const struct snapshot *previous,
                    const atomic_bool *stop, struct snapshot **snapshot, struct error *err);
struct snapshot *snapshot_hold(struct snapshot *snapshot);
/* The last holder frees it. NULL is allowed. */
void snapshot_drop(struct snapshot *snapshot);

/* Whether a series has exactly this name, which may be NULL. */
bool snapshot_has_benchmark(const struct snapshot *snapshot, const char *name);
