#include "runner/site_folders.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/survey/trace.h"

#include <errno.h>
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

static struct path folder_beside(const char *stray) {
    return path_format("%s/" OWN_STRAYS "%d", path_above(stray).text, (int)getpid());
}

/* The site's folder in each of those. */
static struct path name_of(const struct site *site) {
    struct path root = root_of(site);
    return path_format("%.8s", hash_bytes(root.text, strlen(root.text)).hex);
}

/* Anybody may be able to write where it lies. */
static bool create_private(const char *folder, struct error *err) {
    struct stat status;
    if (mkdir(folder, S_IRWXU) != 0 && errno != EEXIST)
        return fail_errno(err, "cannot create '%s'", folder);
    return (lstat(folder, &status) == 0 && S_ISDIR(status.st_mode) && status.st_uid == geteuid()) ||
           fail(err, "'%s' is in the way", folder);
}

static bool make_room(const struct site *site, const char *stray, struct error *err) {
    struct path beside = folder_beside(stray);
    struct path folder = path_format("%s/%s", beside.text, name_of(site).text);
    struct path own = path_format("%s/%s", folder.text, path_name(stray));
    return create_private(beside.text, err) && directory_create(folder.text, err) &&
           (!strings_contain(&site->suite->strays->copies, stray) || file_exists(own.text) ||
            file_copy(stray, own.text, S_IRWXU, err));
}

static bool add_diversions(const struct site *site, struct arena *arena,
                           struct strings *environment, struct error *err) {
    const struct strings *paths = &site->suite->strays->paths;
    struct buffer list = {0};
    bool ok = true;
    buffer_format(&list, "WICK_STRAYS=" OWN_STRAYS "%d/%s\n", (int)getpid(), name_of(site).text);
    for (size_t i = 0; ok && i < paths->count; i++) {
        buffer_format(&list, "%s\n", paths->items[i]);
        ok = make_room(site, paths->items[i], err);
    }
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
        if (!path_remove(folder_beside(strays->paths.items[i]).text, &err))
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
        struct path beside = folder_beside(strays->paths.items[i]);
        if (!path_remove(path_format("%s/%s", beside.text, name_of(site).text).text, err))
            return false;
        (void)rmdir(beside.text); /* unless another site has its own there */
    }
    return path_remove(root_of(site).text, err);
}
