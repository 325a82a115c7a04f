#include "server/config.h"

#include "core/base/files.h"
#include "runner/config.h"

#include <string.h>

enum { LARGEST_CONFIG = 1 << 20 };
enum { DEFAULT_BODY_MIB = 16, MOST_BODY_MIB = 64, MOST_CONNECTIONS = 10000 };
static const double LONGEST_WAIT_SECONDS = 24 * 3600;

static const char *const TOP_KEYS[] = {"url", "limits", "projects", NULL};
static const char *const LIMIT_KEYS[] = {"body_mib", "connections", "idle", "transfer", NULL};
static const char *const PROJECT_KEYS[] = {"public",  "repository", "webhooks",
                                           "history", "aliases",    NULL};

static bool read_wait(const struct setting *map, const char *key, double *seconds,
                      struct error *err) {
    return setting_duration(map, key, seconds, err) &&
           (*seconds <= LONGEST_WAIT_SECONDS ||
            fail_setting(err, setting_get(map, key), "'%s' must be at most 24h", key));
}

static bool read_limits(const struct setting *map, struct server_limits *limits,
                        struct error *err) {
    unsigned body_mib = DEFAULT_BODY_MIB;
    *limits =
        (struct server_limits){.connections = 512, .idle_seconds = 20, .transfer_seconds = 120};
    bool ok = setting_check_map(map, LIMIT_KEYS, err) &&
              setting_count(map, "body_mib", 1, MOST_BODY_MIB, &body_mib, err) &&
              setting_count(map, "connections", 1, MOST_CONNECTIONS, &limits->connections, err) &&
              read_wait(map, "idle", &limits->idle_seconds, err) &&
              read_wait(map, "transfer", &limits->transfer_seconds, err);
    limits->body_bytes = (size_t)body_mib << 20;
    return ok;
}

static bool check_projects(const struct setting *projects, struct error *err) {
    if (!setting_check_map(projects, NULL, err))
        return false;
    for (size_t i = 0; projects && i < projects->child_count; i++) {
        const struct setting *project = &projects->children[i];
        bool is_public;
        if (!project_name_is_valid(project->key))
            return fail_setting(err, project, "'%s' cannot name a project: use " PROJECT_NAME_RULE,
                                project->key);
        if (!setting_check_map(project, PROJECT_KEYS, err) ||
            !setting_bool(project, "public", &is_public, err))
            return false;
    }
    return true;
}

bool server_config_read(struct arena *arena, const char *path, struct server_config *config,
                        struct error *err) {
    struct buffer text = {0};
    *config = (struct server_config){0};
    bool ok = !path || (file_read(path, LARGEST_CONFIG, &text, err) &&
                        yaml_read(arena, path, buffer_text(&text), text.size, &config->top, err));
    buffer_release(&text);
    config->projects = setting_get(config->top, "projects");
    return ok && setting_check_map(config->top, TOP_KEYS, err) &&
           read_limits(setting_get(config->top, "limits"), &config->limits, err) &&
           check_projects(config->projects, err);
}

const struct setting *server_config_project(const struct server_config *config, const char *name) {
    return setting_get(config->projects, name);
}

bool server_config_is_public(const struct server_config *config, const char *name) {
    bool is_public = false;
    struct error already_checked;
    return setting_bool(server_config_project(config, name), "public", &is_public,
                        &already_checked) &&
           is_public;
}
