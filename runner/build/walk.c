#include "runner/build/kit.h"

#include "core/base/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool visit(struct arena *arena, struct walk *walk, const char *folder, struct error *err) {
    struct strings names = {0};
    if (!directory_list(arena, folder, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        struct found_file file = {.path = arena_format(arena, "%s/%s", folder, names.items[i])};
        if (!file.path)
            return fail_memory(err);
        file.name = file.path + strlen(walk->root) + 1;
        if (walk->wanted && !walk->wanted(file.name, walk->context))
            continue;
        if (lstat(file.path, &file.status) != 0) {
            if (errno == ENOENT) /* a running benchmark's temporary file */
                continue;
            return fail_errno(err, "cannot read '%s'", file.path);
        }
        struct found_file *added = ARENA_APPEND(arena, walk->files, walk->count);
        if (!added)
            return fail_memory(err);
        *added = file;
        if (S_ISDIR(file.status.st_mode) && !visit(arena, walk, file.path, err))
            return false;
    }
    return true;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct found_file *)left)->name,
                  ((const struct found_file *)right)->name);
}

bool walk_folder(struct arena *arena, struct walk *walk, struct error *err) {
    if (!visit(arena, walk, walk->root, err))
        return false;
    if (walk->files)
        qsort(walk->files, walk->count, sizeof *walk->files, by_name);
    return true;
}
