#include "runner/survey/listeners.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/inventory.h"
#include "runner/survey/stand_in.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { PROC_LIMIT = 1 << 26 };

/* Empty where it cannot be read, as for a process that has ended. The caller releases it. */
static struct buffer read_proc(const char *folder, const char *name) {
    struct buffer text = {0};
    if (!file_read(path_format("/proc/%s/%s", folder, name).text, PROC_LIMIT, &text,
                   &(struct error){0}))
        buffer_release(&text);
    return text;
}

static struct path read_link(const char *process, const char *name) {
    struct path target = path_read_link(path_format("/proc/%s/%s", process, name).text);
    char *mark = strstr(target.text, " (deleted)");
    if (mark)
        *mark = '\0';
    return target;
}

/* The listening socket, as a descriptor's link names it; empty if there is none. */
static struct path find_socket(const char *address) {
    static const struct {
        const char *name;
        const char *format; /* of a listener's line: its address, and its inode */
    } tables[] = {{"tcp", "%*s %*[0-9A-F]%255s %*s 0A %*s %*s %*s %*s %*s %31s"},
                  {"tcp6", "%*s %*[0-9A-F]%255s %*s 0A %*s %*s %*s %*s %*s %31s"},
                  {"unix", "%*s %*s %*s 00010000 %*s %*s %2$31s%1$255[^\n]"}};
    struct path socket = {""};
    for (size_t i = 0; !*socket.text && i < COUNT_OF(tables); i++) {
        struct buffer table = read_proc("net", tables[i].name);
        char *cursor = table.data, place[256], inode[32];
        for (char *line; cursor && (line = text_next_line(&cursor));)
            if (sscanf(line, tables[i].format, place, inode) == 2 && text_equal(place, address))
                socket = path_format("socket:[%s]", inode);
        buffer_release(&table);
    }
    return socket;
}

static bool holds(const char *process, const char *socket) {
    struct arena scratch = {0};
    struct strings files = {0};
    bool does = false;
    directory_list(&scratch, path_format("/proc/%s/fd", process).text, &files, &(struct error){0});
    for (size_t i = 0; !does && i < files.count; i++)
        does =
            text_equal(read_link(process, path_format("fd/%s", files.items[i]).text).text, socket);
    arena_release(&scratch);
    return does;
}

static bool add_entry(struct arena *arena, enum record kind, const char *path, const char *program,
                      struct trace_log *log, struct error *err) {
    struct trace_entry *entry = ARENA_APPEND(arena, log->entries, log->count);
    if (!entry)
        return fail_memory(err);
    *entry = (struct trace_entry){kind, .program = program};
    return arena_keep_text(arena, path, &entry->path, err);
}

/* "server.py", or "package.module:app". Empty unless it is a file of code. */
static struct path find_script(const char *folder, const char *word) {
    struct path path = path_format("%s/%s", *word == '/' ? "" : folder, word + (*word == '/'));
    if (is_code_name(path_name(word)))
        return file_exists(path.text) ? path : (struct path){""};
    struct path module = path_format("%.*s", (int)strcspn(word, ":"), word);
    for (char *dot; (dot = strchr(module.text, '.'));)
        *dot = '/';
    static const char *const endings[] = {".py", "/__init__.py"};
    for (size_t i = 0; isalpha((unsigned char)*word) && i < COUNT_OF(endings); i++) {
        path = path_format("%s/%s%s", folder, module.text, endings[i]);
        if (file_exists(path.text))
            return path;
    }
    return (struct path){""};
}

static bool describe(struct arena *arena, const char *process, struct trace_log *log,
                     struct error *err) {
    const char *program = arena_text(arena, read_link(process, "exe").text);
    struct path folder = read_link(process, "cwd");
    struct buffer maps = read_proc(process, "maps"), words = read_proc(process, "cmdline");
    bool ok = (program || fail_memory(err)) &&
              (!*program || add_entry(arena, RECORD_EXECUTED, program, program, log, err));
    char *cursor = maps.data;
    for (char *line, *path; ok && cursor && (line = text_next_line(&cursor));)
        if (strstr(line, " r-xp ") && (path = strchr(line, '/')) &&
            is_library_name(path_name(path)))
            ok = add_entry(arena, RECORD_READ, path, program, log, err);
    for (size_t at = 0; ok && at < words.size; at += strlen(words.data + at) + 1) {
        struct path script = find_script(folder.text, words.data + at);
        ok = !at || !*script.text || add_entry(arena, RECORD_READ, script.text, program, log, err);
    }
    buffer_release(&maps);
    buffer_release(&words);
    return ok;
}

bool listener_describe(struct arena *arena, const char *address, struct trace_log *log,
                       struct error *err) {
    struct path socket = find_socket(address);
    struct strings names = {0};
    if (*socket.text && !directory_list(arena, "/proc", &names, err))
        return false;
    for (size_t i = 0; i < names.count; i++)
        if (isdigit((unsigned char)*names.items[i]) && holds(names.items[i], socket.text))
            return describe(arena, names.items[i], log, err);
    return true;
}
