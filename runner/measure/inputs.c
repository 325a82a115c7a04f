/* The fingerprint of a suite's `inputs`. */
#include "runner/measure/side.h"

#include "core/base/files.h"

#include <glob.h>
#include <stdio.h>

/* Ends a loop of links. */
enum { DEEPEST = 32 };

static bool hash_file(struct hash *hash, const char *path, struct error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file)
        return fail_errno(err, "cannot read the input '%s'", path);
    char chunk[64 * 1024];
    for (size_t size; (size = fread(chunk, 1, sizeof chunk, file));)
        hash_add(hash, chunk, size);
    bool ok = !ferror(file) || fail_errno(err, "cannot read the input '%s'", path);
    fclose(file);
    hash_add_text(hash, "end of file");
    return ok;
}

/* Names are left out: renaming a data file does not change the work. */
static bool hash_path(struct hash *hash, const char *path, unsigned depth, struct error *err) {
    if (!directory_exists(path))
        return hash_file(hash, path, err);
    if (depth == DEEPEST)
        return fail(err, "the input '%s' is over %d folders deep", path, DEEPEST);
    struct arena arena = {0};
    struct strings names = {0};
    bool ok = directory_list(&arena, path, &names, err);
    for (size_t i = 0; ok && i < names.count; i++) {
        const char *child = path_join(&arena, path, names.items[i]);
        ok = child ? hash_path(hash, child, depth + 1, err) : fail_memory(err);
    }
    arena_release(&arena);
    return ok;
}

bool inputs_fingerprint(struct arena *arena, const struct site *site, const char **fingerprint,
                        struct error *err) {
    const struct strings *inputs = &site->suite->inputs;
    struct hash hash;
    hash_begin(&hash);
    bool ok = true;
    for (size_t i = 0; ok && i < inputs->count; i++) {
        const char *pattern = path_join(arena, site->build->project, inputs->items[i]);
        glob_t found = {0};
        if (!pattern)
            return fail_memory(err);
        ok = glob(pattern, 0, NULL, &found) == 0 ||
             fail(err, "the input '%s' matches no file in the built checkout", inputs->items[i]);
        for (size_t match = 0; ok && match < found.gl_pathc; match++)
            ok = hash_path(&hash, found.gl_pathv[match], 0, err);
        globfree(&found);
    }
    *fingerprint = NULL;
    return ok && (!inputs->count || (*fingerprint = arena_slice(arena, hash_end(&hash).hex, 16)) ||
                  fail_memory(err));
}
