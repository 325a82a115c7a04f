#include "server/server.h"

#include "core/base/files.h"
#include "server/projects.h"
#include "store/registry.h"
#include "store/served.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool copy_project(struct arena *arena, const char *from_db, const char *to_db,
                         const char *name, struct error *err) {
    const char *from = project_file(arena, from_db, name);
    const char *to = project_file(arena, to_db, name);
    struct store *store = NULL;
    if (!from || !to)
        return fail_memory(err);
    /* A project gets its file when it is first used. One that is only out of reach is an error. */
    if (access(from, F_OK) != 0)
        return errno == ENOENT || fail_errno(err, "cannot read '%s'", from);
    bool ok = store_open(from, &store, err) && store_become_reader(store, err) &&
              store_copy(store, to, err);
    store_close(store);
    return ok;
}

/* Tokens and the record of webhooks come first, so that they never speak of more than the copy
 * holds. */
static bool copy_all(struct arena *arena, struct store *store, const char *to_db,
                     struct strings *projects, struct error *err) {
    bool ok = store_copy(store, to_db, err) && registry_list_projects(store, arena, projects, err);
    for (size_t i = 0; ok && i < projects->count; i++)
        ok = copy_project(arena, store_path(store), to_db, projects->items[i], err);
    return ok;
}

static bool check_unused(struct arena *arena, const char *folder, struct error *err) {
    struct strings names = {0};
    if (!file_exists(folder))
        return true;
    return directory_list(arena, folder, &names, err) &&
           (names.count == 0 ||
            fail(err, "'%s' is not empty: name a new folder for each backup", folder));
}

bool backup_write(struct arena *arena, struct store *store, const char *folder, const char **copy,
                  struct strings *projects, struct error *err) {
    size_t length = strlen(folder);
    while (length > 1 && folder[length - 1] == '/')
        length--;
    const char *name = basename(store_path(store));
    const char *whole = arena_slice(arena, folder, length);
    const char *parent = whole ? path_parent(arena, whole) : NULL;
    char *partial = parent ? arena_format(arena, "%s.partial-XXXXXX", whole) : NULL;
    *copy = partial ? path_join(arena, whole, name) : NULL;
    if (!*copy)
        return fail_memory(err);
    if (!check_unused(arena, whole, err) || !directory_create(parent, err))
        return false;
    if (!mkdtemp(partial))
        return fail_errno(err, "cannot create a folder in '%s'", parent);
    const char *to_db = path_join(arena, partial, name);
    bool ok = (to_db || fail_memory(err)) && copy_all(arena, store, to_db, projects, err) &&
              directory_sync(partial, err) &&
              (rename(partial, whole) == 0 || fail_errno(err, "cannot create '%s'", whole));
    struct error second;
    if (!ok)
        path_remove(partial, &second);
    return ok && directory_sync(parent, err);
}
