/* A project's history, worked out once for all who read it. It never changes after it is built.
 *
 * It holds the timeline and an outline of each series. The points of the trends, which outnumber
 * those by far, stay in the store, from which a page reads only its own. */
#pragma once

#include "engine/history/history.h"
#include "engine/history/news.h"
#include "judge/trend/alerts.h"
#include "reports/dashboard/overview.h"
#include "server/exchange.h"

#include <stdatomic.h>

struct listed_change {
    size_t series; /* in history.keys */
    const struct change *change;
};

struct snapshot {
    struct arena arena;
    atomic_size_t holders;
    uint64_t revision;   /* it has at least what the project had at this one */
    struct digest stamp; /* no other snapshot's */
    /* Set if it only stands in: it has the new results, but took most of its change points and all
     * its verdicts on releases from this earlier one, which it holds. It has no news. */
    struct snapshot *base;
    struct history history;
    struct series_outline *series; /* one for each of history.keys */
    struct listed_change *changes; /* of all series, newest first */
    size_t change_count;
    size_t result_count;
    struct news news;
    struct alerts alerts;

    struct overview overview; /* without series, if the snapshot was built with a filter */
};

/* The caller holds the result. `filter`, a pattern for names, may be NULL. Fails soon after an
 * interruption. */
bool snapshot_build(struct hosted_project *project, const char *filter, struct snapshot **snapshot,
                    struct error *err);
/* Much quicker: one that stands in, made from what has been added since `base`, which is a whole
 * one.
 * `*snapshot` is NULL if the history has changed in other ways. */
bool snapshot_catch_up(struct hosted_project *project, struct snapshot *base,
                       struct snapshot **snapshot, struct error *err);
struct snapshot *snapshot_hold(struct snapshot *snapshot);
/* The last holder frees it. NULL is allowed. */
void snapshot_drop(struct snapshot *snapshot);

/* Whether a series has exactly this name, which may be NULL. */
bool snapshot_has_benchmark(const struct snapshot *snapshot, const char *name);

/* The latest snapshot of one project, and its two threads: one builds the next after an upload, and
 * in a large project the other catches up meanwhile. They start when a snapshot is first taken. */

/* NULL when memory runs out. */
struct snapshot_cache *snapshot_cache_new(struct hosted_project *project);
/* Call it when nobody else uses the cache. It waits for the threads. */
void snapshot_cache_free(struct snapshot_cache *cache);
/* Says that the project's revision has advanced, and returns at once. */
void snapshot_cache_poke(struct snapshot_cache *cache);

enum freshness {
    /* Waits for all that has been uploaded, unless the project is so large that this takes long. */
    FRESH_IF_QUICK,
    FRESH_RESULTS, /* waits for all that has been uploaded, but one that stands in will do */
    FRESH_ALWAYS,
};

/* The caller drops the snapshot. `*is_stale` tells that it lacks an upload, or stands in. */
bool snapshot_take(struct snapshot_cache *cache, enum freshness freshness,
                   struct snapshot **snapshot, bool *is_stale, struct error *err);
/* The same for a request's project, as fresh as its parameter `fresh` asks for. With a `benchmark`,
 * a name or a pattern that may be NULL, the snapshot may lack the others. */
bool snapshot_for_request(struct request *request, struct response *response, const char *benchmark,
                          struct snapshot **snapshot, bool *is_stale, struct error *err);
