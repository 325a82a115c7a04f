/* Which of a repository's projects is meant. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/git/internal.h"

#include <ctype.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 32, HASH_DIGITS = 6 };

/* A hash keeps apart the folders that the name cannot spell. No branch may end in ".lock". */
static const char *name_folder(struct arena *arena, const char *folder) {
    struct buffer name = {0};
    bool is_exact = strlen(folder) <= LONGEST_NAME && !text_ends_with(folder, "/lock");
    for (const char *at = folder; *at && name.size < LONGEST_NAME; at++) {
        bool is_plain = isalnum((unsigned char)*at) || strchr("-_/", *at);
        buffer_add_char(&name, (char)(!is_plain ? '_' : *at == '/' ? '.' : *at));
        is_exact &= is_plain;
    }
    if (!is_exact)
        buffer_format(&name, "-%.*s", HASH_DIGITS, hash_bytes(folder, strlen(folder)).hex);
    return buffer_finish(&name, arena);
}

bool repo_enter(struct repo *repo, const char *marker, struct error *err) {
    char folder[PATH_MAX];
    size_t root = strlen(repo->root);
    repo->project = repo->project_name = NULL;
    if (!realpath(".", folder))
        return fail_errno(err, "cannot find the current folder");
    if (repo->bare || !text_starts_with(folder, repo->root))
        return true;
    for (; folder[root] == '/'; *strrchr(folder, '/') = '\0') {
        const char *path = marker ? path_join(&repo->arena, folder, marker) : folder;
        if (!path)
            return fail_memory(err);
        if (!marker || file_exists(path)) {
            repo->project = arena_text(&repo->arena, folder);
            repo->project_name = name_folder(&repo->arena, folder + root + 1);
            return (repo->project && repo->project_name) || fail_memory(err);
        }
    }
    return true;
}

const char *repo_folder(const struct repo *repo) {
    return repo->project ? repo->project + strlen(repo->root) + 1 : "";
}

const char *repo_project(const struct repo *repo) {
    return repo->project ? repo->project : repo->root;
}

const char *repo_project_name(const struct repo *repo) {
    return repo->project_name ? repo->project_name : "";
}

const char *repo_from_root(const struct repo *repo, struct arena *arena, const char *path) {
    const char *folder = repo_folder(repo);
    size_t length = strlen(folder);
    while (length && (text_starts_with(path, "./") || text_starts_with(path, "../") ||
                      text_equal(path, ".."))) {
        if (path[1] == '.') {
            const char *slash = memrchr(folder, '/', length);
            length = slash ? (size_t)(slash - folder) : 0;
        }
        path += strspn(path, ".");
        path += strspn(path, "/");
    }
    return arena_format(arena, "%.*s%s%s", (int)length, folder, length ? "/" : "", path);
}
