/* The operator's config: the file given to `wick serve --config` (docs/service.md). */
#pragma once

#include "core/model/policy.h"
#include "engine/webhook/target.h"

struct server_limits {
    size_t body_bytes;
    uint64_t project_bytes;
    unsigned requests_per_minute; /* of one token, or one address without */
    unsigned connections;
    double idle_seconds;     /* without a byte, and for a request's headers as a whole */
    double transfer_seconds; /* for a whole body to arrive, or a whole response to leave */
};

/* Zeroed for a project that the config does not name. */
struct project_config {
    const char *name;
    bool is_public;
    const char *repository_url; /* may be NULL */
    const char *dashboard_url;  /* likewise */
    struct policy policy;       /* its aliases, and the thresholds for releases */
    double threshold;           /* the smallest change point; 0: the default */
    struct targets targets;     /* with names that no other project has */
};

struct server_config {
    struct project_config *projects;
    size_t project_count;
    struct server_limits limits;
};

/* A NULL path gives the defaults. */
bool server_config_read(struct arena *arena, const char *path, struct server_config *config,
                        struct error *err);

/* Never NULL. */
const struct project_config *server_config_project(const struct server_config *config,
                                                   const char *name);
