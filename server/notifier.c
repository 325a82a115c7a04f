#include "server/notifier.h"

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

struct notifier {
    struct notifier_settings settings;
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

static void warn(const struct notifier *notifier, const struct error *err) {
    if (!interrupt_signal())
        log_warning("cannot notify the webhooks of '%s': %s", notifier->settings.project,
                    err->message);
}

static bool enqueue_news(struct notifier *notifier, bool in_lull, struct error *err) {
    const struct notifier_settings *settings = &notifier->settings;
    struct snapshot *snapshot;
    bool is_stale;
    if (!feed_take(notifier->feed, FRESH_ALWAYS, &snapshot, &is_stale, err))
        return false;
    /* Amid an upload of old results, the end of a series is not yet its end. */
    bool is_whole = in_lull && snapshot->revision == notifier->revision;
    size_t count = is_whole ? snapshot->news.count : snapshot->news.young_count;
    struct event_origin origin = {settings->project, settings->link};
    bool ok = count == 0 || enqueue_changes(notifier->store, &settings->targets,
                                            snapshot->news.changes, count, origin, err);
    snapshot_drop(snapshot);
    return ok;
}

/* The last server may have left news that it never saw. */
static void open_project(struct notifier *notifier) {
    const struct notifier_settings *settings = &notifier->settings;
    struct feed *feed;
    struct error err;
    if (clock_seconds() < notifier->lull_at)
        return;
    if (settings->open(settings->service, settings->project, &notifier->project, &feed, &err))
        notifier->feed = feed;
    else
        warn(notifier, &err);
    notifier->lull_at = clock_seconds() + (notifier->feed ? LULL : LONGEST_HOLD);
}

static void look_for_news(struct notifier *notifier) {
    double now = clock_seconds();
    uint64_t revision = project_revision(notifier->project);
    if (revision != notifier->revision) {
        notifier->revision = revision;
        notifier->lull_at = now + LULL;
        notifier->hold_ends_at = fmin(notifier->hold_ends_at, now + LONGEST_HOLD);
    }
    bool in_lull = now >= notifier->lull_at;
    if (!in_lull && now < notifier->hold_ends_at)
        return;

    struct error err;
    notifier->hold_ends_at = INFINITY;
    if (!enqueue_news(notifier, in_lull, &err)) {
        warn(notifier, &err);
        notifier->lull_at = now + LONGEST_HOLD;
        return;
    }
    if (in_lull)
        notifier->lull_at = INFINITY;
    notifier->deliver_at = now;
}

static void deliver(struct notifier *notifier) {
    struct delivery_totals totals;
    struct error err;
    bool ok = deliver_outbox(notifier->store, &notifier->settings.targets, &totals, &err);
    if (!ok)
        warn(notifier, &err);
    /* The stranded messages are those of other projects. */
    bool is_done = ok && totals.waiting == totals.stranded;
    notifier->deliver_at = is_done ? INFINITY : clock_seconds() + notifier->retry_pause;
    notifier->retry_pause = is_done ? FIRST_RETRY : fmin(2 * notifier->retry_pause, LAST_RETRY);
}

static void *keep_telling(void *context) {
    struct notifier *notifier = context;
    struct error interrupted;
    while (!notifier->stopping && interrupt_sleep(TICK, &interrupted)) {
        if (notifier->feed)
            look_for_news(notifier);
        else
            open_project(notifier);
        if (clock_seconds() >= notifier->deliver_at)
            deliver(notifier);
    }
    return NULL;
}

bool notifier_start(const struct notifier_settings *settings, struct notifier **notifier,
                    struct error *err) {
    struct notifier *new = malloc(sizeof *new);
    if (!new)
        return fail_memory(err);
    *new = (struct notifier){.settings = *settings,
                             .hold_ends_at = INFINITY,
                             .deliver_at = 0, /* what the last server never sent */
                             .retry_pause = FIRST_RETRY};
    if (store_open(settings->service->db_path, &new->store, err)) {
        int problem = pthread_create(&new->thread, NULL, keep_telling, new);
        if (!problem) {
            *notifier = new;
            return true;
        }
        error_set(err, "cannot start a thread: %s", strerror(problem));
    }
    store_close(new->store);
    free(new);
    return false;
}

void notifier_stop(struct notifier *notifier) {
    if (!notifier)
        return;
    notifier->stopping = true;
    pthread_join(notifier->thread, NULL);
    store_close(notifier->store);
    free(notifier);
}
