/* The dashboard as a folder. A list of its files is kept in it, so that the next report knows what
 * it may replace or remove, and leaves alone whatever else people keep there. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/dashboard/dashboard.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static const char LIST_NAME[] = "wick-files.txt";
enum { LARGEST_LIST = 256 << 20 };

struct folder {
    struct arena arena;
    const char *path;
    const char *list_path;
    struct strings earlier; /* sorted */
    struct strings written;
};

static bool read_list(struct folder *folder, struct error *err) {
    struct buffer text = {0};
    if (file_exists(folder->list_path) && !file_read(folder->list_path, LARGEST_LIST, &text, err)) {
        buffer_release(&text);
        return false;
    }
    char *cursor = buffer_finish(&text, &folder->arena);
    if (!cursor)
        return fail_memory(err);
    /* Whatever the list says, nothing outside the folder is ours. */
    for (char *line; (line = text_next_line(&cursor));)
        if (*line && *line != '/' && !strstr(line, "..") &&
            !strings_add(&folder->arena, &folder->earlier, line, err))
            return false;
    strings_sort(&folder->earlier);
    return true;
}

static bool claim(struct folder *folder, const char *name, const char *path, struct error *err) {
    if (file_exists(path))
        return fail(err, "'%s' was not written by wick: move it, or choose another folder", path);
    /* Listed at once, so that a report that is cut short leaves no file unaccounted for. */
    const char *line = arena_format(&folder->arena, "%s\n", name);
    return line ? file_append(folder->list_path, line, strlen(line), err) : fail_memory(err);
}

static bool take_file(void *context, const char *name, const struct buffer *contents,
                      struct error *err) {
    struct folder *folder = context;
    const char *path = path_join(&folder->arena, folder->path, name);
    const char *parent = path ? path_parent(&folder->arena, path) : NULL;
    if (!parent)
        return fail_memory(err);
    return directory_create(parent, err) &&
           (strings_contain_sorted(&folder->earlier, name) || claim(folder, name, path, err)) &&
           file_write(path, buffer_text(contents), contents->size, err) &&
           strings_add(&folder->arena, &folder->written, arena_text(&folder->arena, name), err);
}

static bool remove_stale_files(struct folder *folder, struct error *err) {
    strings_sort(&folder->written);
    for (size_t i = 0; i < folder->earlier.count; i++) {
        if (strings_contain_sorted(&folder->written, folder->earlier.items[i]))
            continue;
        const char *path = path_join(&folder->arena, folder->path, folder->earlier.items[i]);
        if (!path)
            return fail_memory(err);
        if (unlink(path) != 0 && errno != ENOENT)
            return fail_errno(err, "cannot remove '%s'", path);
    }
    return true;
}

static bool write_list(const struct folder *folder, struct error *err) {
    struct buffer text = {0};
    for (size_t i = 0; i < folder->written.count; i++)
        buffer_format(&text, "%s\n", folder->written.items[i]);
    bool ok = buffer_check(&text, err) &&
              file_write(folder->list_path, buffer_text(&text), text.size, err);
    buffer_release(&text);
    return ok;
}

bool dashboard_write_folder(const struct dashboard *dashboard, const char *path,
                            struct error *err) {
    struct folder folder = {.path = path};
    folder.list_path = path_join(&folder.arena, path, LIST_NAME);
    bool ok = (folder.list_path || fail_memory(err)) && directory_create(path, err) &&
              read_list(&folder, err) &&
              dashboard_each_file(dashboard, &(struct file_sink){take_file, &folder}, err) &&
              remove_stale_files(&folder, err) && write_list(&folder, err);
    arena_release(&folder.arena);
    return ok;
}
