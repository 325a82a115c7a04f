#include "engine/pipeline/set_aside.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/site_folders.h"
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

/* After a wick was killed, the user may have gone on with what was in the place of theirs. */
static bool keep_successor(const char *path, struct error *err) {
    struct path kept = path_format("%s.wick-%.0f", path, path_born_at(path));
    if (path_born_at(path))
        log_warning("an interrupted comparison had set '%s' aside: what has been there since is "
                    "now '%s'",
                    path, kept.text);
    return path_move(path, kept.text, err);
}

bool set_aside_add(struct arena *arena, struct set_aside *list, const char *path,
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
        if (file_exists(place.text) ? keep_successor(path, err) : path_move(path, place.text, err))
            return true;
        close(kept->lock);
    }
    list->count--;
    return false;
}

static bool discard_waiting(const char *path, struct error *err) {
    struct arena scratch = {0};
    struct strings names = {0};
    struct path folder = folder_of(path);
    bool ok = directory_list(&scratch, folder.text, &names, err);
    for (size_t i = 0; ok && i < names.count; i++)
        ok = text_equal(names.items[i], USERS_STRAY) ||
             stray_discard(path, path_format("%s/%s", folder.text, names.items[i]).text, err);
    arena_release(&scratch);
    return ok;
}

bool set_aside_put_back(struct set_aside *list, struct error *err) {
    bool ok = true;
    while (list->count) {
        const struct kept_stray *kept = &list->items[--list->count];
        ok &= discard_waiting(kept->path, err) && stray_discard(kept->path, kept->path, err) &&
              path_move(keeping_place(kept->path).text, kept->path, err) &&
              path_remove(folder_of(kept->path).text, err);
        close(kept->lock);
    }
    return ok;
}
