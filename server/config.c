#include "server/config.h"

#include "core/base/files.h"
#include "core/base/http.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/history.h"

#include <string.h>

enum { LARGEST_CONFIG = 1 << 20 };
enum { DEFAULT_BODY_MIB = 16, MOST_BODY_MIB = 64, MOST_CONNECTIONS = 10000 };
enum { DEFAULT_PROJECT_MIB = 32768, DEFAULT_REQUESTS = 60000, MOST_COUNT = 1000000000 };
static const double LONGEST_WAIT_SECONDS = 24 * 3600;

static const char *const TOP_KEYS[] = {"url", "limits", "projects", NULL};
static const char *const LIMIT_KEYS[] = {
    "body_mib", "project_mib", "requests_per_minute", "connections", "idle", "transfer", NULL};
static const char *const HISTORY_KEYS[] = {"threshold", NULL};
static const char *const PROJECT_KEYS[] = {"public",  "repository", "webhooks", "history",
                                           "aliases", "gate",       NULL};

static bool read_wait(const struct setting *map, const char *key, double *seconds,
                      struct error *err) {
    return setting_duration(map, key, seconds, err) &&
           (*seconds <= LONGEST_WAIT_SECONDS ||
            fail_setting(err, setting_get(map, key), "'%s' must be at most 24h", key));
}

static bool read_limits(const struct setting *map, struct server_limits *limits,
                        struct error *err) {
    unsigned body_mib = DEFAULT_BODY_MIB, project_mib = DEFAULT_PROJECT_MIB;
    *limits = (struct server_limits){.requests_per_minute = DEFAULT_REQUESTS,
                                     .connections = 512,
                                     .idle_seconds = 20,
                                     .transfer_seconds = 120};
    bool ok = setting_check_map(map, LIMIT_KEYS, err) &&
              setting_count(map, "body_mib", 1, MOST_BODY_MIB, &body_mib, err) &&
              setting_count(map, "project_mib", 1, MOST_COUNT, &project_mib, err) &&
              setting_count(map, "requests_per_minute", 1, MOST_COUNT, &limits->requests_per_minute,
                            err) &&
              setting_count(map, "connections", 1, MOST_CONNECTIONS, &limits->connections, err) &&
              read_wait(map, "idle", &limits->idle_seconds, err) &&
              read_wait(map, "transfer", &limits->transfer_seconds, err);
    limits->body_bytes = (size_t)body_mib << 20;
    limits->project_bytes = (uint64_t)project_mib << 20;
    return ok;
}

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

static bool read_project(struct arena *arena, const struct setting *map, const char *server_url,
                         struct project_config *project, struct error *err) {
    struct history_settings history;
    if (!project_name_is_valid(map->key))
        return fail_setting(err, map, "'%s' cannot name a project: use " PROJECT_NAME_RULE,
                            map->key);
    if (!setting_check_map(map, PROJECT_KEYS, err) ||
        !setting_bool(map, "public", &project->is_public, err) ||
        !read_address(arena, map, "repository", &project->repository_url, err) ||
        !policy_read(arena, map, &project->policy, err) ||
        !setting_check_map(setting_get(map, "history"), HISTORY_KEYS, err) ||
        !history_settings_read(&(struct config){.top = map}, &history, err) ||
        !read_targets(arena, map, &project->targets, err))
        return false;
    project->name = map->key;
    project->threshold = history.threshold;
    if (!server_url)
        return true;
    project->dashboard_url = arena_format(arena, "%s/projects/%s/", server_url, map->key);
    return project->dashboard_url || fail_memory(err);
}

static bool read_projects(struct arena *arena, const struct setting *top,
                          struct server_config *config, struct error *err) {
    const struct setting *map = setting_get(top, "projects");
    const char *url;
    if (!setting_check_map(map, NULL, err) || !read_address(arena, top, "url", &url, err))
        return false;
    config->project_count = map ? map->child_count : 0;
    config->projects = arena_alloc(arena, config->project_count, sizeof *config->projects);
    if (!config->projects)
        return fail_memory(err);
    for (size_t i = 0; i < config->project_count; i++)
        if (!read_project(arena, &map->children[i], url, &config->projects[i], err))
            return false;
    return true;
}

bool server_config_read(struct arena *arena, const char *path, struct server_config *config,
                        struct error *err) {
    struct buffer text = {0};
    const struct setting *top = NULL;
    *config = (struct server_config){0};
    bool ok = !path || (file_read(path, LARGEST_CONFIG, &text, err) &&
                        yaml_read(arena, path, buffer_text(&text), text.size, &top, err));
    buffer_release(&text);
    return ok && setting_check_map(top, TOP_KEYS, err) &&
           read_limits(setting_get(top, "limits"), &config->limits, err) &&
           read_projects(arena, top, config, err);
}

const struct project_config *server_config_project(const struct server_config *config,
                                                   const char *name) {
    static const struct project_config unnamed;
    for (size_t i = 0; i < config->project_count; i++)
        if (text_equal(config->projects[i].name, name))
            return &config->projects[i];
    return &unnamed;
}
