#include "server/herald.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "engine/webhook/deliver.h"
#include "engine/webhook/enqueue.h"

#include <math.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* In seconds. News waits for a lull in the uploads, so that a sync makes one message. */
enum { LULL = 2, LONGEST_HOLD = 60, FIRST_RETRY = 2, LAST_RETRY = 300 };
static const double TICK = 0.1;

struct herald {
    struct herald_settings settings;
    struct store *store;
    pthread_t thread;
    atomic_bool stopping;

    struct hosted_project *project;
    struct feed *feed; /* NULL until the project is open */
    uint64_t revision;
    /* When to do what, on the monotonic clock; INFINITY: never. */
    double lull_at;
    double hold_ends_at;
    double deliver_at;
    double retry_pause;
};

static void warn(const struct herald *herald, const struct error *err) {
    if (!interrupt_signal())
        log_warning("cannot notify the webhooks of '%s': %s", herald->settings.project,
                    err->message);
}

static bool enqueue_news(struct herald *herald, bool in_lull, struct error *err) {
    const struct herald_settings *settings = &herald->settings;
    struct snapshot *snapshot;
    bool is_stale;
    if (!feed_take(herald->feed, FRESH_ALWAYS, &snapshot, &is_stale, err))
        return false;
    /* Amid an upload of old results, the end of a series is not yet its end. */
    bool is_whole = in_lull && snapshot->revision == herald->revision;
    size_t count = is_whole ? snapshot->news_count : snapshot->young_count;
    struct event_origin origin = {settings->project, settings->link};
    bool ok = count == 0 || enqueue_changes(herald->store, &settings->targets, snapshot->news,
                                            count, origin, err);
    snapshot_drop(snapshot);
    return ok;
}

/* The last server may have left news that it never saw. */
static void open_project(struct herald *herald) {
    const struct herald_settings *settings = &herald->settings;
    struct feed *feed;
    struct error err;
    if (clock_seconds() < herald->lull_at)
        return;
    if (settings->open(settings->service, settings->project, &herald->project, &feed, &err))
        herald->feed = feed;
    else
        warn(herald, &err);
    herald->lull_at = clock_seconds() + (herald->feed ? LULL : LONGEST_HOLD);
}

static void look_for_news(struct herald *herald) {
    double now = clock_seconds();
    uint64_t revision = project_revision(herald->project);
    if (revision != herald->revision) {
        herald->revision = revision;
        herald->lull_at = now + LULL;
        herald->hold_ends_at = fmin(herald->hold_ends_at, now + LONGEST_HOLD);
    }
    bool in_lull = now >= herald->lull_at;
    if (!in_lull && now < herald->hold_ends_at)
        return;

    struct error err;
    herald->hold_ends_at = INFINITY;
    if (!enqueue_news(herald, in_lull, &err)) {
        warn(herald, &err);
        herald->lull_at = now + LONGEST_HOLD;
        return;
    }
    if (in_lull)
        herald->lull_at = INFINITY;
    herald->deliver_at = now;
}

static void deliver(struct herald *herald) {
    struct delivery_totals totals;
    struct error err;
    bool ok = deliver_outbox(herald->store, &herald->settings.targets, &totals, &err);
    if (!ok)
        warn(herald, &err);
    /* The stranded messages are those of other projects. */
    bool is_done = ok && totals.waiting == totals.stranded;
    herald->deliver_at = is_done ? INFINITY : clock_seconds() + herald->retry_pause;
    herald->retry_pause = is_done ? FIRST_RETRY : fmin(2 * herald->retry_pause, LAST_RETRY);
}

static void *keep_telling(void *context) {
    struct herald *herald = context;
    struct error interrupted;
    while (!herald->stopping && interrupt_sleep(TICK, &interrupted)) {
        if (herald->feed)
            look_for_news(herald);
        else
            open_project(herald);
        if (clock_seconds() >= herald->deliver_at)
            deliver(herald);
    }
    return NULL;
}

bool herald_start(const struct herald_settings *settings, struct herald **herald,
                  struct error *err) {
    struct herald *new = malloc(sizeof *new);
    if (!new)
        return fail_memory(err);
    *new = (struct herald){.settings = *settings,
                           .hold_ends_at = INFINITY,
                           .deliver_at = 0, /* what the last server never sent */
                           .retry_pause = FIRST_RETRY};
    if (store_open(settings->service->db_path, &new->store, err)) {
        int problem = pthread_create(&new->thread, NULL, keep_telling, new);
        if (!problem) {
            *herald = new;
            return true;
        }
        error_set(err, "cannot start a thread: %s", strerror(problem));
    }
    store_close(new->store);
    free(new);
    return false;
}

void herald_stop(struct herald *herald) {
    if (!herald)
        return;
    herald->stopping = true;
    pthread_join(herald->thread, NULL);
    store_close(herald->store);
    free(herald);
}
