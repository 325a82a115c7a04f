#include "runner/build/cache.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/process.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* wick removes nothing outside this folder of its own. The digit is the version of its format. */
#define OWN_FOLDER "builds-1"

static const uint64_t default_limit = UINT64_C(4) << 30;

/* The path travels unquoted through shells, makefiles, -Wl, and LD_PRELOAD. */
static bool check_plain(const char *path, struct error *err) {
    for (const unsigned char *at = (const unsigned char *)path; *at; at++)
        if (!isalnum(*at) && *at < 0x80 && !strchr("/._-+@", *at))
            return fail(err, "'%s' has a '%c' in it, which $WICK_CFLAGS cannot carry", path, *at);
    return true;
}

static bool write_once(struct arena *arena, const char *folder, const char *name, const char *text,
                       struct error *err) {
    const char *path = path_join(arena, folder, name);
    if (!path)
        return fail_memory(err);
    return file_exists(path) || file_write(path, text, strlen(text), err);
}

static bool settle_in(struct arena *arena, const char *parent, const char **directory,
                      struct error *err) {
    const char *folder = parent ? path_join(arena, parent, OWN_FOLDER) : NULL;
    char real[PATH_MAX];
    struct statvfs volume;
    if (!folder)
        return fail_memory(err);
    if (!check_plain(parent, err) || !directory_create(folder, err))
        return false;
    if (!realpath(folder, real) || access(real, W_OK) != 0 || statvfs(real, &volume) != 0)
        return fail_errno(err, "cannot use '%s'", folder);
    if (volume.f_flag & ST_NOEXEC)
        return fail(err, "'%s' is mounted noexec", real);
    /* Keeps it out of commits and of backups. */
    return arena_keep_text(arena, real, directory, err) && check_plain(real, err) &&
           write_once(arena, real, ".gitignore", "*\n", err) &&
           write_once(arena, real, "CACHEDIR.TAG", "Signature: 8a477f597d28d172789f06886806bc55\n",
                      err);
}

/* Programs are run from the cache, so in a shared folder it must be ours alone. */
static bool settle_privately(struct arena *arena, const char *shared, const char **directory,
                             struct error *err) {
    const char *parent = arena_format(arena, "%s/wick-%u", shared, (unsigned)geteuid());
    struct stat status;
    if (!parent)
        return fail_memory(err);
    if (!check_plain(parent, err))
        return false;
    if ((mkdir(parent, 0700) != 0 && errno != EEXIST) || lstat(parent, &status) != 0)
        return fail_errno(err, "cannot create '%s'", parent);
    if (!S_ISDIR(status.st_mode) || status.st_uid != geteuid() || (status.st_mode & 0077))
        return fail(err, "'%s' is not a private folder of this user", parent);
    return settle_in(arena, parent, directory, err);
}

static bool find_directory(struct arena *arena, const char **directory, struct error *err) {
    static bool warned;
    const char *chosen = environment_get("WICK_CACHE"), *xdg = environment_get("XDG_CACHE_HOME");
    const char *home = environment_get("HOME"), *temporary = environment_get("TMPDIR");
    if (chosen && settle_in(arena, chosen, directory, err))
        return true;
    if (chosen && !warned)
        log_warning("ignoring WICK_CACHE: %s", err->message);
    warned = true;

    if (xdg && *xdg == '/') {
        if (settle_in(arena, path_join(arena, xdg, "wick"), directory, err))
            return true;
    } else if (home && settle_in(arena, path_join(arena, home, ".cache/wick"), directory, err)) {
        return true;
    }
    return (temporary && settle_privately(arena, temporary, directory, err)) ||
           settle_privately(arena, "/tmp", directory, err) ||
           fail_within(err, "no place for the build cache: set WICK_CACHE to a writable folder");
}

static bool read_limit(uint64_t *limit, struct error *err) {
    static const char prefixes[] = "KMGT";
    const char *text = environment_get("WICK_CACHE_SIZE");
    *limit = default_limit;
    if (!text)
        return true;
    char *unit;
    double bytes = strtod(text, &unit);
    bool has_number = unit != text;
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        bytes *= pow(1024, (double)(prefix - prefixes + 1));
        unit += 1 + (unit[1] == 'i');
    }
    if (!has_number || !(bytes >= 0 && bytes < 1e18) || (*unit && strcasecmp(unit, "B") != 0))
        return fail(err, "WICK_CACHE_SIZE is '%s': give a size such as 500M or 4G", text);
    *limit = (uint64_t)bytes;
    return true;
}

bool cache_home_find(struct arena *arena, struct cache_home *home, struct error *err) {
    return read_limit(&home->limit, err) && find_directory(arena, &home->directory, err);
}
