#include "runner/build/kit.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/recipe.h"
#include "runner/suite.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static bool same_contents(const char *left_path, const char *right_path, size_t size) {
    struct buffer left = {0}, right = {0};
    struct error unreadable;
    bool same = file_read(left_path, size, &left, &unreadable) &&
                file_read(right_path, size, &right, &unreadable) && left.size == right.size &&
                memcmp(buffer_text(&left), buffer_text(&right), left.size) == 0;
    buffer_release(&left);
    buffer_release(&right);
    return same;
}

/* All of them or none. They share the program's folder, so that $ORIGIN holds for them too. */
static bool place_beside(struct arena *arena, const char *folder, const char *program) {
    const char *made[LAYOUT_COUNT];
    for (unsigned count = 0; count < LAYOUT_COUNT; count++) {
        const char *layout = arena_format(arena, "%s/%u", folder, count);
        made[count] = arena_format(arena, "%s.wick-%u", program, count);
        if (!layout || !made[count] || link(layout, made[count]) != 0) {
            while (count > 0)
                unlink(made[--count]);
            return false;
        }
    }
    return true;
}

bool layouts_place(struct arena *arena, const char *store, const struct walk *checkout,
                   bool *placed, struct error *err) {
    struct strings names = {0};
    *placed = false;
    if (!directory_list(arena, store, &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++) {
        const char *folder = path_join(arena, store, names.items[i]);
        const char *original = folder ? path_join(arena, folder, "original") : NULL;
        struct stat status;
        if (!original)
            return fail_memory(err);
        if (stat(original, &status) != 0)
            continue;
        for (size_t j = 0; j < checkout->count; j++) {
            const struct found_file *file = &checkout->files[j];
            /* A link to a program gets layouts too. */
            struct stat target = file->status;
            if (S_ISLNK(target.st_mode) && stat(file->path, &target) != 0)
                continue;
            if (S_ISREG(target.st_mode) && target.st_size == status.st_size &&
                same_contents(original, file->path, (size_t)status.st_size))
                *placed |= place_beside(arena, folder, file->path);
        }
    }
    return true;
}

bool layouts_list_measured(struct arena *arena, const struct config *config, const char **names,
                           struct error *err) {
    struct strings words = {0};
    *names = "";
    for (size_t i = 0; i < config->suite_count; i++) {
        const struct suite *suite = &config->suites[i];
        if (*suite->command)
            *names = "/";
        /* A command's program may act on its own name. */
        if (!text_equal(suite->kind->key, "command") &&
            !recipe_split(arena, suite->command, &words, err))
            return false;
    }
    for (size_t i = 0; *names && i < words.count; i++) {
        const char *slash = strrchr(words.items[i], '/');
        if (slash)
            *names = arena_format(arena, "%s%s/", *names, slash + 1);
    }
    return *names || fail_memory(err);
}

void layouts_survey_libraries(const struct walk *checkout, bool *some_varied, bool *some_fixed) {
    *some_varied = *some_fixed = false;
    for (size_t i = 0; i < checkout->count; i++) {
        const struct found_file *file = &checkout->files[i];
        if (!S_ISREG(file->status.st_mode) ||
            !(text_ends_with(file->name, ".so") || text_matches("*.so.[0-9]*", file->name)))
            continue;
        char layout[PATH_MAX + sizeof ".wick-0"];
        snprintf(layout, sizeof layout, "%s.wick-0", file->path);
        *(file_exists(layout) ? some_varied : some_fixed) = true;
    }
}
