#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "server/snapshot.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* A size and not a time, so that what a read sees does not depend on the machine. */
enum { MOST_QUICK_RESULTS = 100000 };
/* Seconds between the starts of two builds while nobody waits, in which uploads add up. */
enum { REST = 1, REST_AFTER_FAILURE = 10 };

struct snapshot_cache {
    struct hosted_project *project;
    pthread_mutex_t extra_build; /* each has a timeline of its own in memory, so one at a time */

    pthread_mutex_t lock; /* of all below */
    pthread_cond_t changed;
    pthread_t threads[2];
    size_t thread_count;
    bool stopping;
    struct snapshot *whole;   /* NULL at first; only keep_fresh replaces it */
    struct snapshot *current; /* the same, or a later one that stands in */
    bool poked;
    bool awaited; /* since the last build began */
    size_t failure_count;
    struct error failure; /* the last */
};

static bool is_large(const struct snapshot *whole) {
    return whole && whole->result_count > MOST_QUICK_RESULTS;
}

/* Readers never go back in time. Gives what the caller, who holds the lock, is to drop. */
static struct snapshot *offer(struct snapshot_cache *cache, struct snapshot *new) {
    struct snapshot *old = cache->current;
    if (old &&
        (new->revision < old->revision || (new->base &&new->revision <= cache->whole->revision)))
        return NULL;
    cache->current = snapshot_hold(new);
    return old;
}

/* Returns whether the whole snapshot is now up to date. */
static bool refresh(struct snapshot_cache *cache) {
    struct snapshot *old = cache->whole, *new, *replaced = NULL;
    struct error err;
    if (old && old->revision == project_revision(cache->project))
        return true;
    bool ok = snapshot_build(cache->project, NULL, &new, &err);
    if (!ok && !interrupt_signal())
        log_warning("cannot read the history of '%s': %s", cache->project->name, err.message);

    pthread_mutex_lock(&cache->lock);
    if (ok) {
        cache->whole = new;
        replaced = offer(cache, new);
    } else {
        cache->failure = err;
        cache->failure_count++;
        cache->poked = true;
    }
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->lock);
    snapshot_drop(replaced);
    if (ok)
        snapshot_drop(old);
    return ok;
}

/* Returns false when it is time to stop. */
static bool wait_for_work(struct snapshot_cache *cache, struct timespec until) {
    pthread_mutex_lock(&cache->lock);
    while (!cache->stopping && !cache->awaited &&
           pthread_cond_clockwait(&cache->changed, &cache->lock, CLOCK_MONOTONIC, &until) == 0)
        continue;
    while (!cache->stopping && !cache->awaited && !cache->poked)
        pthread_cond_wait(&cache->changed, &cache->lock);
    cache->poked = cache->awaited = false;
    bool goes_on = !cache->stopping;
    pthread_mutex_unlock(&cache->lock);
    return goes_on;
}

static void *keep_fresh(void *context) {
    struct snapshot_cache *cache = context;
    for (struct timespec rest_until = {0}; wait_for_work(cache, rest_until);) {
        clock_gettime(CLOCK_MONOTONIC, &rest_until);
        rest_until.tv_sec += refresh(cache) ? REST : REST_AFTER_FAILURE;
    }
    return NULL;
}

/* What a catching up started from and went for. */
struct attempt {
    uint64_t from;
    uint64_t to;
};

/* Holds the snapshot to start from, once there is something new to try. NULL: it is time to stop.
 */
static struct snapshot *wait_for_lag(struct snapshot_cache *cache, struct attempt *last) {
    struct snapshot *base = NULL;
    pthread_mutex_lock(&cache->lock);
    while (!cache->stopping && !base) {
        struct attempt next = {cache->whole ? cache->whole->revision : 0,
                               project_revision(cache->project)};
        if (is_large(cache->whole) && next.from < next.to &&
            (next.from != last->from || next.to != last->to)) {
            base = snapshot_hold(cache->whole);
            *last = next;
        } else {
            pthread_cond_wait(&cache->changed, &cache->lock);
        }
    }
    pthread_mutex_unlock(&cache->lock);
    return base;
}

/* A failure is left for keep_fresh to meet and report. */
static void *catch_up(void *context) {
    struct snapshot_cache *cache = context;
    struct attempt last = {0};
    for (struct snapshot *base, *new; (base = wait_for_lag(cache, &last)); snapshot_drop(base)) {
        struct error ignored;
        if (!snapshot_catch_up(cache->project, base, &new, &ignored) || !new)
            continue;
        pthread_mutex_lock(&cache->lock);
        struct snapshot *replaced = offer(cache, new);
        pthread_cond_broadcast(&cache->changed);
        pthread_mutex_unlock(&cache->lock);
        snapshot_drop(replaced);
        snapshot_drop(new);
    }
    return NULL;
}

struct snapshot_cache *snapshot_cache_new(struct hosted_project *project) {
    struct snapshot_cache *cache = malloc(sizeof *cache);
    if (cache)
        *cache = (struct snapshot_cache){.project = project,
                                         .extra_build = PTHREAD_MUTEX_INITIALIZER,
                                         .lock = PTHREAD_MUTEX_INITIALIZER,
                                         .changed = PTHREAD_COND_INITIALIZER};
    return cache;
}

static void raise_flag(struct snapshot_cache *cache, bool *flag) {
    pthread_mutex_lock(&cache->lock);
    *flag = true;
    pthread_cond_broadcast(&cache->changed);
    pthread_mutex_unlock(&cache->lock);
}

void snapshot_cache_poke(struct snapshot_cache *cache) {
    raise_flag(cache, &cache->poked);
}

void snapshot_cache_free(struct snapshot_cache *cache) {
    raise_flag(cache, &cache->stopping);
    for (size_t i = 0; i < cache->thread_count; i++)
        pthread_join(cache->threads[i], NULL);
    snapshot_drop(cache->whole);
    snapshot_drop(cache->current);
    pthread_cond_destroy(&cache->changed);
    pthread_mutex_destroy(&cache->lock);
    pthread_mutex_destroy(&cache->extra_build);
    free(cache);
}

/* NULL if none will do yet. The caller holds the lock, here and below. */
static struct snapshot *choose(const struct snapshot_cache *cache, uint64_t revision,
                               enum freshness freshness) {
    struct snapshot *snapshot = freshness == FRESH_ALWAYS ? cache->whole : cache->current;
    bool may_lag = freshness == FRESH_IF_QUICK && is_large(cache->whole);
    return snapshot && (snapshot->revision >= revision || may_lag) ? snapshot : NULL;
}

/* Until a snapshot will do, or a build has failed. */
static void await_build(struct snapshot_cache *cache, uint64_t revision, enum freshness freshness) {
    for (; cache->thread_count < COUNT_OF(cache->threads); cache->thread_count++) {
        int problem = pthread_create(&cache->threads[cache->thread_count], NULL,
                                     cache->thread_count == 0 ? catch_up : keep_fresh, cache);
        if (problem) {
            error_set(&cache->failure, "cannot start a thread: %s", strerror(problem));
            return;
        }
    }
    cache->awaited = true;
    pthread_cond_broadcast(&cache->changed);
    size_t failure_count = cache->failure_count;
    while (!choose(cache, revision, freshness) && cache->failure_count == failure_count)
        pthread_cond_wait(&cache->changed, &cache->lock);
}

static bool is_behind(const struct snapshot *snapshot, uint64_t revision) {
    return snapshot->base || snapshot->revision < revision;
}

static bool take_if_ready(struct snapshot_cache *cache, enum freshness freshness,
                          struct snapshot **snapshot, bool *is_stale) {
    uint64_t revision = project_revision(cache->project);
    pthread_mutex_lock(&cache->lock);
    struct snapshot *chosen = choose(cache, revision, freshness);
    if (chosen) {
        *snapshot = snapshot_hold(chosen);
        *is_stale = is_behind(chosen, revision);
    }
    pthread_mutex_unlock(&cache->lock);
    return chosen != NULL;
}

bool snapshot_take(struct snapshot_cache *cache, enum freshness freshness,
                   struct snapshot **snapshot, bool *is_stale, struct error *err) {
    uint64_t revision = project_revision(cache->project);
    pthread_mutex_lock(&cache->lock);
    if (!choose(cache, revision, freshness))
        await_build(cache, revision, freshness);
    struct snapshot *chosen = choose(cache, revision, freshness);
    /* After a failure, an old history is better than none. */
    if (!chosen && freshness == FRESH_IF_QUICK)
        chosen = cache->current;
    *is_stale = !chosen || is_behind(chosen, revision);
    if (chosen)
        *snapshot = snapshot_hold(chosen);
    else
        *err = cache->failure;
    pthread_mutex_unlock(&cache->lock);
    return chosen != NULL;
}

/* In a large project, a fresh snapshot of one benchmark is much quicker to build than the whole. A
 * pattern may match so many that it is better left to the thread. */
static bool replace_stale(struct snapshot_cache *cache, const char *benchmark,
                          struct snapshot **snapshot, bool *is_stale, struct error *err) {
    struct snapshot *old = *snapshot;
    bool ok;
    if (snapshot_has_benchmark(old, benchmark)) {
        pthread_mutex_lock(&cache->extra_build);
        ok = snapshot_build(cache->project, benchmark, snapshot, err);
        pthread_mutex_unlock(&cache->extra_build);
        *is_stale = false;
    } else {
        ok = snapshot_take(cache, FRESH_ALWAYS, snapshot, is_stale, err);
    }
    snapshot_drop(old);
    return ok;
}

bool snapshot_for_request(struct request *request, struct response *response, const char *benchmark,
                          struct snapshot **snapshot, bool *is_stale, struct error *err) {
    struct snapshot_cache *cache = request->project->snapshots;
    const char *fresh = request_query(request, "fresh");
    if (fresh && !text_equal(fresh, "true") && !text_equal(fresh, "false"))
        return refuse(response, 400, err, "'fresh' must be true or false");
    bool wants_fresh = text_equal(fresh, "true");
    /* To give up the turn is to queue again, with a snapshot that grows old meanwhile. */
    if (take_if_ready(cache, wants_fresh ? FRESH_ALWAYS : FRESH_IF_QUICK, snapshot, is_stale))
        return true;
    request_pause_turn(request);
    bool ok = snapshot_take(cache, FRESH_IF_QUICK, snapshot, is_stale, err);
    if (ok && *is_stale && wants_fresh)
        ok = replace_stale(cache, benchmark, snapshot, is_stale, err);
    request_resume_turn(request);
    return ok;
}
