/* The data branch: every run and record as a file on a branch of a git remote (docs/sync.md). The
 * user's working tree, index and branches are not touched, and no git identity is needed. */
#pragma once

#include "core/git/git.h"
#include "store/store.h"

#define DATA_BRANCH "wick-data"

struct sync_request {
    const char *remote; /* a name or a URL; NULL: "origin" */
    const char *branch; /* NULL: DATA_BRANCH, and for a project in a subfolder, "-" and its name */
    bool fetch_only;    /* for a job that may not push */
    bool records_only;  /* no run travels, and a branch that is not there is not made */
    /* Changes to git's environment, as in process_options; for credentials. May be NULL. */
    const char *const *environment;
};

struct sync_result {
    size_t received;
    size_t sent;
    size_t records_received;
    size_t records_sent;
    struct strings skipped; /* "PATH: why", for each file that is damaged or too new to read */
    const char *branch;     /* its name, if the remote had it at the start */
};

/* Adds the branch's new runs to the store, then pushes the store's new runs, retrying when other
 * jobs push at the same time. Skipped files are logged as warnings, and are no failure. When only
 * the push fails, `result` still says what was received. */
bool data_branch_sync(struct arena *arena, struct repo *repo, struct store *store,
                      const struct sync_request *request, struct sync_result *result,
                      struct error *err);

/* A branch of a remote, as a set of files whose history is only added to. It goes through the git
 * program, which has the user's credentials and reads every kind of clone. The only local trace
 * is a ref under refs/wick/, which makes the next fetch incremental. */

struct remote_branch {
    struct repo *repo;
    const char *remote;
    const char *name;
    const char *const *environment; /* as in process_options */
    const char *tip;                /* as of the last fetch; NULL: there is no such branch */
};

struct branch_file {
    const char *path;
    const char *object;
    size_t size;
    const char *bytes; /* set by remote_branch_read; given to remote_branch_push */
};

/* Fails unless the branch's name is valid and the remote could be one. */
bool remote_branch_check(struct arena *arena, const struct remote_branch *branch,
                         struct error *err);
bool remote_branch_fetch(struct arena *arena, struct remote_branch *branch, struct error *err);
bool remote_branch_list(struct arena *arena, const struct remote_branch *branch,
                        struct branch_file **files, size_t *count, struct error *err);
bool remote_branch_read(struct arena *arena, const struct remote_branch *branch,
                        struct branch_file *files, size_t count, struct error *err);
/* Pushes one commit on top of the tip. It never forces, so it fails if the branch has moved. */
bool remote_branch_push(struct arena *arena, const struct remote_branch *branch,
                        const struct branch_file *files, size_t count, const char *message,
                        struct error *err);
