#include "server/live.h"

#include "core/base/http.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/history.h"
#include "server/notifier.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct live_project {
    struct hosted_project *project;
    struct feed *feed;
};

struct live {
    struct notifier **notifiers;
    size_t notifier_count;

    pthread_mutex_t lock; /* of all below */
    bool stopping;
    struct arena arena;
    struct live_project *projects;
    size_t project_count;
};

/* Without a closing slash; NULL when the key is absent. */
static bool read_address(struct arena *arena, const struct setting *map, const char *key,
                         const char **address, struct error *err) {
    *address = NULL;
    if (!setting_text(map, key, address, err))
        return false;
    if (!*address)
        return true;
    if (!http_url_is_valid(*address))
        return fail_setting(err, setting_get(map, key), "'%s' must start with https:// or http://",
                            key);
    *address = arena_slice(arena, *address, strlen(*address) - text_ends_with(*address, "/"));
    return *address || fail_memory(err);
}

/* Leaves the settings' project to the caller. */
static bool read_settings(struct service *service, const struct setting *map,
                          struct snapshot_settings *settings, struct error *err) {
    static const char *const HISTORY_KEYS[] = {"threshold", NULL};
    struct arena *arena = &service->live->arena;
    struct history_settings history;
    *settings = (struct snapshot_settings){0};
    if (!read_address(arena, map, "repository", &settings->repository_url, err) ||
        !policy_read(arena, map, &settings->policy, err) ||
        !setting_check_map(setting_get(map, "history"), HISTORY_KEYS, err) ||
        !history_settings_read(&(struct config){.top = map}, &history, err))
        return false;
    settings->threshold = history.threshold;
    return true;
}

static bool read_targets(struct arena *arena, const struct setting *project,
                         struct targets *targets, struct error *err) {
    const struct setting *section = setting_get(project, "webhooks");
    *targets = (struct targets){0};
    if (!section)
        return true;
    if (!targets_read(arena, project, targets, err))
        return false;
    /* WICK_WEBHOOK_URL, which comes last, hears only of a project that names it. */
    targets->count = section->child_count;
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        if (!(target->name = arena_format(arena, "%s/%s", project->key, target->name)))
            return fail_memory(err);
        target->is_served = true;
        if (!target->url)
            log_warning("webhook '%s' has no URL: set %s", target->name, target->url_variable);
    }
    return true;
}

/* NULL if it has none yet. The caller holds the lock, as for the next. */
static struct feed *find_feed(const struct live *live, const struct hosted_project *project) {
    for (size_t i = 0; i < live->project_count; i++)
        if (live->projects[i].project == project)
            return live->projects[i].feed;
    return NULL;
}

static bool add_feed(struct service *service, struct hosted_project *project, struct feed **feed,
                     struct error *err) {
    struct live *live = service->live;
    struct snapshot_settings settings;
    if (live->stopping)
        return fail(err, "the server is stopping");
    if (!read_settings(service, project->settings, &settings, err))
        return false;
    settings.project = project;
    if (!feed_open(&settings, feed, err))
        return false;
    struct live_project *added = ARENA_APPEND(&live->arena, live->projects, live->project_count);
    if (!added) {
        feed_stop(*feed);
        feed_close(*feed);
        return fail_memory(err);
    }
    *added = (struct live_project){project, *feed};
    return true;
}

static bool feed_of(struct service *service, struct hosted_project *project, struct feed **feed,
                    struct error *err) {
    pthread_mutex_lock(&service->live->lock);
    *feed = find_feed(service->live, project);
    bool ok = *feed || add_feed(service, project, feed, err);
    pthread_mutex_unlock(&service->live->lock);
    return ok;
}

static bool open_by_name(struct service *service, const char *name, struct hosted_project **project,
                         struct feed **feed, struct error *err) {
    return projects_find(service->projects, name, project, err) &&
           (*project || fail(err, "there is no project '%s'", name)) &&
           feed_of(service, *project, feed, err);
}

static bool start_project(struct service *service, const struct setting *map, const char *url,
                          struct error *err) {
    struct live *live = service->live;
    struct notifier_settings settings = {
        .service = service, .project = map->key, .open = open_by_name};
    struct snapshot_settings checked;
    if (!read_settings(service, map, &checked, err) ||
        !read_targets(&live->arena, map, &settings.targets, err))
        return false;
    if (!targets_have_url(&settings.targets))
        return true;
    if (url && !(settings.link = arena_format(&live->arena, "%s/projects/%s/", url, map->key)))
        return fail_memory(err);
    struct notifier **notifier = ARENA_APPEND(&live->arena, live->notifiers, live->notifier_count);
    return notifier ? notifier_start(&settings, notifier, err) : fail_memory(err);
}

bool live_start(struct service *service, struct error *err) {
    struct live *live = malloc(sizeof *live);
    service->live = live;
    if (!live)
        return fail_memory(err);
    *live = (struct live){.lock = PTHREAD_MUTEX_INITIALIZER};
    const struct setting *projects = service->config->projects;
    const char *url;
    pthread_mutex_lock(&live->lock);
    bool ok = http_prepare_for_threads(err) &&
              read_address(&live->arena, service->config->top, "url", &url, err);
    for (size_t i = 0; ok && projects && i < projects->child_count; i++)
        ok = start_project(service, &projects->children[i], url, err);
    pthread_mutex_unlock(&live->lock);
    return ok;
}

void live_results_added(struct service *service, struct hosted_project *project) {
    pthread_mutex_lock(&service->live->lock);
    struct feed *feed = find_feed(service->live, project);
    if (feed)
        feed_poke(feed);
    pthread_mutex_unlock(&service->live->lock);
}

void live_stop(struct service *service) {
    struct live *live = service->live;
    if (!live)
        return;
    pthread_mutex_lock(&live->lock);
    live->stopping = true;
    pthread_mutex_unlock(&live->lock);
    for (size_t i = 0; i < live->project_count; i++)
        feed_stop(live->projects[i].feed);
    for (size_t i = 0; i < live->notifier_count; i++)
        notifier_stop(live->notifiers[i]);
    for (size_t i = 0; i < live->project_count; i++)
        feed_close(live->projects[i].feed);
    pthread_mutex_destroy(&live->lock);
    arena_release(&live->arena);
    free(live);
    service->live = NULL;
}

bool live_view(struct request *request, struct response *response, const char *benchmark,
               struct live_view *view, struct error *err) {
    const char *fresh = request_query(request, "fresh");
    if (fresh && !text_equal(fresh, "true") && !text_equal(fresh, "false"))
        return refuse(response, 400, err, "'fresh' must be true or false");

    struct feed *feed;
    if (!feed_of(request->service, request->project, &feed, err))
        return false;
    enum freshness freshness = text_equal(fresh, "true") ? FRESH_ALWAYS : FRESH_IF_QUICK;
    view->is_stale = false;
    request_pause_turn(request);
    bool ok = freshness == FRESH_ALWAYS && benchmark
                  ? feed_take_benchmark(feed, benchmark, &view->snapshot, err)
                  : feed_take(feed, freshness, &view->snapshot, &view->is_stale, err);
    request_resume_turn(request);
    return ok;
}
