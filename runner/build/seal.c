/* The format: the size in bytes and a NUL, then "STATE\0NAME\0" for each file, by name. */
#include "runner/build/cache.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/kit.h"

#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct seal_path {
    char text[PATH_MAX + sizeof SEAL_SUFFIX];
};

static struct seal_path seal_path(const char *folder) {
    struct seal_path path;
    snprintf(path.text, sizeof path.text, "%s" SEAL_SUFFIX, folder);
    return path;
}

struct state {
    char text[80];
};

static struct state state_of(const struct stat *status) {
    struct state state = {"folder"};
    if (!S_ISDIR(status->st_mode))
        snprintf(state.text, sizeof state.text, "%o %lld %lld.%ld", (unsigned)status->st_mode,
                 (long long)status->st_size, (long long)status->st_mtim.tv_sec,
                 status->st_mtim.tv_nsec);
    return state;
}

/* git rewrites its index, and cargo its lists of sources, even when nothing has changed. */
static bool is_sealed(const char *name, const void *context) {
    (void)context;
    return !text_ends_with(name, "/.git/index") && !text_matches("*/target/*.d", name);
}

static void add_field(struct buffer *out, const char *text) {
    buffer_add(out, text, strlen(text) + 1);
}

bool seal_write(const char *folder, struct error *err) {
    struct arena arena = {0};
    struct walk walk = {.root = folder, .wanted = is_sealed};
    struct buffer seal = {0};
    bool ok = walk_folder(&arena, &walk, err);
    uint64_t bytes = 0;
    for (size_t i = 0; i < walk.count; i++)
        bytes += (uint64_t)walk.files[i].status.st_blocks * 512;
    buffer_format(&seal, "%" PRIu64, bytes);
    buffer_add_char(&seal, '\0');
    for (size_t i = 0; i < walk.count; i++) {
        add_field(&seal, state_of(&walk.files[i].status).text);
        add_field(&seal, walk.files[i].name);
    }
    ok = ok && buffer_check(&seal, err) &&
         file_write(seal_path(folder).text, seal.data, seal.size, err);
    buffer_release(&seal);
    arena_release(&arena);
    return ok;
}

bool seal_remove(const char *folder, struct error *err) {
    return path_remove(seal_path(folder).text, err);
}

bool seal_touch(const char *folder) {
    return utimensat(AT_FDCWD, seal_path(folder).text, NULL, 0) == 0;
}

bool seal_summarise(const char *folder, struct seal_summary *summary) {
    int descriptor = open(seal_path(folder).text, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0)
        return false;
    char size[24] = "";
    struct stat status;
    bool ok = read(descriptor, size, sizeof size - 1) > 0 && fstat(descriptor, &status) == 0;
    close(descriptor);
    if (ok)
        *summary = (struct seal_summary){
            .bytes = strtoull(size, NULL, 10),
            .last_used = (double)status.st_mtim.tv_sec + (double)status.st_mtim.tv_nsec * 1e-9,
        };
    return ok;
}

/* Past the end, every field is empty. */
static const char *next_field(const struct buffer *seal, size_t *offset) {
    if (*offset >= seal->size)
        return "";
    const char *field = seal->data + *offset;
    *offset += strlen(field) + 1;
    return field;
}

/* Both lists are in the same order. `*changed` points into the seal. */
static bool compare(const struct buffer *seal, const struct walk *walk, bool tidy,
                    const char **changed, struct error *err) {
    size_t offset = 0;
    next_field(seal, &offset);
    const char *state = next_field(seal, &offset);
    const char *name = next_field(seal, &offset);
    for (size_t i = 0; i < walk->count; i++) {
        const struct found_file *file = &walk->files[i];
        int order = *name ? strcmp(file->name, name) : -1;
        if (order < 0) {
            if (tidy && !path_remove(file->path, err))
                return false;
            continue;
        }
        if (order > 0 || strcmp(state, state_of(&file->status).text) != 0)
            break;
        state = next_field(seal, &offset);
        name = next_field(seal, &offset);
    }
    *changed = *name ? name : NULL;
    return true;
}

bool seal_check(struct arena *arena, const char *folder, bool tidy, const char **changed,
                struct error *err) {
    struct arena scratch = {0};
    struct walk walk = {.root = folder, .wanted = is_sealed};
    struct buffer seal = {0};
    const char *name = NULL;
    bool ok = file_read(seal_path(folder).text, SIZE_MAX / 2, &seal, err) &&
              (seal.size > 0 || fail(err, "the seal of '%s' is empty", folder)) &&
              walk_folder(&scratch, &walk, err) && compare(&seal, &walk, tidy, &name, err);
    ok = ok && arena_keep_text(arena, name, changed, err);
    buffer_release(&seal);
    arena_release(&scratch);
    return ok;
}

static bool list_sealed(struct arena *arena, const char *folder, bool wants_all,
                        struct strings *names, struct error *err) {
    if (!file_exists(seal_path(folder).text))
        return true;
    struct buffer seal = {0};
    bool ok = file_read(seal_path(folder).text, SIZE_MAX / 2, &seal, err);
    size_t offset = 0;
    next_field(&seal, &offset);
    while (ok && offset < seal.size) {
        const char *state = next_field(&seal, &offset), *name = next_field(&seal, &offset);
        char path[2 * PATH_MAX];
        struct stat status;
        snprintf(path, sizeof path, "%s/%s", folder, name);
        if (wants_all || lstat(path, &status) != 0 || strcmp(state, state_of(&status).text) != 0)
            ok = strings_add(arena, names, arena_text(arena, name), err);
    }
    buffer_release(&seal);
    return ok;
}

bool seal_list_names(struct arena *arena, const char *folder, struct strings *names,
                     struct error *err) {
    return list_sealed(arena, folder, true, names, err);
}

bool seal_list_changed(struct arena *arena, const char *folder, struct strings *names,
                       struct error *err) {
    return list_sealed(arena, folder, false, names, err);
}
