#include "runner/survey/inventory.h"

#include "core/base/files.h"
#include "core/base/json.h"
#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/survey/trace.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { MANIFEST_LIMIT = 1 << 20 };

struct path path_format(const char *format, ...) {
    struct path path;
    va_list arguments;
    va_start(arguments, format);
    if (vsnprintf(path.text, sizeof path.text, format, arguments) >= PATH_MAX)
        path.text[0] = '\0';
    va_end(arguments);
    return path;
}

struct path path_above(const char *path) {
    int length = (int)(path_name(path) - path);
    return path_format("%.*s", length ? length - 1 : 0, path);
}

struct path path_before_name(const char *path) {
    return path_format("%.*s", (int)(path_name(path) - path), path);
}

bool path_is_layout(const char *path) {
    return text_matches("*.wick-[0-9]", path);
}

struct path path_without_layout(const char *path) {
    size_t suffix = path_is_layout(path) ? strlen(".wick-0") : 0;
    return path_format("%.*s", (int)(strlen(path) - suffix), path);
}

struct path path_read_link(const char *path) {
    struct path target;
    ssize_t length = readlink(path, target.text, PATH_MAX - 1);
    target.text[length > 0 ? length : 0] = '\0';
    return target;
}

bool folder_has(const char *folder, const char *name) {
    return access(path_format("%s/%s", folder, name).text, F_OK) == 0;
}

bool name_matches(const char *patterns, const char *name) {
    while (*patterns) {
        char pattern[NAME_MAX];
        int length = (int)strcspn(patterns, " ");
        snprintf(pattern, sizeof pattern, "%.*s", length, patterns);
        if (text_matches(pattern, name))
            return true;
        patterns += length + (patterns[length] == ' ');
    }
    return false;
}

bool path_lies_in(const char *folders, const char *path) {
    for (const char *slash; (slash = strchr(path, '/')); path = slash + 1)
        if (name_matches(folders, path_format("%.*s", (int)(slash - path), path).text))
            return true;
    return false;
}

bool path_is_aside(const char *path) {
    static const char folders[] =
        "test tests testdata __tests__ *fixtures example examples samples doc docs bench benches "
        "benchmark benchmarks scripts tools vendor _vendor third[-_]party 3rdparty extern external "
        "deps _deps";
    return path_lies_in(folders, path);
}

static bool is_wanted(const char *name, const void *root) {
    static const char *const skipped[] = {".git",        "node_modules", "site-packages",
                                          "__pycache__", "CMakeFiles",   ".fingerprint"};
    for (size_t i = 0; i < COUNT_OF(skipped); i++)
        if (text_equal(path_name(name), skipped[i]))
            return false;
    return !text_equal(path_name(name), "bin") ||
           !folder_has(path_format("%s/%s", (const char *)root, name).text, "../pyvenv.cfg");
}

static bool stays_inside(const char *root, const struct found_file *file) {
    char real[PATH_MAX];
    return S_ISREG(file->status.st_mode) ||
           (S_ISLNK(file->status.st_mode) && realpath(file->path, real) && path_within(root, real));
}

static bool add_package(struct arena *arena, struct inventory *inventory, const char *manifest,
                        struct error *err) {
    cJSON *document;
    struct error invalid;
    json_read_file(path_format("%s/%s", inventory->root, manifest).text, MANIFEST_LIMIT, &document,
                   &invalid);
    const char *name = json_get_text(document, "name");
    struct node_package *package =
        name ? ARENA_APPEND(arena, inventory->packages, inventory->package_count) : NULL;
    if (package)
        *package = (struct node_package){arena_text(arena, name), manifest};
    cJSON_Delete(document);
    return !name || (package && package->name) || fail_memory(err);
}

/* Among equal names, the shortest path is first. */
static int by_name(const void *left, const void *right) {
    const char *one = *(const char *const *)left, *other = *(const char *const *)right;
    int order = strcmp(path_name(one), path_name(other));
    order = order ? order : (int)strlen(one) - (int)strlen(other);
    return order ? order : strcmp(one, other);
}

bool inventory_take(struct arena *arena, const char *root, const char *working_tree,
                    struct inventory *inventory, struct error *err) {
    struct arena scratch = {0};
    struct walk walk = {.root = root, .wanted = is_wanted, .context = root};
    char real[PATH_MAX];
    *inventory = (struct inventory){.root = root};
    bool ok = arena_keep_text(arena, working_tree ? realpath(working_tree, real) : NULL,
                              &inventory->working_tree, err) &&
              walk_folder(&scratch, &walk, err);
    for (size_t i = 0; ok && i < walk.count; i++) {
        if (!stays_inside(root, &walk.files[i]))
            continue;
        const char *file = arena_text(arena, walk.files[i].name);
        ok = strings_add(arena, &inventory->files, file, err) &&
             (!text_equal(path_name(file), "package.json") || path_is_aside(file) ||
              add_package(arena, inventory, file, err));
    }
    if (inventory->files.count)
        qsort(inventory->files.items, inventory->files.count, sizeof(char *), by_name);
    arena_release(&scratch);
    return ok;
}

struct strings inventory_find(const struct inventory *inventory, const char *name, size_t length) {
    const struct strings *files = &inventory->files;
    size_t first = 0, end = files->count;
    while (first < end) {
        size_t middle = (first + end) / 2;
        if (strncmp(path_name(files->items[middle]), name, length) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    while (end < files->count && strncmp(path_name(files->items[end]), name, length) == 0)
        end++;
    return (struct strings){first < end ? files->items + first : NULL, end - first};
}

struct strings inventory_named(const struct inventory *inventory, const char *name) {
    return inventory_find(inventory, name, strlen(name) + 1);
}

/* The one text that `format` scans from the first line that has it. */
static struct path scan_manifest(const char *folder, const char *manifest, const char *format) {
    struct path found = {""}, path = path_format("%s/%s", folder, manifest);
    struct buffer text = {0};
    char *cursor =
        file_read(path.text, MANIFEST_LIMIT, &text, &(struct error){0}) ? text.data : NULL;
    for (char *line; cursor && (line = text_next_line(&cursor));)
        if (sscanf(line, format, found.text) == 1)
            break;
    buffer_release(&text);
    return found;
}

struct path folder_go_module(const char *folder) {
    return scan_manifest(folder, "go.mod", " module%*[ \t\"]%4095[^ \t\"]");
}

/* Later names are those of targets. */
struct path folder_crate(const char *folder) {
    return scan_manifest(folder, "Cargo.toml", " name = %*[\"']%4095[^\"']");
}
