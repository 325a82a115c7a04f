/* `files:` suites run nothing. Each path or pattern is a benchmark, whose one metric is the size of
 * what it matches in the built checkout. */
#include "runner/suite.h"

#include "core/base/text.h"
#include "runner/survey/inventory.h"

#include <fcntl.h>
#include <glob.h>
#include <string.h>
#include <sys/stat.h>

#define KEY "files"

static bool check(const struct suite *suite, struct error *err) {
    struct arena scratch = {0};
    struct strings patterns = {0};
    bool ok = setting_strings(&scratch, suite->settings, KEY, &patterns, err);
    for (size_t i = 0; ok && i < patterns.count; i++) {
        const char *pattern = patterns.items[i];
        if (!*pattern || *pattern == '/' || text_starts_with(pattern, "../") ||
            strstr(pattern, "/../"))
            ok = fail_setting(err, setting_get(suite->settings, KEY),
                              "'%s' must be a path in the checkout, such as build/app", pattern);
    }
    arena_release(&scratch);
    return ok;
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    return setting_strings(arena, site->suite->settings, KEY, names, err);
}

/* The pattern, below a folder whose own name may hold a '*'. NULL when memory runs out. */
static const char *anchor_pattern(struct arena *arena, const char *folder, const char *pattern) {
    struct buffer whole = {0};
    for (; *folder; folder++)
        buffer_format(&whole, "%s%c", strchr("*?[\\", *folder) ? "\\" : "", *folder);
    buffer_format(&whole, "/%s", pattern);
    return buffer_finish(&whole, arena);
}

/* Negative if none of them is a file. Links count only where there is nothing else, since they
 * mostly lead to another of the matches. Code layouts are wick's own copies. */
static double total_size(const glob_t *matches, bool follows_links) {
    double total = 0;
    bool has_file = false;
    for (size_t i = 0; i < matches->gl_pathc; i++) {
        const char *path = matches->gl_pathv[i];
        struct stat status;
        if (fstatat(AT_FDCWD, path, &status, follows_links ? 0 : AT_SYMLINK_NOFOLLOW) != 0 ||
            !S_ISREG(status.st_mode) || path_is_layout(path))
            continue;
        total += (double)status.st_size;
        has_file = true;
    }
    return has_file ? total : follows_links ? -1 : total_size(matches, true);
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    (void)count;
    const char *name = subjects[0]->name;
    const char *pattern = anchor_pattern(arena, site->build->directory, name);
    if (!pattern)
        return fail_memory(err);
    glob_t matches = {0};
    int failure = glob(pattern, 0, NULL, &matches);
    double size = failure ? -1 : total_size(&matches, false);
    globfree(&matches);
    if (failure == GLOB_NOSPACE)
        return fail_memory(err);
    if (size < 0)
        return fail(err, "after the build, no file matches '%s'%s", name,
                    !failure            ? ": for the files in a folder, write FOLDER/*"
                    : strchr(name, ' ') ? ": write several as a list, [one, other]"
                                        : "");
    struct measurement *added = measurements_add(arena, out, name, METRIC_SIZE, UNIT_BYTES);
    return added ? measurement_add_sample(arena, added, size, err) : fail_memory(err);
}

const struct suite_kind files_suite = {
    .key = KEY,
    .default_processes = 1,
    .check = check,
    .list = list,
    .observe = observe,
};
