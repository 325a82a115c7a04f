/* A project's history, worked out once for all who read it. It never changes after it is built.
 *
 * The timeline and the change points are in memory. The points of the trends, which outnumber them
 * by far, are in a file without a name, from which a page reads only its own. */
#pragma once

#include "core/model/policy.h"
#include "engine/dashboard/dashboard.h"
#include "engine/webhook/event.h"
#include "server/projects.h"

#include <stdatomic.h>

struct snapshot_settings {
    struct hosted_project *project;
    const char *repository_url; /* may be NULL */
    struct policy policy;       /* for its aliases */
    double threshold;
    const char *filter; /* a pattern for names; may be NULL */
    const char *folder; /* for the file */
};

struct kept_change {
    size_t series; /* in history.keys */
    bool is_drift;
    struct change change; /* with `from` and `to` in history.commits */
};

struct kept_series {
    size_t first_point; /* in the file */
    size_t point_count;
    struct kept_change *changes; /* the steps, then the drifts, each oldest first */
    size_t change_count;
};

struct kept_file {
    const char *path;
    const char *bytes;
    size_t size;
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
    /* It has no store: to load a series, give it one with history_with_store. */
    struct history history;
    struct kept_series *series;         /* one for each of history.keys */
    const struct kept_change **changes; /* of all series, newest first */
    size_t change_count;
    size_t result_count;
    int points; /* the file's descriptor */

    struct kept_file *files; /* those of the dashboard that sum up every series */
    size_t file_count;
    struct kept_comparison *comparisons;
    size_t comparison_count;

    /* The steps that may be news. The first `young_count` are at commits of the last days; the
     * others are at the end of their series, which an upload of old results may have yet to
     * continue. */
    struct announced_change *news;
    size_t news_count;
    size_t young_count;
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
/* Reads points [first, first + count) of a series. They have only what history_write_point needs,
 * and their commit. */
bool snapshot_read_points(const struct snapshot *snapshot, const struct kept_series *series,
                          size_t first, size_t count, struct point *points, struct error *err);
