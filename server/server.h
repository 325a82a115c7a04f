/* `wick serve`, from its start to its end (docs/service.md). */
#pragma once

#include "core/base/arena.h"

struct serve_request {
    const char *db_path;
    const char *config_path; /* may be NULL */
    const char *address;     /* HOST:PORT */
    /* Called once requests are being answered. */
    bool (*announce)(const char *url, struct error *err);
};

/* Serves until a signal arrives, then finishes the requests under way, and succeeds. */
bool server_run(struct arena *arena, const struct serve_request *request, struct error *err);
