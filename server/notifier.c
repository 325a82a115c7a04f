#include "server/server.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "engine/webhook/announce.h"
#include "engine/webhook/deliver.h"
#include "server/snapshot.h"

#include <math.h>
#include <pthread.h>
#include <string.h>

/* In seconds. News waits for a lull in the uploads, so that a sync makes one message. */
enum { LULL = 2, LONGEST_HOLD = 60, FIRST_RETRY = 2, LAST_RETRY = 300 };
static const double TICK = 0.1;

struct notifier {
    struct notifier *next;
    const struct project_config *config;
    struct projects *projects;
    struct store *store; /* the --db file, which has the outbox */
    pthread_t thread;

    struct hosted_project *project; /* NULL until it is open */
    uint64_t revision;
    /* When to do what, on the monotonic clock; INFINITY: never. */
    double lull_at;
    double hold_ends_at;
    double deliver_at;
    double retry_pause;
};

static void warn(const struct notifier *notifier, const struct error *err) {
    if (!interrupt_signal())
        log_warning("cannot notify the webhooks of '%s': %s", notifier->config->name, err->message);
}

static bool enqueue_news(struct notifier *notifier, bool in_lull, struct error *err) {
    const struct project_config *config = notifier->config;
    struct snapshot *snapshot;
    bool is_stale;
    if (!snapshot_take(notifier->project->snapshots, FRESH_ALWAYS, &snapshot, &is_stale, err))
        return false;
    /* Amid an upload of old results, the end of a series is not yet its end. */
    bool is_whole = in_lull && snapshot->revision == notifier->revision;
    size_t count = is_whole ? snapshot->news.count : snapshot->news.young_count;
    struct event_origin origin = {config->name, config->dashboard_url};
    bool ok = count == 0 || enqueue_changes(notifier->store, &config->targets,
                                            snapshot->news.changes, count, origin, err);
    snapshot_drop(snapshot);
    return ok;
}

/* On this thread, so that a damaged or locked project holds up nothing else. The last server may
 * have left news that it never saw. */
static void open_project(struct notifier *notifier) {
    struct error err;
    if (clock_seconds() < notifier->lull_at)
        return;
    if (!projects_find(notifier->projects, notifier->config->name, &notifier->project, &err))
        warn(notifier, &err);
    notifier->lull_at = clock_seconds() + (notifier->project ? LULL : LONGEST_HOLD);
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
    bool ok = deliver_outbox(notifier->store, &notifier->config->targets, &totals, &err);
    if (!ok)
        warn(notifier, &err);
    /* The stranded messages are those of other projects. */
    bool is_done = ok && totals.waiting == totals.stranded;
    notifier->deliver_at = is_done ? INFINITY : clock_seconds() + notifier->retry_pause;
    notifier->retry_pause = is_done ? FIRST_RETRY : fmin(2 * notifier->retry_pause, LAST_RETRY);
}

static void *keep_notifying(void *context) {
    struct notifier *notifier = context;
    struct error interrupted;
    while (interrupt_sleep(TICK, &interrupted)) {
        if (notifier->project)
            look_for_news(notifier);
        else
            open_project(notifier);
        if (clock_seconds() >= notifier->deliver_at)
            deliver(notifier);
    }
    return NULL;
}

static bool add_notifier(struct arena *arena, struct service *service,
                         const struct project_config *config, struct notifier **notifiers,
                         struct error *err) {
    struct notifier *notifier = ARENA_NEW(arena, struct notifier);
    if (!notifier)
        return fail_memory(err);
    *notifier = (struct notifier){.next = *notifiers,
                                  .config = config,
                                  .projects = service->projects,
                                  .hold_ends_at = INFINITY,
                                  .deliver_at = 0, /* what the last server never sent */
                                  .retry_pause = FIRST_RETRY};
    if (!store_open(service->db_path, &notifier->store, err))
        return false;
    int problem = pthread_create(&notifier->thread, NULL, keep_notifying, notifier);
    if (problem) {
        store_close(notifier->store);
        return fail(err, "cannot start a thread: %s", strerror(problem));
    }
    *notifiers = notifier;
    return true;
}

bool notifiers_start(struct arena *arena, struct service *service, struct notifier **notifiers,
                     struct error *err) {
    *notifiers = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < service->config->project_count; i++)
        if (targets_have_url(&service->config->projects[i].targets))
            ok = add_notifier(arena, service, &service->config->projects[i], notifiers, err);
    return ok;
}

void notifiers_join(struct notifier *notifiers) {
    for (struct notifier *notifier = notifiers; notifier; notifier = notifier->next) {
        pthread_join(notifier->thread, NULL);
        store_close(notifier->store);
    }
}
