/* Walking the graph of commits. */
#include "core/base/text.h"
#include "core/git/internal.h"

/* libgit2 1.5 fails at the edge of a shallow clone. */
static bool library_can_walk(const struct repo *repo) {
    return repo->library && !repo_is_shallow(repo);
}

static int start_walk(git_revwalk *walk, const char *exclude, const char *tip) {
    git_oid id;
    if (git_revwalk_sorting(walk, GIT_SORT_TOPOLOGICAL | GIT_SORT_REVERSE) != 0 ||
        git_revwalk_simplify_first_parent(walk) != 0 || git_oid_fromstr(&id, tip) != 0 ||
        git_revwalk_push(walk, &id) != 0)
        return GIT_ERROR;
    if (exclude && (git_oid_fromstr(&id, exclude) != 0 || git_revwalk_hide(walk, &id) != 0))
        return GIT_ERROR;
    return 0;
}

/* A walk reads each commit once, so caching them is waste; and git's own walks trust the hashes. */
static void read_with_care(int careful) {
    git_libgit2_opts(GIT_OPT_ENABLE_CACHING, careful);
    git_libgit2_opts(GIT_OPT_ENABLE_STRICT_HASH_VERIFICATION, careful);
}

static bool walk_with_library(struct repo *repo, struct arena *arena, const char *exclude,
                              const char *tip, struct strings *shas, struct error *err) {
    git_revwalk *walk = NULL;
    git_oid id;
    bool ok = true;
    read_with_care(false);
    int status = git_revwalk_new(&walk, repo->library);
    if (status == 0)
        status = start_walk(walk, exclude, tip);
    while (ok && status == 0 && (status = git_revwalk_next(&id, walk)) == 0)
        ok = strings_add(arena, shas, arena_text(arena, git_oid_tostr_s(&id)), err);
    if (ok && status != GIT_ITEROVER)
        ok = fail_library(err, "cannot read the history of %s", tip);
    git_revwalk_free(walk);
    read_with_care(true);
    return ok;
}

bool repo_first_parents(struct repo *repo, struct arena *arena, const char *exclude,
                        const char *tip, struct strings *shas, struct error *err) {
    *shas = (struct strings){0};
    if (!repo_resolve(repo, arena, tip, &tip, err) ||
        (exclude && !repo_resolve(repo, arena, exclude, &exclude, err)))
        return false;
    if (library_can_walk(repo))
        return walk_with_library(repo, arena, exclude, tip, shas, err);

    /* A NULL `exclude` ends the arguments early, which is what it should do. */
    struct process_options options = {
        .argv = ARGUMENTS("rev-list", "--first-parent", "--reverse", tip, "--not", exclude, "--")};
    char *output;
    if (!repo_ask_git(repo, arena, &options, &output, NULL, err))
        return false;
    for (const char *line; (line = text_next_line(&output));)
        if (!strings_add(arena, shas, line, err))
            return false;
    return true;
}

bool repo_merge_base(struct repo *repo, struct arena *arena, const char *one, const char *other,
                     const char **sha, struct error *err) {
    *sha = NULL;
    if (!repo_resolve(repo, arena, one, &one, err) ||
        !repo_resolve(repo, arena, other, &other, err))
        return false;
    if (!library_can_walk(repo)) {
        char *output;
        bool ok =
            repo_ask_git_maybe(repo, arena, ARGUMENTS("merge-base", one, other), &output, err);
        *sha = output;
        return ok;
    }

    git_oid one_id, other_id, base;
    int status = git_oid_fromstr(&one_id, one) == 0 && git_oid_fromstr(&other_id, other) == 0
                     ? git_merge_base(&base, repo->library, &one_id, &other_id)
                     : GIT_ERROR;
    if (status != 0)
        return status == GIT_ENOTFOUND ||
               fail_library(err, "cannot find the merge base of %s and %s", one, other);
    *sha = arena_text(arena, git_oid_tostr_s(&base));
    return *sha || fail_memory(err);
}
