#include "engine/pipeline/set_aside.h"

#include "core/base/files.h"
#include "core/base/hash.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/fixed_strays.h"
#include "runner/survey/inventory.h"
#include "runner/survey/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

static struct path folder_of(const char *path) {
    return path_format("%s" WAITING_STRAYS, path);
}

static struct path keeping_place(const char *path) {
    return path_format("%s/" USERS_STRAY, folder_of(path).text);
}

static struct path versions_of(const char *path) {
    return path_format("%s/" STRAY_VERSIONS, folder_of(path).text);
}

bool may_be_set_aside(const char *path) {
    struct stat status;
    return name_matches("/tmp/* /var/tmp/* /dev/shm/* /var/cache/* */.cache/*", path) &&
           strlen(path_name(path)) + strlen(WAITING_STRAYS) <= NAME_MAX &&
           lstat(path, &status) == 0 && status.st_uid == geteuid() &&
           access(path_above(path).text, W_OK) == 0;
}

/* The folder is its own lock. One that has no name any more was another wick's until just now. */
static bool lock_folder(const char *path, int *lock, struct error *err) {
    struct path folder = folder_of(path);
    struct stat status;
    if (mkdir(folder.text, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(err, "cannot create '%s'", folder.text);
    *lock = open(folder.text, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (*lock < 0)
        return fail_errno(err, "cannot open '%s'", folder.text);
    if (flock(*lock, LOCK_EX | LOCK_NB) == 0 && fstat(*lock, &status) == 0 && status.st_nlink &&
        status.st_uid == geteuid())
        return true;
    close(*lock);
    return fail(err, "another wick has set '%s' aside: compare again once that has ended", path);
}

/* Versions. */

/* Their paths. */
static bool list_versions(struct arena *arena, const char *path, struct strings *versions,
                          struct error *err) {
    struct path folder = versions_of(path);
    struct strings names = {0};
    bool ok = !directory_exists(folder.text) || directory_list(arena, folder.text, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = strings_add(arena, versions, path_join(arena, folder.text, names.items[i]), err);
    return ok;
}

bool set_aside_list_versions(struct arena *arena, const struct set_aside *list, double since,
                             struct strings *names, struct error *err) {
    struct strings versions = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < list->count; i++)
        ok = list_versions(arena, list->items[i].path, &versions, err);
    for (size_t i = 0; ok && i < versions.count; i++)
        if (path_born_at(versions.items[i]) >= since)
            ok = strings_add(arena, names, path_name(versions.items[i]), err);
    strings_sort(names);
    return ok;
}

/* Adds the size of the rest to `*bytes`. */
static bool remove_usual(const struct strings *usual, const char *path, double *bytes,
                         struct error *err) {
    struct arena scratch = {0};
    struct strings versions = {0};
    bool ok = list_versions(&scratch, path, &versions, err);
    for (size_t i = 0; ok && i < versions.count; i++) {
        struct stat status;
        if (strings_contain_sorted(usual, path_name(versions.items[i])))
            ok = path_remove(versions.items[i], err);
        else if (stat(versions.items[i], &status) == 0)
            *bytes += (double)status.st_size;
    }
    arena_release(&scratch);
    return ok;
}

bool set_aside_weigh(const struct set_aside *list, double *bytes, struct error *err) {
    bool ok = true;
    *bytes = 0;
    for (size_t i = 0; ok && i < list->count; i++)
        ok = remove_usual(&list->usual, list->items[i].path, bytes, err);
    return ok;
}

static bool keep_unusual(const struct strings *usual, const char *path, struct error *err) {
    double bytes = 0;
    if (!remove_usual(usual, path, &bytes, err))
        return false;
    if (!bytes)
        return true;
    struct path kept = path_format("%s.wick-saved-%.8s", path, hash_random().hex);
    log_warning("while '%s' was set aside, runs or somebody else saved other contents there: they "
                "are kept in '%s'",
                path, kept.text);
    return path_move(versions_of(path).text, kept.text, err);
}

/* There and back. */

static bool discard_waiting(const char *path, struct error *err) {
    struct arena scratch = {0};
    struct strings names = {0};
    struct path folder = folder_of(path);
    bool ok = directory_list(&scratch, folder.text, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = name_matches(USERS_STRAY " " STRAY_VERSIONS, names.items[i]) ||
             stray_discard(path, path_format("%s/%s", folder.text, names.items[i]).text, err);
    arena_release(&scratch);
    return ok;
}

/* After a wick was killed, the user may have gone on with what was in the place of theirs. */
static bool take_over(const char *path, struct error *err) {
    struct path kept = path_format("%s.wick-%.0f", path, path_born_at(path));
    if (path_born_at(path))
        log_warning("an interrupted comparison had set '%s' aside: what has been there since is "
                    "now '%s'",
                    path, kept.text);
    return path_move(path, kept.text, err) && discard_waiting(path, err) &&
           keep_unusual(&(struct strings){0}, path, err);
}

static bool move_aside(struct arena *arena, struct set_aside *list, const char *path,
                       struct error *err) {
    for (size_t i = 0; i < list->count; i++)
        if (text_equal(list->items[i].path, path))
            return true;
    struct kept_stray *kept = ARENA_APPEND(arena, list->items, list->count);
    if (!kept)
        return fail_memory(err);
    kept->path = path;
    struct path place = keeping_place(path);
    if (lock_folder(path, &kept->lock, err)) {
        if (file_exists(place.text) ? take_over(path, err) : path_move(path, place.text, err))
            return true;
        close(kept->lock);
    }
    list->count--;
    return false;
}

bool set_aside_add(struct arena *arena, struct set_aside *list, const char *path, bool may_be_users,
                   struct error *err) {
    struct path versions = versions_of(path);
    return move_aside(arena, list, path, err) &&
           (!may_be_users || mkdir(versions.text, S_IRWXU) == 0 || errno == EEXIST ||
            fail_errno(err, "cannot create '%s'", versions.text));
}

bool set_aside_put_back(struct set_aside *list, struct error *err) {
    bool ok = true;
    while (list->count) {
        const struct kept_stray *kept = &list->items[--list->count];
        ok &= discard_waiting(kept->path, err) && stray_discard(kept->path, kept->path, err) &&
              path_move(keeping_place(kept->path).text, kept->path, err) &&
              keep_unusual(&list->usual, kept->path, err) &&
              path_remove(folder_of(kept->path).text, err);
        close(kept->lock);
    }
    return ok;
}
