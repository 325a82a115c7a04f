/* A branch of a remote, as a set of files that is only ever added to. It goes through the git
 * program, which has the user's credentials and reads every kind of clone. The only local trace
 * is a ref under refs/wick/, which makes the next fetch incremental. */
#pragma once

#include "core/git/git.h"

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
