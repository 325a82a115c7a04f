/* The data branch: every run as an immutable file on a branch of a git remote (docs/sync.md). The
 * user's working tree, index and branches are not touched, and no git identity is needed. */
#pragma once

#include "core/git/git.h"
#include "store/store.h"

#define DATA_BRANCH "wick-data"

struct sync_request {
    const char *remote; /* a name or a URL; NULL: "origin" */
    const char *branch; /* NULL: DATA_BRANCH */
    bool fetch_only;    /* for a job that may not push */
    /* Changes to git's environment, as in process_options; for credentials. May be NULL. */
    const char *const *environment;
};

struct sync_result {
    size_t received;
    size_t sent;
    struct strings skipped; /* "PATH: why", for each file that is damaged or too new to read */
};

/* Adds the branch's new runs to the store, then pushes the store's new runs, retrying when other
 * jobs push at the same time. Skipped files are logged as warnings, and are no failure. When only
 * the push fails, `result` still says what was received. */
bool data_branch_sync(struct arena *arena, struct repo *repo, struct store *store,
                      const struct sync_request *request, struct sync_result *result,
                      struct error *err);
