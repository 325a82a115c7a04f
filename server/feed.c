#include "server/feed.h"

#include "core/base/log.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A size and not a time, so that what a read sees does not depend on the machine. */
enum { MOST_QUICK_RESULTS = 100000 };
/* Seconds between the starts of two builds while nobody waits, in which uploads add up. */
enum { REST = 1, REST_AFTER_FAILURE = 10 };

struct feed {
    struct snapshot_settings settings;
    pthread_t thread;
    atomic_bool stopping;
    pthread_mutex_t extra_build; /* each has a timeline of its own in memory, so one at a time */

    pthread_mutex_t lock; /* of all below */
    pthread_cond_t changed;
    struct snapshot *current; /* NULL at first; only the thread replaces it */
    bool poked;
    bool awaited; /* since the last build began */
    size_t failure_count;
    struct error failure; /* the last */
};

/* Returns whether the current snapshot is now up to date. */
static bool refresh(struct feed *feed) {
    struct snapshot *old = feed->current, *new;
    struct error err;
    if (old && old->revision == project_revision(feed->settings.project))
        return true;
    bool ok = snapshot_build(&feed->settings, old, &feed->stopping, &new, &err);
    if (!ok && !feed->stopping)
        log_warning("cannot read the history of '%s': %s", feed->settings.project->name,
                    err.message);

    pthread_mutex_lock(&feed->lock);
    if (ok) {
        feed->current = new;
    } else {
        feed->failure = err;
        feed->failure_count++;
        feed->poked = true;
    }
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
    if (ok)
        snapshot_drop(old);
    return ok;
}

/* Returns false when it is time to stop. */
static bool wait_for_work(struct feed *feed, struct timespec until) {
    pthread_mutex_lock(&feed->lock);
    while (!feed->stopping && !feed->awaited &&
           pthread_cond_clockwait(&feed->changed, &feed->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    while (!feed->stopping && !feed->awaited && !feed->poked)
        pthread_cond_wait(&feed->changed, &feed->lock);
    feed->poked = feed->awaited = false;
    pthread_mutex_unlock(&feed->lock);
    return !feed->stopping;
}

static void *keep_fresh(void *context) {
    struct feed *feed = context;
    for (struct timespec rest_until = {0}; wait_for_work(feed, rest_until);) {
        clock_gettime(CLOCK_MONOTONIC, &rest_until);
        rest_until.tv_sec += refresh(feed) ? REST : REST_AFTER_FAILURE;
    }
    return NULL;
}

bool feed_open(const struct snapshot_settings *settings, struct feed **feed, struct error *err) {
    struct feed *new = malloc(sizeof *new);
    if (!new)
        return fail_memory(err);
    *new = (struct feed){.settings = *settings,
                         .extra_build = PTHREAD_MUTEX_INITIALIZER,
                         .lock = PTHREAD_MUTEX_INITIALIZER,
                         .changed = PTHREAD_COND_INITIALIZER,
                         .poked = true};
    int problem = pthread_create(&new->thread, NULL, keep_fresh, new);
    if (problem) {
        free(new);
        return fail(err, "cannot start a thread: %s", strerror(problem));
    }
    *feed = new;
    return true;
}

static void raise_flag(struct feed *feed, bool *flag) {
    pthread_mutex_lock(&feed->lock);
    *flag = true;
    pthread_cond_broadcast(&feed->changed);
    pthread_mutex_unlock(&feed->lock);
}

void feed_poke(struct feed *feed) {
    raise_flag(feed, &feed->poked);
}

void feed_stop(struct feed *feed) {
    feed->stopping = true;
    feed_poke(feed);
    pthread_join(feed->thread, NULL);
}

void feed_close(struct feed *feed) {
    snapshot_drop(feed->current);
    pthread_cond_destroy(&feed->changed);
    pthread_mutex_destroy(&feed->lock);
    pthread_mutex_destroy(&feed->extra_build);
    free(feed);
}

static bool will_do(const struct snapshot *snapshot, uint64_t revision, enum freshness freshness) {
    return snapshot &&
           (snapshot->revision >= revision ||
            (freshness == FRESH_IF_QUICK && snapshot->result_count > MOST_QUICK_RESULTS));
}

bool feed_take(struct feed *feed, enum freshness freshness, struct snapshot **snapshot,
               bool *is_stale, struct error *err) {
    uint64_t revision = project_revision(feed->settings.project);
    pthread_mutex_lock(&feed->lock);
    size_t failure_count = feed->failure_count;
    if (!will_do(feed->current, revision, freshness)) {
        feed->awaited = true;
        pthread_cond_broadcast(&feed->changed);
    }
    while (!will_do(feed->current, revision, freshness) && !feed->stopping &&
           feed->failure_count == failure_count)
        pthread_cond_wait(&feed->changed, &feed->lock);

    /* After a failure, an old history is better than none. */
    *is_stale = !feed->current || feed->current->revision < revision;
    bool ok = feed->current && (!*is_stale || freshness == FRESH_IF_QUICK);
    if (ok)
        *snapshot = snapshot_hold(feed->current);
    else
        error_set(err, "%s", feed->stopping ? "the server is stopping" : feed->failure.message);
    pthread_mutex_unlock(&feed->lock);
    return ok;
}

bool feed_take_benchmark(struct feed *feed, const char *benchmark, struct snapshot **snapshot,
                         struct error *err) {
    bool is_stale;
    if (!feed_take(feed, FRESH_IF_QUICK, snapshot, &is_stale, err))
        return false;
    if (!is_stale)
        return true;

    struct snapshot *old = *snapshot;
    bool ok;
    /* A pattern may match so many that it is better left to the thread. */
    if (snapshot_has_benchmark(old, benchmark)) {
        struct snapshot_settings settings = feed->settings;
        settings.filter = benchmark;
        pthread_mutex_lock(&feed->extra_build);
        ok = snapshot_build(&settings, old, &feed->stopping, snapshot, err);
        pthread_mutex_unlock(&feed->extra_build);
    } else {
        ok = feed_take(feed, FRESH_ALWAYS, snapshot, &is_stale, err);
    }
    snapshot_drop(old);
    return ok;
}
