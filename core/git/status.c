/* What differs between HEAD and the working tree. */
#include "core/git/internal.h"

#include <string.h>

/* libgit2 sees changes that are not there in a sparse checkout and behind LFS's filter. */
static bool library_can_tell(const struct repo *repo) {
    return repo->library && !repo->partial && !repo_setting_is_on(repo, "core.sparseCheckout") &&
           !repo_has_metadata(repo, "config.worktree") && !repo_has_metadata(repo, "lfs") &&
           !repo_has_metadata(repo, "modules");
}

/* A repository inside the working tree is listed as "folder/". */
static bool add_path(struct arena *arena, struct strings *paths, const char *path,
                     struct error *err) {
    return strings_add(arena, paths, without_closing_slash(arena, path), err);
}

static bool add_statuses(struct arena *arena, git_status_list *list, struct strings *paths,
                         struct error *err) {
    for (size_t i = 0; i < git_status_list_entrycount(list); i++) {
        const git_status_entry *entry = git_status_byindex(list, i);
        const git_diff_delta *delta =
            entry->index_to_workdir ? entry->index_to_workdir : entry->head_to_index;
        if (delta && !add_path(arena, paths, delta->new_file.path, err))
            return false;
    }
    return true;
}

static bool list_with_program(struct repo *repo, struct arena *arena, struct strings *paths,
                              struct error *err) {
    struct process_options options = {.argv = ARGUMENTS("-c", "core.fsmonitor=", "status",
                                                        "--porcelain", "-z", "--no-renames",
                                                        "--untracked-files=all")};
    char *output;
    size_t size;
    if (!repo_ask_git(repo, arena, &options, &output, &size, err))
        return false;
    for (const char *record = output; record < output + size; record += strlen(record) + 1)
        if (strlen(record) > strlen("XY ") && !add_path(arena, paths, record + strlen("XY "), err))
            return false;
    return true;
}

bool repo_changed_paths(struct repo *repo, struct arena *arena, struct strings *paths,
                        struct error *err) {
    *paths = (struct strings){0};
    if (repo->bare)
        return true;
    git_status_options options = {
        .version = GIT_STATUS_OPTIONS_VERSION,
        .flags = GIT_STATUS_OPT_INCLUDE_UNTRACKED | GIT_STATUS_OPT_RECURSE_UNTRACKED_DIRS,
    };
    git_status_list *list = NULL;
    /* libgit2 also refuses some formats of index. */
    if (!library_can_tell(repo) || git_status_list_new(&list, repo->library, &options) != 0)
        return list_with_program(repo, arena, paths, err);
    bool ok = add_statuses(arena, list, paths, err);
    git_status_list_free(list);
    return ok;
}

bool repo_is_dirty(struct repo *repo, bool *dirty, struct error *err) {
    struct arena arena = {0};
    struct strings paths;
    bool ok = repo_changed_paths(repo, &arena, &paths, err);
    *dirty = paths.count > 0;
    arena_release(&arena);
    return ok;
}
