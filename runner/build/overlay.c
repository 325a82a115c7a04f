#include "runner/build/build.h"

#include "core/base/text.h"
#include "runner/build/kit.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum match { MATCH_NONE, MATCH_BELOW /* a folder that may hold a match */, MATCH_FULL };

/* Copies the first part of a path, and returns the rest. */
static const char *split_part(const char *path, char part[NAME_MAX + 1]) {
    size_t length = strcspn(path, "/");
    snprintf(part, NAME_MAX + 1, "%.*s", (int)length, path);
    return path + length + strspn(path + length, "/");
}

/* A pattern matches a path, or a folder above it. `**` stands for any number of folders. */
static enum match match_path(const char *pattern, const char *path) {
    char wanted[NAME_MAX + 1], name[NAME_MAX + 1];
    if (!*pattern)
        return MATCH_FULL;
    if (!*path)
        return MATCH_BELOW;
    const char *pattern_rest = split_part(pattern, wanted), *path_rest = split_part(path, name);
    if (text_equal(wanted, "."))
        return match_path(pattern_rest, path);
    if (text_equal(wanted, "**"))
        return match_path(pattern_rest, path) == MATCH_FULL ? MATCH_FULL
                                                            : match_path(pattern, path_rest);
    return text_matches(wanted, name) ? match_path(pattern_rest, path_rest) : MATCH_NONE;
}

static bool may_match(const char *name, const void *pattern) {
    return !text_equal(name, ".git") && !text_ends_with(name, "/.git") &&
           match_path(pattern, name) != MATCH_NONE;
}

static bool find_beside_config(struct arena *arena, const char *directory, const char *pattern,
                               struct source_files *found, struct error *err) {
    struct walk walk = {.root = directory, .wanted = may_match, .context = pattern};
    if (!walk_folder(arena, &walk, err))
        return false;
    for (size_t i = 0; i < walk.count; i++) {
        const struct found_file *file = &walk.files[i];
        if (match_path(pattern, file->name) != MATCH_FULL)
            continue;
        /* A link would lead nowhere from the checkout, so its file is taken. */
        char real[PATH_MAX];
        if (!realpath(file->path, real))
            return fail_errno(err, "cannot read the overlay file '%s'", file->path);
        if (!source_files_add_from_disk(arena, found, file->name, arena_text(arena, real), err))
            return false;
    }
    return true;
}

static bool find_in_list(struct arena *arena, const struct source_files *files, const char *pattern,
                         struct source_files *found, struct error *err) {
    for (size_t i = 0; i < files->count; i++)
        if (match_path(pattern, files->items[i].path) == MATCH_FULL &&
            !source_files_add(arena, found, files->items[i], err))
            return false;
    return true;
}

/* Whether a file of the overlay has this file's place, or that of a folder above it. */
static bool is_covered(const struct source_files *overlay, const char *path) {
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        if (source_files_find(overlay, path, (size_t)(slash - path)))
            return true;
    return source_files_find(overlay, path, strlen(path));
}

/* Whether the overlay needs a folder where this file is. A submodule is one. */
static bool is_in_the_way(const struct source_files *overlay, const struct source_file *file) {
    size_t length = strlen(file->path);
    for (size_t i = 0; file->kind != FILE_SUBMODULE && i < overlay->count; i++)
        if (strncmp(overlay->items[i].path, file->path, length) == 0 &&
            overlay->items[i].path[length] == '/')
            return true;
    return false;
}

/* Files that match `dropped` (may be NULL) go, even where the overlay has none in their place. */
static bool lay_over(struct arena *arena, const struct source_files *overlay, const char *dropped,
                     struct source_files *files, struct error *err) {
    struct source_files merged = {0};
    for (size_t i = 0; i < files->count; i++) {
        const struct source_file *file = &files->items[i];
        bool goes = (dropped && match_path(dropped, file->path) == MATCH_FULL) ||
                    is_covered(overlay, file->path) || is_in_the_way(overlay, file);
        if (!goes && !source_files_add(arena, &merged, *file, err))
            return false;
    }
    for (size_t i = 0; i < overlay->count; i++)
        if (!source_files_add(arena, &merged, overlay->items[i], err))
            return false;
    source_files_sort(&merged);
    *files = merged;
    return true;
}

static bool is_repository_root(const struct build_request *request, const char *directory) {
    char real[PATH_MAX];
    return realpath(directory, real) && text_equal(real, repo_root(request->repo));
}

static bool fail_unmatched(const struct build_request *request, const char *pattern,
                           struct error *err) {
    const char *directory = request->config->directory;
    return fail(
        err, "overlay '%s' matches no file in %s%s%s: give a path from the repository's root",
        pattern, directory ? directory : "", directory ? " or in " : "",
        request->overlay_from ? sha_shorten(request->overlay_from).text : "the working tree");
}

static bool apply_pattern(struct arena *arena, const struct build_request *request,
                          const struct source_files *newer, const char *pattern,
                          struct source_files *files, struct error *err) {
    const char *directory = request->config->directory;
    struct source_files from_newer = {0}, from_outside = {0};
    if (!find_in_list(arena, newer, pattern, &from_newer, err))
        return false;
    /* A config in the root has the working tree beside it, which must not stand in for a commit. */
    if (directory && !(from_newer.count && is_repository_root(request, directory)) &&
        !find_beside_config(arena, directory, pattern, &from_outside, err))
        return false;
    if (from_outside.count)
        return lay_over(arena, &from_outside, NULL, files, err);
    if (from_newer.count)
        return lay_over(arena, &from_newer, pattern, files, err);
    return fail_unmatched(request, pattern, err);
}

bool overlay_apply(struct arena *arena, const struct build_request *request,
                   struct source_files *files, struct error *err) {
    const struct strings *patterns = &request->config->overlay;
    struct source_files newer = *files;
    if (patterns->count && !text_equal(request->sha, request->overlay_from) &&
        !repo_list_files(request->repo, arena, request->overlay_from, &newer, err))
        return false;
    for (size_t i = 0; i < patterns->count; i++)
        if (!apply_pattern(arena, request, &newer, patterns->items[i], files, err))
            return false;
    return true;
}

bool overlay_list_replaced(struct arena *arena, const struct build_request *request,
                           struct strings *paths, struct error *err) {
    struct source_files own;
    if (!request->config->overlay.count)
        return true;
    if (!repo_list_files(request->repo, arena, request->sha, &own, err))
        return false;
    struct source_files built = own;
    if (!overlay_apply(arena, request, &built, err))
        return false;
    for (size_t i = 0; i < own.count; i++) {
        const char *path = own.items[i].path;
        const struct source_file *used = source_files_find(&built, path, strlen(path));
        if (used && !text_equal(used->id, own.items[i].id) && !strings_add(arena, paths, path, err))
            return false;
    }
    return true;
}

bool overlay_matches(const struct config *config, const char *path) {
    for (size_t i = 0; i < config->overlay.count; i++)
        if (match_path(config->overlay.items[i], path) == MATCH_FULL)
            return true;
    return false;
}
