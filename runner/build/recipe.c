#include "runner/build/recipe.h"

#include "core/base/text.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool recipe_split(struct arena *arena, const char *text, struct strings *words, struct error *err) {
    static const char separators[] = " \t\r\n\"'`;&|()<>{}$:\\";
    while (text && *(text += strspn(text, separators))) {
        size_t length = strcspn(text, separators);
        const char *word = arena_slice(arena, text, length);
        if (!strings_add(arena, words, word, err))
            return false;
        const char *equals = strchr(word, '=');
        if (equals && equals[1] && !strings_add(arena, words, equals + 1, err))
            return false;
        text += length;
    }
    return true;
}

const char *recipe_variable(const struct recipe *recipe, const char *name) {
    const char *value = getenv(name);
    for (size_t i = 0; i < recipe->variant->environment.count; i++) {
        const char *assignment = recipe->variant->environment.items[i];
        if (text_starts_with(assignment, name) && assignment[strlen(name)] == '=')
            value = assignment + strlen(name) + 1;
    }
    return value && *value ? value : NULL;
}

static bool is_program(const char *path) {
    struct stat status;
    return path[0] == '/' && stat(path, &status) == 0 && S_ISREG(status.st_mode) &&
           (status.st_mode & 0111);
}

const char *recipe_program(const struct recipe *recipe, const char *name) {
    if (strchr(name, '/'))
        return is_program(name) ? name : NULL;
    const char *folders = recipe_variable(recipe, "PATH");
    while (folders && *(folders += strspn(folders, ":"))) {
        char path[PATH_MAX];
        int length = (int)strcspn(folders, ":");
        if (snprintf(path, sizeof path, "%.*s/%s", length, folders, name) < (int)sizeof path &&
            is_program(path))
            return arena_text(recipe->arena, path);
        folders += length;
    }
    return NULL;
}
