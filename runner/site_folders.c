#include "runner/site_folders.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/survey/trace.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *const VARIABLES[] = {"TMPDIR",         "HOME",           "XDG_CACHE_HOME",
                                        "XDG_DATA_HOME",  "XDG_STATE_HOME", "XDG_CONFIG_HOME",
                                        "XDG_RUNTIME_DIR"};

/* Short, since the path of a socket in it may have only 107 bytes. */
static struct path root_of(const struct site *site) {
    const char *name = site->suite->name;
    return path_format("%s/%.8s", path_above(site->build->directory).text,
                       hash_bytes(name, strlen(name)).hex);
}

static bool holds_stray(const struct strays *strays, const char *folder) {
    for (size_t i = 0; i < strays->paths.count; i++)
        if (path_within(folder, strays->paths.items[i]))
            return true;
    return false;
}

static bool is_left_out(const struct strays *strays, const char *path) {
    double born = path_born_at(path);
    return strings_contain(&strays->paths, path) || !born || born >= strays->since;
}

/* Only the folders on the way to a stray are real. Another wick may be making the same ones. */
static bool mirror(struct arena *arena, const struct strays *strays, const char *folder,
                   const char *copy, struct error *err) {
    struct strings names = {0};
    if (mkdir(copy, S_IRWXU) != 0)
        return errno == EEXIST || fail_errno(err, "cannot create '%s'", copy);
    bool ok = directory_list(arena, folder, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *from = path_join(arena, folder, names.items[i]);
        const char *to = path_join(arena, copy, names.items[i]);
        if (!from || !to)
            return fail_memory(err);
        if (strings_contain(&strays->copies, from))
            ok = file_copy(from, to, S_IRWXU, err);
        else if (!is_left_out(strays, from))
            ok = holds_stray(strays, from)
                     ? mirror(arena, strays, from, to, err)
                     : symlink(from, to) == 0 || fail_errno(err, "cannot create '%s'", to);
    }
    return ok;
}

static bool add_mirrors(const struct site *site, struct arena *arena, struct strings *environment,
                        struct error *err) {
    const struct strays *strays = site->suite->strays;
    for (size_t i = 0; i < COUNT_OF(VARIABLES); i++) {
        const char *name = VARIABLES[i], *value = site_variable(site, name);
        if (text_equal(name, "TMPDIR") && !(value && *value))
            value = P_tmpdir;
        struct path folder, root = root_of(site), copy = path_format("%s/%zu", root.text, i);
        if (!value || !realpath(value, folder.text) || !holds_stray(strays, folder.text))
            continue;
        if (!directory_create(root.text, err) ||
            !mirror(arena, strays, folder.text, copy.text, err) ||
            !strings_add(arena, environment, arena_format(arena, "%s=%s", name, copy.text), err))
            return false;
    }
    return true;
}

/* Fixed strays. */

static bool share_mount(const char *one, const char *other) {
    struct statx of_one, of_other;
    return statx(AT_FDCWD, one, 0, STATX_MNT_ID, &of_one) == 0 &&
           statx(AT_FDCWD, other, 0, STATX_MNT_ID, &of_other) == 0 &&
           of_one.stx_mnt_id == of_other.stx_mnt_id &&
           of_one.stx_dev_major == of_other.stx_dev_major &&
           of_one.stx_dev_minor == of_other.stx_dev_minor;
}

/* As far up as can be, since a program may search the folder of its cache. */
static struct path folder_on_mount(const char *stray) {
    struct path folder = path_above(stray), above = path_above(folder.text);
    for (; share_mount(folder.text, above.text) && access(above.text, W_OK) == 0;
         above = path_above(above.text))
        folder = above;
    return path_format("%s/" OWN_STRAYS "%d", folder.text, (int)getpid());
}

static struct digest digest_of(struct path path) {
    return hash_bytes(path.text, strlen(path.text));
}

static struct path home_of(const struct site *site, const char *stray) {
    return share_mount(site->build->directory, path_above(stray).text)
               ? root_of(site)
               : path_format("%s/%.8s", folder_on_mount(stray).text, digest_of(root_of(site)).hex);
}

/* Anybody may be able to write where it lies. */
static bool create_private(const char *folder, struct error *err) {
    struct stat status;
    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(err, "cannot create '%s'", folder);
    return (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid()) ||
           fail(err, "'%s' is in the way", folder);
}

/* Appends the stray's two lines. */
static bool make_room(const struct site *site, const char *stray, struct buffer *list,
                      struct error *err) {
    struct path home = home_of(site, stray);
    struct path folder = path_format("%s/%.8s", home.text, digest_of(path_above(stray)).hex);
    struct path own = path_format("%s/%s", folder.text, path_name(stray));
    buffer_format(list, "%s\n%s\n", stray, folder.text);
    return create_private(path_above(home.text).text, err) && directory_create(folder.text, err) &&
           (!strings_contain(&site->suite->strays->copies, stray) || file_exists(own.text) ||
            file_copy(stray, own.text, S_IRWXU, err));
}

static bool add_diversions(const struct site *site, struct arena *arena,
                           struct strings *environment, struct error *err) {
    const struct strings *paths = &site->suite->strays->paths;
    struct buffer list = {0};
    bool ok = true;
    buffer_add_text(&list, "WICK_STRAYS=");
    for (size_t i = 0; ok && i < paths->count; i++)
        ok = make_room(site, paths->items[i], &list, err);
    const char *assignment = buffer_finish(&list, arena);
    return ok && strings_add(arena, environment, assignment, err) &&
           strings_add(arena, environment,
                       arena_format(arena, "LD_PRELOAD=%s", site_preloads(site).text), err);
}

struct path site_preloads(const struct site *site) {
    const char *users = site_variable(site, "LD_PRELOAD");
    const struct strays *strays = site->suite->strays;
    users = users ? users : "";
    return strays && strays->are_fixed
               ? path_format("%s/programs/libstrays %s", site->build->kit, users)
               : path_format("%s", users);
}

void strays_close(const struct strays *strays) {
    struct error err;
    for (size_t i = 0; strays && strays->are_fixed && i < strays->paths.count; i++)
        if (!path_remove(folder_on_mount(strays->paths.items[i]).text, &err))
            log_warning("%s", err.message);
}

/* Both kinds. */

bool site_add_own_folders(const struct site *site, struct arena *arena, struct strings *environment,
                          struct error *err) {
    const struct strays *strays = site->suite->strays;
    return !strays ||
           (strays->are_fixed ? add_diversions : add_mirrors)(site, arena, environment, err);
}

bool site_forget_strays(const struct site *site, struct error *err) {
    const struct strays *strays = site->suite->strays;
    for (size_t i = 0; strays->are_fixed && i < strays->paths.count; i++) {
        if (!path_remove(home_of(site, strays->paths.items[i]).text, err))
            return false;
        /* Unless another site has its own there. */
        (void)rmdir(folder_on_mount(strays->paths.items[i]).text);
    }
    return path_remove(root_of(site).text, err);
}
