/* `wick serve`, from its start to its end (docs/service.md). */
#pragma once

#include "server/projects.h"

struct serve_request {
    const char *db_path;
    const char *config_path; /* may be NULL */
    const char *address;     /* HOST:PORT */
    /* Called once requests are being answered. */
    bool (*announce)(const char *url, struct error *err);
};

/* Serves until a signal arrives, then finishes the requests under way, and succeeds. */
bool server_run(struct arena *arena, const struct serve_request *request, struct error *err);

/* A copy of a database and of the projects that it hosts, taken while a server may be running.
 * Makes the folder, which must be new or empty, either whole or not at all. Each file in it is one
 * moment of its original. `*copy` is the path to give to --db. */
bool backup_write(struct arena *arena, struct store *store, const char *folder, const char **copy,
                  struct strings *projects, struct error *err);

/* The threads that tell webhooks of new change points, one for each project that has any.
 *
 * What may be news follows from the stored results alone, and what was told is recorded together
 * with its message. So a server that is killed at any moment neither loses nor repeats one. */

struct notifier;

/* `*notifiers` is a list in the arena, which needs notifiers_join after a failure too. */
bool notifiers_start(struct arena *arena, struct service *service, struct notifier **notifiers,
                     struct error *err);
/* The threads end with an interruption. This waits for them. */
void notifiers_join(struct notifier *notifiers);
