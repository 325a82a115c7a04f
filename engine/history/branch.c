#include "engine/history/history.h"

#include "core/base/text.h"

#include <string.h>

/* `*sha` is NULL when there is no such reference. */
static bool look_up(struct repo *repo, struct arena *arena, const char *prefix, const char *name,
                    const char **sha, struct error *err) {
    const char *reference = arena_format(arena, "%s%s", prefix, name);
    if (!reference)
        return fail_memory(err);
    struct commit commit = {0};
    bool ok =
        !repo_has_commit(repo, reference) || repo_commit(repo, arena, reference, &commit, err);
    *sha = commit.sha;
    return ok;
}

/* The local branch, unless it is absent or merely behind origin's. */
static bool find_tip(struct repo *repo, struct arena *arena, const char *name,
                     struct branch *branch, struct error *err) {
    const char *local = NULL;
    const char *remote = NULL;
    const char *shared = NULL;
    if (!look_up(repo, arena, "refs/heads/", name, &local, err) ||
        !look_up(repo, arena, "refs/remotes/origin/", name, &remote, err) ||
        (local && remote && !repo_merge_base(repo, arena, local, remote, &shared, err)))
        return false;
    *branch = (struct branch){name, !local || text_equal(local, shared) ? remote : local};
    return true;
}

/* `*name` is NULL unless the repository knows which branch origin's HEAD is. */
static bool origin_default(struct repo *repo, struct arena *arena, const char **name,
                           struct error *err) {
    static const char PREFIX[] = "refs/remotes/origin/";
    static const char *const ARGV[] = {"symbolic-ref", "-q", "refs/remotes/origin/HEAD", NULL};
    *name = NULL;
    if (!repo_has_commit(repo, ARGV[2]))
        return true;
    struct process_result result = {0};
    bool ok = repo_run_git(repo, &(struct process_options){.argv = ARGV}, &result, err);
    if (ok && text_starts_with(buffer_text(&result.output), PREFIX)) {
        *name = arena_text(arena, text_trim(result.output.data) + strlen(PREFIX));
        ok = *name || fail_memory(err);
    }
    process_result_release(&result);
    return ok;
}

static bool find_wanted(struct repo *repo, struct arena *arena, const char *wanted,
                        struct branch *branch, struct error *err) {
    *branch = (struct branch){wanted, NULL};
    if (!text_equal(wanted, "HEAD") && !find_tip(repo, arena, wanted, branch, err))
        return false;
    if (branch->tip)
        return true;
    struct commit commit;
    if (!repo_commit(repo, arena, wanted, &commit, err))
        return fail_within(err, "cannot follow the history's branch");
    branch->tip = commit.sha;
    return true;
}

bool branch_find(struct repo *repo, struct arena *arena, const char *wanted, struct branch *branch,
                 struct error *err) {
    if (wanted)
        return find_wanted(repo, arena, wanted, branch, err);
    const char *names[] = {NULL, "main", "master"};
    if (!origin_default(repo, arena, &names[0], err))
        return false;
    *branch = (struct branch){0};
    for (size_t i = 0; i < COUNT_OF(names) && !branch->tip; i++)
        if (names[i] && !find_tip(repo, arena, names[i], branch, err))
            return false;
    if (branch->tip)
        return true;
    branch->name = "HEAD";
    return look_up(repo, arena, "", "HEAD", &branch->tip, err);
}

static bool line_has(struct branch_lines *lines, struct branch_line *line, const char *sha) {
    struct error ignored;
    if (lines->is_known && line->shas.count == 0 && !text_equal(sha, line->tip)) {
        lines->is_known =
            repo_first_parents(lines->repo, lines->arena, NULL, line->tip, &line->shas, &ignored);
        strings_sort(&line->shas);
    }
    return lines->is_known &&
           (text_equal(sha, line->tip) || strings_contain_sorted(&line->shas, sha));
}

enum run_line branch_lines_find(struct branch_lines *lines, const char *sha) {
    if (!lines->is_open) {
        struct error ignored;
        struct branch branch = {0};
        const char *pushed = NULL;
        lines->is_open = true;
        lines->is_known =
            branch_find(lines->repo, lines->arena, lines->wanted, &branch, &ignored) &&
            !text_equal(branch.name, "HEAD") &&
            look_up(lines->repo, lines->arena, "refs/remotes/origin/", branch.name, &pushed,
                    &ignored);
        lines->pushed.tip = pushed ? pushed : branch.tip;
        lines->local.tip = branch.tip;
    }
    if (line_has(lines, &lines->pushed, sha))
        return LINE_MAIN;
    bool is_local = line_has(lines, &lines->local, sha);
    return lines->is_known && !is_local && !repo_is_shallow(lines->repo) ? LINE_SIDE : LINE_UNKNOWN;
}

enum run_line branch_line_of(struct repo *repo, const char *wanted, const char *sha) {
    struct arena arena = {0};
    enum run_line line = branch_lines_find(
        &(struct branch_lines){.repo = repo, .arena = &arena, .wanted = wanted}, sha);
    arena_release(&arena);
    return line;
}
