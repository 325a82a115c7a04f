#include "runner/build/variables.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/recipe.h"
#include "runner/survey/inventory.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { LARGEST_SCRIPT = 1 << 24 };

static bool is_script(const struct strings *words, const char *path) {
    static const char *const names[] = {
        "*[Mm]akefile*", "*.mk",     "*.mak",     "CMakeLists.txt", "*.cmake",     "configure",
        "configure.ac",  "*.gyp",    "*.gradle*", "meson.build",    "build.*",     "setup.py",
        "[Jj]ustfile",   "Rakefile", "pom.xml",   "SConstruct",     "package.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_matches(names[i], basename(path)))
            return true;
    for (size_t i = 0; i < words->count; i++)
        if (text_equal(basename(words->items[i]), basename(path)))
            return true;
    return false;
}

static bool is_of_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool mentions(const char *text, const char *name) {
    for (const char *at = text; *name && (at = strstr(at, name)); at++)
        if ((at == text || !is_of_name(at[-1])) && !is_of_name(at[strlen(name)]))
            return true;
    return false;
}

/* Moves the names that the script mentions from `unseen` to `seen`. */
static bool search_script(struct arena *arena, const char *path, struct strings *unseen,
                          struct strings *seen, struct error *err) {
    struct buffer text = {0};
    struct error absent; /* the build may have removed it */
    bool is_read = file_read(path, LARGEST_SCRIPT, &text, &absent), ok = true;
    for (size_t i = unseen->count; ok && is_read && i--;) {
        const char *name = unseen->items[i];
        if (!mentions(buffer_text(&text), name))
            continue;
        ok = strings_add(arena, seen, name, err);
        unseen->items[i] = unseen->items[--unseen->count];
    }
    buffer_release(&text);
    return ok;
}

static bool is_set_by_shell(const char *assignment) {
    return name_matches("PWD=* OLDPWD=* _=* SHLVL=*", assignment);
}

static bool is_passing(const char *assignment) {
    struct path name = path_format("%.*s", (int)strcspn(assignment, "="), assignment);
    return name_matches("WICK_* GITHUB_* ACTIONS_* RUNNER_* INPUT_* CI_* GITLAB_* BUILDKITE_* "
                        "CIRCLE_* BUILD_ID BUILD_NUMBER BUILD_TAG BUILD_URL JENKINS_* *_TOKEN "
                        "INVOCATION_ID JOURNAL_STREAM SYSTEMD_* HOSTNAME SSH_* XDG_SESSION_* "
                        "DBUS_* *TERM* TMUX* STY WINDOW* DISPLAY GPG_TTY VSCODE_* COLUMNS LINES",
                        name.text);
}

struct digest variables_digest_lasting(void) {
    /* Their order is of no account. */
    unsigned char sum[sizeof(struct digest)] = {0};
    for (char **assignment = environ; *assignment; assignment++) {
        if (is_set_by_shell(*assignment) || is_passing(*assignment))
            continue;
        struct digest one = hash_bytes(*assignment, strlen(*assignment));
        for (size_t i = 0; i < sizeof sum; i++)
            sum[i] += (unsigned char)one.hex[i];
    }
    return hash_bytes(sum, sizeof sum);
}

static bool list_names(struct arena *arena, struct strings *names, struct error *err) {
    for (char **assignment = environ; *assignment; assignment++)
        if (is_passing(*assignment) &&
            !strings_add(arena, names, arena_slice(arena, *assignment, strcspn(*assignment, "=")),
                         err))
            return false;
    return true;
}

bool variables_digest(const char *command, const char *checkout, const struct source_files *files,
                      struct digest *digest, struct error *err) {
    struct arena arena = {0};
    struct strings words = {0}, unseen = {0}, seen = {0};
    bool ok = recipe_split(&arena, command, &words, err) && list_names(&arena, &unseen, err);
    for (size_t i = 0; ok && i < files->count; i++) {
        if (!is_script(&words, files->items[i].path))
            continue;
        const char *path = path_join(&arena, checkout, files->items[i].path);
        ok = path ? search_script(&arena, path, &unseen, &seen, err) : fail_memory(err);
    }
    struct hash hash;
    hash_begin(&hash);
    strings_sort(&seen);
    for (size_t i = 0; i < seen.count; i++) {
        hash_add_text(&hash, seen.items[i]);
        hash_add_text(&hash, getenv(seen.items[i]));
    }
    *digest = hash_end(&hash);
    arena_release(&arena);
    return ok;
}
