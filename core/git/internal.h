/* What the files of this folder share. Each question has two answers: libgit2's, and the git
 * program's for repositories that libgit2 cannot open or would misread. */
#pragma once

#include "core/git/files.h"

#include <git2.h>

struct repo {
    struct arena arena;
    git_repository *library; /* NULL: only the git program can read it */
    const char *root;
    const char *project; /* these two are NULL for the one at the root */
    const char *project_name;
    const char *git_directory;
    const char *common_directory; /* what linked worktrees share */
    bool bare;
    bool vouched_for; /* another user's, but the workspace of this CI job */
    bool partial;     /* some objects are fetched on demand */
    const char *const *git_environment;
    struct repo *top;   /* the user's repository: this one, unless it is a submodule's */
    const char *clones; /* a temporary folder for the submodules that were fetched; may be NULL */

    struct arena tag_arena;
    bool tags_loaded;
    struct tag *tags; /* by SHA, then by version */
    size_t tag_count;
};

/* Whatever the user's settings, git is to write every file, and nothing else. */
#define PLAINLY                                                                                   \
    "-c", "core.sparseCheckout=false", "-c", "index.sparse=false", "-c", "core.splitIndex=false", \
        "-c", "core.fsmonitor=", "-c", "core.hooksPath=/dev/null", "-c", "core.autocrlf=false",   \
        "-c", "core.symlinks=true"

/* git_libgit2_init, without certificates. Each success needs a git_libgit2_shutdown. */
bool library_start(struct error *err);
/* Opens a git directory for its objects alone, whatever became of its working tree. */
bool repo_open_objects(const struct repo *parent, const char *git_directory, struct repo **repo,
                       struct error *err);
/* Whether the git directory, or the common one, has a file of this name. */
bool repo_has_metadata(const struct repo *repo, const char *name);
/* Whether libgit2 has the repository open and finds this setting true. */
bool repo_setting_is_on(const struct repo *repo, const char *name);

/* As repo_ask_git, for a question to which exit status 1 means "none", which gives NULL. The
 * closing newline is cut. */
bool repo_ask_git_maybe(struct repo *repo, struct arena *arena, const char *const *arguments,
                        char **output, struct error *err);

/* Appends the contents of the object that `name` (such as "SHA:path") leads to, through the git
 * program. `*id` is NULL when there is none of that type. */
bool repo_cat_file(struct repo *repo, struct arena *arena, const char *name, const char *type,
                   const char **id, struct buffer *out, struct error *err);
/* The SHA of a revision's commit. */
bool repo_resolve(struct repo *repo, struct arena *arena, const char *revision, const char **sha,
                  struct error *err);
/* Copies of the names of the commit's tags. */
bool repo_tags_at(struct repo *repo, struct arena *arena, const char *sha, struct strings *names,
                  struct error *err);

/* The id that git would give the file or link at `path`. */
bool disk_file_id(const char *path, enum file_kind kind, git_oid *id, struct error *err);
/* Writes the submodule's files, and its own submodules', into `directory`. */
bool submodule_checkout(struct repo *parent, const struct source_file *file, const char *directory,
                        struct error *err);

/* A copy; NULL when memory runs out. */
char *without_closing_slash(struct arena *arena, const char *path);

const char *library_message(void);
#define fail_library(err, ...) \
    (error_set(err, "%s", library_message()), fail_within(err, __VA_ARGS__))
