#include "runner/site_folders.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/fixed_strays.h"
#include "runner/survey/inventory.h"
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

bool site_add_own_folders(const struct site *site, struct arena *arena, struct strings *environment,
                          struct error *err) {
    const struct strays *strays = site->suite->strays;
    for (size_t i = 0; strays && !strays->are_fixed && i < COUNT_OF(VARIABLES); i++) {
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

bool site_forget_strays(const struct site *site, struct error *err) {
    const struct strays *strays = site->suite->strays;
    for (size_t i = 0; strays->are_fixed && i < strays->paths.count; i++)
        if (!stray_discard(strays->paths.items[i], strays->paths.items[i], err))
            return false;
    return path_remove(root_of(site).text, err);
}

bool site_arrange_strays(const struct site *site, struct error *err) {
    const struct strays *strays = site->suite->strays;
    if (!strays)
        return true;
    struct path build = path_above(site->build->directory);
    for (size_t i = 0; strays->are_fixed && i < strays->paths.count; i++)
        if (!stray_take_place(strays->paths.items[i], path_name(build.text), err))
            return false;
    /* Before a site's first run, another commit's build may have written there. */
    bool forgets = strays->are_forgotten || (strays->are_fixed && !site->state);
    return !forgets || site_forget_strays(site, err);
}
