#include "server/watch/watch.h"

#include "core/base/text.h"
#include "store/data_branch.h"

#include <stdlib.h>
#include <string.h>

#define PEELED "^{}"
#define FETCH \
    "fetch", "--quiet", "--no-tags", "--refmap=", "--no-recurse-submodules", "--no-write-fetch-head"

enum { LOOK_TIMEOUT = 120, FETCH_TIMEOUT = 3600 };

/* `output` may be NULL. */
static bool git(struct repo *repo, struct arena *arena, const char *const *argv, double timeout,
                char **output, struct error *err) {
    struct process_options options = {.argv = argv, .timeout = timeout};
    return repo_ask_git(repo, arena, &options, output, NULL, err);
}

/* The name is not quoted unless it is one, since a URL may hold a password. */
bool remote_check(struct repo *repo, struct arena *arena, const char *remote, struct error *err) {
    if (strchr(remote, ':'))
        return fail(err, "--remote takes a name, not a URL: add it with 'git remote add'");
    return git(repo, arena, ARGUMENTS("remote", "get-url", "--", remote), LOOK_TIMEOUT, NULL,
               err) ||
           fail(err,
                "there is no remote '%s': add it with 'git remote add', or name another with "
                "--remote",
                remote);
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct ref *)left)->name, ((const struct ref *)right)->name);
}

const struct ref *refs_find(const struct refs *refs, const char *name) {
    if (!name || refs->count == 0)
        return NULL;
    return bsearch(&(struct ref){.name = name}, refs->items, refs->count, sizeof *refs->items,
                   by_name);
}

/* "SHA<tab>NAME"; an annotated tag is followed by "SHA<tab>NAME^{}". */
static bool read_line(struct arena *arena, char *line, struct remote_view *view,
                      struct error *err) {
    struct refs *refs = &view->refs;
    const char *value = strsep(&line, "\t");
    if (text_equal(line, "HEAD") && text_starts_with(value, "ref: "))
        view->head = value + strlen("ref: ");
    if (!line || !sha_is_valid(value) || text_equal(line, BRANCH_PREFIX DATA_BRANCH) ||
        text_starts_with(line, BRANCH_PREFIX DATA_BRANCH "-") ||
        !(text_starts_with(line, BRANCH_PREFIX) || text_starts_with(line, TAG_PREFIX)))
        return true;
    if (text_ends_with(line, PEELED)) {
        if (refs->count > 0)
            refs->items[refs->count - 1].sha = value;
        return true;
    }
    struct ref *ref = ARENA_APPEND(arena, refs->items, refs->count);
    if (!ref)
        return fail_memory(err);
    *ref = (struct ref){line, value};
    return true;
}

static struct digest hash_view(const struct remote_view *view) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, view->head);
    for (size_t i = 0; i < view->refs.count; i++) {
        hash_add_text(&hash, view->refs.items[i].name);
        hash_add_text(&hash, view->refs.items[i].sha);
    }
    return hash_end(&hash);
}

bool remote_look(struct repo *repo, struct arena *arena, const char *remote,
                 struct remote_view *view, struct error *err) {
    char *lines;
    *view = (struct remote_view){0};
    bool ok =
        git(repo, arena,
            ARGUMENTS("ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*", "refs/tags/*"),
            LOOK_TIMEOUT, &lines, err);
    if (!ok)
        return fail_within(err, "cannot reach the remote '%s'", remote);
    for (char *line; (line = text_next_line(&lines));)
        if (!read_line(arena, line, view, err))
            return false;
    if (view->refs.count > 0)
        qsort(view->refs.items, view->refs.count, sizeof *view->refs.items, by_name);
    view->hash = hash_view(view);
    return true;
}

/* Tags are fetched apart, since pruning would take the user's own. */
bool remote_fetch(struct repo *repo, struct arena *arena, const char *remote, struct error *err) {
    static const char NO_DATA[] = "^" BRANCH_PREFIX DATA_BRANCH;
    static const char NO_PROJECTS_DATA[] = "^" BRANCH_PREFIX DATA_BRANCH "-*";
    const char *branches = arena_format(arena, "+refs/heads/*:refs/remotes/%s/*", remote);
    if (!branches)
        return fail_memory(err);
    bool has_branches = git(repo, arena,
                            ARGUMENTS(FETCH, "--prune", "--no-prune-tags", "--", remote, branches,
                                      NO_DATA, NO_PROJECTS_DATA),
                            FETCH_TIMEOUT, NULL, err);
    bool has_tags =
        git(repo, arena, ARGUMENTS(FETCH, "--no-prune", "--", remote, "+refs/tags/*:refs/tags/*"),
            FETCH_TIMEOUT, NULL, err);
    return repo_refresh(repo, err) &&
           ((has_branches && has_tags) || fail_within(err, "cannot fetch all of '%s'", remote));
}

bool remote_tidy(struct repo *repo, struct error *err) {
    struct arena arena = {0};
    struct process_options options = {
        .argv = ARGUMENTS("git", "-c", "gc.autoDetach=false", "gc", "--auto", "--quiet"),
        .directory = repo_root(repo),
        .environment = git_location_variables,
        .daemons = DAEMONS_STAY,
        .timeout = FETCH_TIMEOUT};
    bool ok = process_capture(&arena, &options, "git gc", NULL, err);
    arena_release(&arena);
    return ok;
}
