/* The latest snapshot of one project, and the thread that builds the next one after an upload. */
#pragma once

#include "server/snapshot.h"

struct feed;

/* Copies the settings. The caller stops and then closes it. */
bool feed_open(const struct snapshot_settings *settings, struct feed **feed, struct error *err);
/* Ends the thread, and fails those who wait for it. */
void feed_stop(struct feed *feed);
void feed_close(struct feed *feed);

/* Says that the project has changed, and returns at once. */
void feed_poke(struct feed *feed);

enum freshness {
    /* Waits for all that has been uploaded, unless the project is so large that this takes long. */
    FRESH_IF_QUICK,
    FRESH_ALWAYS,
};

/* The caller drops the snapshot. `*is_stale` tells that it lacks an upload. */
bool feed_take(struct feed *feed, enum freshness freshness, struct snapshot **snapshot,
               bool *is_stale, struct error *err);
/* Has all that has been uploaded, but perhaps of no other benchmark than that of this name or
 * pattern. In a large project that is much quicker than FRESH_ALWAYS. */
bool feed_take_benchmark(struct feed *feed, const char *benchmark, struct snapshot **snapshot,
                         struct error *err);
