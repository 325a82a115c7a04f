/* Finding and opening a repository. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/git/internal.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#ifdef WICK_SANITIZE
/* libgit2 1.5 leaks PCRE's match data whenever it looks for a repository's extensions. */
const char *__lsan_default_suppressions(void);
const char *__lsan_default_suppressions(void) {
    return "leak:libpcre2-8\n";
}
#endif

const char *library_message(void) {
    const git_error *last = git_error_last();
    return last && last->message ? last->message : "libgit2 gave no reason";
}

char *without_closing_slash(struct arena *arena, const char *path) {
    size_t length = strlen(path);
    return arena_slice(arena, path, length > 1 && path[length - 1] == '/' ? length - 1 : length);
}

static bool holds(const char *directory, const char *name, struct stat *status) {
    char path[PATH_MAX];
    int length = snprintf(path, sizeof path, "%s/%s", directory, name);
    return length < (int)sizeof path && stat(path, status) == 0;
}

bool repo_has_metadata(const struct repo *repo, const char *name) {
    struct stat status;
    return holds(repo->git_directory, name, &status) ||
           holds(repo->common_directory, name, &status);
}

bool repo_setting_is_on(const struct repo *repo, const char *name) {
    git_config *config = NULL;
    int value = 0;
    bool on = repo->library && git_repository_config(&config, repo->library) == 0 &&
              git_config_get_bool(&value, config, name) == 0 && value;
    git_config_free(config);
    return on;
}

/* Only a partial clone has packs from a remote that promises the rest. */
static bool find_partial(struct repo *repo, struct error *err) {
    const char *packs = path_join(&repo->arena, repo->common_directory, "objects/pack");
    struct strings names = {0};
    if (!packs)
        return fail_memory(err);
    if (directory_exists(packs) && !directory_list(&repo->arena, packs, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        repo->partial |= text_ends_with(names.items[i], ".promisor");
    return true;
}

static bool describe_with_library(struct repo *repo, struct error *err) {
    const char *workdir = git_repository_workdir(repo->library);
    repo->bare = !workdir;
    repo->git_directory = without_closing_slash(&repo->arena, git_repository_path(repo->library));
    repo->common_directory =
        without_closing_slash(&repo->arena, git_repository_commondir(repo->library));
    repo->root = workdir ? without_closing_slash(&repo->arena, workdir) : repo->git_directory;
    return (repo->git_directory && repo->common_directory && repo->root) || fail_memory(err);
}

static bool describe_with_program(struct repo *repo, struct error *err) {
    struct process_options options = {.argv = ARGUMENTS("rev-parse", "--is-bare-repository",
                                                        "--absolute-git-dir", "--git-common-dir")};
    char *output;
    if (!repo_ask_git(repo, &repo->arena, &options, &output, NULL, err))
        return false;
    repo->bare |= text_equal(text_next_line(&output), "true");
    repo->git_directory = text_next_line(&output);
    const char *common = text_next_line(&output);
    if (!common)
        return fail(err, "git did not say where the repository '%s' is kept", repo->root);
    repo->common_directory = path_join(&repo->arena, repo->root, common);
    return repo->common_directory || fail_memory(err);
}

/* For a repository that has passed git's own check of its owner, or is vouched for. libgit2 1.5
 * knows fewer ways to pass than git does. */
static void open_trusted(struct repo *repo) {
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 0);
    unsigned flags = GIT_REPOSITORY_OPEN_NO_SEARCH | (repo->bare ? GIT_REPOSITORY_OPEN_BARE : 0);
    if (git_repository_open_ext(&repo->library, repo->root, flags, NULL) != 0)
        repo->library = NULL;
    git_libgit2_opts(GIT_OPT_SET_OWNER_VALIDATION, 1);
}

/* Shortens an absolute path to the nearest folder that looks like a repository. */
static bool climb_to_repository(char *path, bool *foreign) {
    struct stat status, folder;
    while (!holds(path, ".git", &status) &&
           !(holds(path, "HEAD", &status) && holds(path, "objects", &status))) {
        char *slash = strrchr(path, '/');
        if (!slash || slash == path)
            return false;
        *slash = '\0';
    }
    *foreign =
        status.st_uid != geteuid() || (holds(path, ".", &folder) && folder.st_uid != geteuid());
    return true;
}

/* A container job runs as another user than the one that made its checkout. */
static bool is_job_workspace(const char *root) {
    const char *variable = getenv("GITHUB_WORKSPACE");
    char workspace[PATH_MAX];
    if (!variable || !realpath(variable, workspace) || !text_starts_with(root, workspace))
        return false;
    char next = root[strlen(workspace)];
    return next == '\0' || next == '/';
}

static bool fail_foreign(const char *root, struct error *err) {
    struct buffer word = {0};
    text_add_shell_word(&word, root);
    error_set(err,
              "the repository '%s' belongs to another user: if you trust it, run: "
              "git config --global --add safe.directory %s",
              root, buffer_text(&word));
    buffer_release(&word);
    return false;
}

/* libgit2 says "not found" for several kinds of repository that are there. */
static bool open_refused(struct repo *repo, const char *directory, struct error *err) {
    char path[PATH_MAX];
    bool foreign = false;
    if (!realpath(directory, path))
        return fail_errno(err, "cannot open '%s'", directory);
    const char *start = arena_text(&repo->arena, path);
    bool found = climb_to_repository(path, &foreign);
    repo->root = arena_text(&repo->arena, path);
    if (!start || !repo->root)
        return fail_memory(err);
    if (!found)
        return fail(err,
                    "'%s' is not in a git repository: run wick in one, or name one with -C DIR",
                    start);

    repo->vouched_for = foreign && is_job_workspace(repo->root);
    if (repo->vouched_for)
        open_trusted(repo);
    if (repo->library)
        return describe_with_library(repo, err);
    if (!describe_with_program(repo, err))
        return foreign ? fail_foreign(repo->root, err)
                       : fail_within(err, "cannot open the repository '%s'", repo->root);
    open_trusted(repo);
    return true;
}

static bool create(struct repo **repo, struct error *err) {
    *repo = calloc(1, sizeof **repo);
    if (!*repo)
        return fail_memory(err);
    (*repo)->top = *repo;
    if (library_start(err))
        return true;
    free(*repo);
    *repo = NULL;
    return false;
}

static bool finish_opening(struct repo **repo, bool opened, struct error *err) {
    if (opened && find_partial(*repo, err))
        return true;
    repo_close(*repo);
    *repo = NULL;
    return false;
}

bool repo_open(const char *directory, struct repo **repo, struct error *err) {
    if (!create(repo, err))
        return false;
    if (git_repository_open_ext(&(*repo)->library, directory, 0, NULL) == 0)
        return finish_opening(repo, describe_with_library(*repo, err), err);
    (*repo)->library = NULL;
    return finish_opening(repo, open_refused(*repo, directory, err), err);
}

bool repo_open_objects(const struct repo *parent, const char *git_directory, struct repo **repo,
                       struct error *err) {
    if (!create(repo, err))
        return false;
    struct repo *opened = *repo;
    opened->bare = true;
    opened->top = parent->top;
    opened->vouched_for = parent->vouched_for;
    opened->git_environment = parent->git_environment;
    opened->root = arena_text(&opened->arena, git_directory);
    if (!opened->root)
        return finish_opening(repo, fail_memory(err), err);
    opened->git_directory = opened->common_directory = opened->root;
    open_trusted(opened);
    return finish_opening(repo, true, err);
}

void repo_close(struct repo *repo) {
    if (!repo)
        return;
    struct error ignored;
    if (repo->clones)
        path_remove(repo->clones, &ignored);
    git_repository_free(repo->library);
    git_libgit2_shutdown();
    arena_release(&repo->tag_arena);
    arena_release(&repo->arena);
    free(repo);
}

const char *repo_root(const struct repo *repo) {
    return repo->root;
}

bool repo_is_shallow(const struct repo *repo) {
    return repo_has_metadata(repo, "shallow");
}

bool repo_refresh(struct repo *repo, struct error *err) {
    repo->tags_loaded = false;
    /* Newer versions of libgit2 read the shallow boundary once, when they open a repository. */
    git_repository_free(repo->library);
    repo->library = NULL;
    open_trusted(repo);
    return find_partial(repo, err);
}
