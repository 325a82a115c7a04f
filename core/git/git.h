/* A git repository, read without touching its working tree, index or refs. */
#pragma once

#include "core/base/process.h"
#include "core/model/run.h"

struct repo;

/* Finds the repository that holds `directory`. The caller closes it; closing NULL is allowed. */
bool repo_open(const char *directory, struct repo **repo, struct error *err);
void repo_close(struct repo *repo);
/* The absolute path of the working tree, with no closing slash; of a bare repository, its own. */
const char *repo_root(const struct repo *repo);
bool repo_is_shallow(const struct repo *repo);
/* Call after the git program has fetched into the repository. */
bool repo_refresh(struct repo *repo, struct error *err);

/* A repository may hold several projects, each in a folder with a wick.yml. An open one is about
 * one of them: at first, that at its root.
 * Chooses the nearest folder, from the current one up, that has a file named `marker`, or else the
 * root. A NULL marker chooses the current folder. */
bool repo_enter(struct repo *repo, const char *marker, struct error *err);
/* The project's folder: from the root ("" for the root itself), and as an absolute path. */
const char *repo_folder(const struct repo *repo);
const char *repo_project(const struct repo *repo);
/* "libs.a" for libs/a, and "" for the root. It is safe in a branch, a status and a file's name. */
const char *repo_project_name(const struct repo *repo);
/* A path from the project's folder, which may start with "../", as one from the root. NULL when
 * memory runs out. */
const char *repo_from_root(const struct repo *repo, struct arena *arena, const char *path);

/* Any revision, peeled to a commit, with its true parents (also in a shallow clone) and tags. */
bool repo_commit(struct repo *repo, struct arena *arena, const char *revision,
                 struct commit *commit, struct error *err);
bool repo_has_commit(struct repo *repo, const char *revision);
/* Appends the file at `path` (from the root) in that commit to `out`. */
bool repo_read_file(struct repo *repo, const char *sha, const char *path, struct buffer *out,
                    bool *found, struct error *err);
/* Whether tracked files differ from HEAD, or there are untracked files that are not ignored. */
bool repo_is_dirty(struct repo *repo, bool *dirty, struct error *err);
/* Those files, from the root. A submodule with any change is one path. */
bool repo_changed_paths(struct repo *repo, struct arena *arena, struct strings *paths,
                        struct error *err);

/* SHAs along first parents, oldest first, up to `tip` and without what `exclude` (may be NULL)
 * reaches. A shallow clone gives what it has. */
bool repo_first_parents(struct repo *repo, struct arena *arena, const char *exclude,
                        const char *tip, struct strings *shas, struct error *err);
/* `*sha` is NULL when the two share no history that is present. */
bool repo_merge_base(struct repo *repo, struct arena *arena, const char *one, const char *other,
                     const char **sha, struct error *err);

struct tag {
    const char *name;
    const char *sha; /* of the commit */
};
/* Tags matching the pattern (NULL: all), lowest version first; v1.0-rc1 precedes v1.0. */
bool repo_tags(struct repo *repo, struct arena *arena, const char *pattern, struct tag **tags,
               size_t *count, struct error *err);
int version_compare(const char *left, const char *right);

/* Lends NAME=VALUE settings, such as credentials, to every run of the git program from now on,
 * also in submodules. Ends with NULL; may be NULL. */
void repo_set_git_environment(struct repo *repo, const char *const *environment);
/* An argv for git. */
#define ARGUMENTS(...) ((const char *const[]){__VA_ARGS__, NULL})
/* Runs the git program in the repository, for what libgit2 cannot do. `options->argv` leaves out
 * "git". It never prompts, and its messages are in English. Otherwise as process_run. */
bool repo_run_git(struct repo *repo, const struct process_options *options,
                  struct process_result *result, struct error *err);
/* Runs git, checks its exit, and gives its stdout, followed by a NUL. Both outputs may be NULL. */
bool repo_ask_git(struct repo *repo, struct arena *arena, const struct process_options *options,
                  char **output, size_t *size, struct error *err);

/* The variables, set in a git hook, that would point a child's git at the user's own index or
 * repository. Ends with NULL. */
extern const char *const git_location_variables[];
