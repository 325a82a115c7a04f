/* The operator's config: the file given to `wick serve --config` (docs/service.md). */
#pragma once

#include "core/base/setting.h"
#include "core/model/run.h"

struct server_limits {
    size_t body_bytes;
    unsigned connections;
    double idle_seconds;     /* without a byte, and for a request's headers as a whole */
    double transfer_seconds; /* for a whole body to arrive, or a whole response to leave */
};

struct server_config {
    const struct setting *top;      /* NULL without a file */
    const struct setting *projects; /* a map from names to their settings; may be NULL */
    struct server_limits limits;
};

/* A NULL path gives the defaults. */
bool server_config_read(struct arena *arena, const char *path, struct server_config *config,
                        struct error *err);

/* The project's map; NULL if it has none. */
const struct setting *server_config_project(const struct server_config *config, const char *name);
bool server_config_is_public(const struct server_config *config, const char *name);
