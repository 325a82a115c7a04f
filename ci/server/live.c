#include "ci/server/live.h"

#include "ci/history/settings.h"
#include "ci/http.h"
#include "ci/server/herald.h"
#include "core/files.h"
#include "core/log.h"
#include "core/text.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

struct live_project {
    struct hosted_project *project;
    struct feed *feed;
    struct herald *herald; /* NULL without webhooks */
};

struct live {
    pthread_mutex_t lock;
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

static bool read_settings(struct service *service, struct hosted_project *project,
                          struct snapshot_settings *settings, struct error *err) {
    struct arena *arena = &service->live->arena;
    const struct setting *map = project->settings;
    struct history_settings history;
    *settings = (struct snapshot_settings){.project = project,
                                           .folder = path_parent(arena, service->db_path)};
    if (!settings->folder)
        return fail_memory(err);
    if (!read_address(arena, map, "repository", &settings->repository_url, err) ||
        !policy_read(arena, map, &settings->policy, err) ||
        !history_settings_read(&(struct config){.top = map}, &history, err))
        return false;
    settings->threshold = history.threshold;
    return true;
}

static bool read_targets(struct arena *arena, const struct hosted_project *project,
                         struct targets *targets, struct error *err) {
    const struct setting *section = setting_get(project->settings, "webhooks");
    *targets = (struct targets){0};
    if (!section)
        return true;
    if (!targets_read(arena, project->settings, targets, err))
        return false;
    /* WICK_WEBHOOK_URL, which comes last, hears only of a project that names it. */
    targets->count = section->child_count;
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        if (!(target->name = arena_format(arena, "%s/%s", project->name, target->name)))
            return fail_memory(err);
        target->is_served = true;
        if (!target->url)
            log_warning("webhook '%s' has no URL: set %s", target->name, target->url_variable);
    }
    return true;
}

/* The result is good until the lock, which the caller holds, is given up. */
static struct live_project *find_project(struct live *live, const struct hosted_project *project) {
    for (size_t i = 0; i < live->project_count; i++)
        if (live->projects[i].project == project)
            return &live->projects[i];
    return NULL;
}

static bool open_feed(struct service *service, struct hosted_project *project, struct feed **feed,
                      struct error *err) {
    struct live *live = service->live;
    struct snapshot_settings settings;
    if (!read_settings(service, project, &settings, err) || !feed_open(&settings, feed, err))
        return false;
    struct live_project *added = ARENA_APPEND(&live->arena, live->projects, live->project_count);
    if (!added) {
        feed_stop(*feed);
        feed_close(*feed);
        return fail_memory(err);
    }
    *added = (struct live_project){.project = project, .feed = *feed};
    return true;
}

static bool start_project(struct service *service, const char *name, const char *url,
                          struct error *err) {
    struct live *live = service->live;
    struct herald_settings herald = {.db_path = service->db_path};
    struct snapshot_settings checked;
    if (!projects_find(service->projects, name, &herald.project, err))
        return false;
    if (!herald.project)
        return fail(err, "there is no project '%s'", name);
    if (!read_settings(service, herald.project, &checked, err) ||
        !read_targets(&live->arena, herald.project, &herald.targets, err))
        return false;
    if (!targets_have_url(&herald.targets))
        return true;
    if (url && !(herald.link = arena_format(&live->arena, "%s/projects/%s/", url, name)))
        return fail_memory(err);
    return open_feed(service, herald.project, &herald.feed, err) &&
           herald_start(&herald, &find_project(live, herald.project)->herald, err);
}

bool live_start(struct service *service, struct error *err) {
    struct live *live = malloc(sizeof *live);
    service->live = live;
    if (!live)
        return fail_memory(err);
    *live = (struct live){.lock = PTHREAD_MUTEX_INITIALIZER};
    const struct setting *projects = service->config->projects;
    const char *url;
    bool ok = read_address(&live->arena, service->config->top, "url", &url, err);
    for (size_t i = 0; ok && projects && i < projects->child_count; i++)
        ok = start_project(service, projects->children[i].key, url, err);
    if (!ok)
        live_stop(service);
    return ok;
}

void live_results_added(struct service *service, struct hosted_project *project) {
    pthread_mutex_lock(&service->live->lock);
    const struct live_project *found = find_project(service->live, project);
    if (found)
        feed_poke(found->feed);
    pthread_mutex_unlock(&service->live->lock);
}

void live_stop(struct service *service) {
    struct live *live = service->live;
    if (!live)
        return;
    for (size_t i = 0; i < live->project_count; i++) {
        feed_stop(live->projects[i].feed);
        herald_stop(live->projects[i].herald);
        feed_close(live->projects[i].feed);
    }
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

    struct live *live = request->service->live;
    pthread_mutex_lock(&live->lock);
    const struct live_project *found = find_project(live, request->project);
    struct feed *feed = found ? found->feed : NULL;
    bool ok = feed || open_feed(request->service, request->project, &feed, err);
    pthread_mutex_unlock(&live->lock);
    if (!ok)
        return false;
    enum freshness freshness = text_equal(fresh, "true") ? FRESH_ALWAYS : FRESH_IF_QUICK;
    view->is_stale = false;
    return freshness == FRESH_ALWAYS && benchmark
               ? feed_take_benchmark(feed, benchmark, &view->snapshot, err)
               : feed_take(feed, freshness, &view->snapshot, &view->is_stale, err);
}
