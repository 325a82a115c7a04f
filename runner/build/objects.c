#include "runner/build/objects.h"

#include "core/base/files.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/build/variables.h"
#include "runner/survey/inventory.h"

#include <stdlib.h>
#include <string.h>

/* ci/action/prepare knows this name too. */
#define OBJECTS "objects"

enum { SHARE_OF_LIMIT = 4 };

static const char C_FILES[] = C_SOURCES " " C_HEADERS, RUST_FILES[] = "*.rs",
                  GO_FILES[] = "*go.mod";

/* A submodule may hold anything. */
static bool has_sources(const struct source_files *files, const char *patterns) {
    for (size_t i = 0; i < files->count; i++)
        if (files->items[i].kind == FILE_SUBMODULE || name_matches(patterns, files->items[i].path))
            return true;
    return false;
}

bool has_c_sources(const struct source_files *files) {
    return has_sources(files, C_FILES);
}

/* What can change a compiler's work without being among the inputs that it reports: the build
 * command, which files there are, and those in other languages. A procedural macro can also read
 * `variables`, which may be NULL. */
static struct digest digest_surroundings(const struct objects_order *order, const char *patterns,
                                         const char *variables) {
    struct hash hash;
    hash_begin(&hash);
    hash_add_text(&hash, order->command);
    hash_add_text(&hash, variables);
    for (size_t i = 0; i < order->files->count; i++) {
        const struct source_file *file = &order->files->items[i];
        bool is_source = name_matches(patterns, file->path) || text_ends_with(file->path, ".md");
        hash_add_text(&hash, file->path);
        hash_add_text(&hash, is_source ? NULL : file->id);
    }
    return hash_end(&hash);
}

/* Objects are shared within a scope: one toolchain, since its last --rebuild. */
static bool find_scope(struct arena *arena, const char *store, const struct objects_order *order,
                       struct digest *scope, struct error *err) {
    static struct digest own;
    const char *path = arena_format(arena, "%s/rebuilt-%s", store, order->toolchain.hex);
    if (!path)
        return fail_memory(err);
    if (order->rebuild) {
        if (!own.hex[0])
            own = hash_random();
        struct hash hash;
        hash_begin(&hash);
        hash_add_text(&hash, own.hex);
        hash_add_text(&hash, order->toolchain.hex);
        *scope = hash_end(&hash);
        return file_write(path, scope->hex, strlen(scope->hex), err);
    }
    /* The file is younger than every object that it retires, so it is trimmed after them. */
    struct buffer text = {0};
    struct error absent;
    if (!file_read(path, sizeof *scope, &text, &absent) || !digest_parse(buffer_text(&text), scope))
        *scope = order->toolchain;
    buffer_release(&text);
    return true;
}

bool objects_add_variables(struct arena *arena, const struct cache_home *home,
                           const struct objects_order *order, struct strings *environment,
                           struct error *err) {
    const char *store = path_join(arena, home->directory, OBJECTS);
    const struct source_files *files = order->files;
    struct digest scope;
    if (!store)
        return fail_memory(err);
    if (!directory_create(store, err) || !find_scope(arena, store, order, &scope, err))
        return false;
    const char *variables[] = {
        arena_format(arena, "WICK_OBJECTS=%s", store),
        arena_format(arena, "WICK_SCOPE=%s", scope.hex),
        arena_format(arena, "WICK_AROUND_C=%s", digest_surroundings(order, C_FILES, NULL).hex),
        arena_format(arena, "WICK_AROUND_RUST=%s",
                     digest_surroundings(order, RUST_FILES, variables_digest_lasting().hex).hex),
        arena_format(arena, "WICK_LANGUAGES=%s%s", has_sources(files, RUST_FILES) ? "rust " : "",
                     has_sources(files, GO_FILES) ? "go" : ""),
    };
    for (size_t i = 0; i < COUNT_OF(variables); i++)
        if (!strings_add(arena, environment, variables[i], err))
            return false;
    return true;
}

/* Each compiler's cache touches a file when it uses it. */
static int newest_first(const void *left, const void *right) {
    time_t left_use = ((const struct found_file *)left)->status.st_mtime;
    time_t right_use = ((const struct found_file *)right)->status.st_mtime;
    return (left_use < right_use) - (left_use > right_use);
}

void objects_trim(const struct cache_home *home) {
    struct arena arena = {0};
    struct walk walk = {.root = path_join(&arena, home->directory, OBJECTS)};
    struct error why;
    if (!(walk.root ? walk_folder(&arena, &walk, &why) : fail_memory(&why)))
        log_warning("cannot trim the build cache: %s", why.message);
    if (walk.files)
        qsort(walk.files, walk.count, sizeof *walk.files, newest_first);
    uint64_t total = 0;
    for (size_t i = 0; walk.files && i < walk.count; i++) {
        if (S_ISDIR(walk.files[i].status.st_mode))
            continue;
        total += (uint64_t)walk.files[i].status.st_blocks * 512;
        if (total > home->limit / SHARE_OF_LIMIT && !path_remove(walk.files[i].path, &why))
            log_warning("cannot trim the build cache: %s", why.message);
    }
    arena_release(&arena);
}
