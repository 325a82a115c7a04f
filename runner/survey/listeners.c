#include "runner/survey/listeners.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/inventory.h"
#include "runner/survey/stand_in.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { PROC_LIMIT = 1 << 26, LAUNCHER_LIMIT = 1 << 12 };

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

struct listener {
    struct path socket; /* as a descriptor's link names it; empty if there is none */
    long user;          /* who owns it; -1 if that is not known */
};

static struct listener find_listener(const char *address) {
    static const char TCP[] = "%*s %*[0-9A-F]%1$255s %*s 0A %*s %*s %*s %3$31s %*s %2$31s";
    static const struct {
        const char *name;
        const char *format; /* of a listener's line: its address, its inode and its owner */
    } tables[] = {
        {"tcp", TCP}, {"tcp6", TCP}, {"unix", "%*s %*s %*s 00010000 %*s %*s %2$31s%1$255[^\n]"}};
    struct listener found = {.user = -1};
    for (size_t i = 0; !*found.socket.text && i < COUNT_OF(tables); i++) {
        struct buffer table = read_proc("net", tables[i].name);
        char *cursor = table.data, place[256], inode[32], user[32] = "-1";
        for (char *line; cursor && (line = text_next_line(&cursor));) {
            if (sscanf(line, tables[i].format, place, inode, user) >= 2 &&
                text_equal(place, address)) {
                found.socket = path_format("socket:[%s]", inode);
                found.user = strtol(user, NULL, 10);
            }
        }
        buffer_release(&table);
    }
    struct stat status;
    if (text_starts_with(address, " /") && stat(address + 1, &status) == 0)
        found.user = status.st_uid;
    return found;
}

/* The first number of a line of its status; -1 if there is none. */
static long read_status(const char *process, const char *key) {
    struct buffer status = read_proc(process, "status");
    const char *line = strstr(buffer_text(&status), path_format("\n%s:", key).text);
    long number = line ? strtol(strchr(line, ':') + 1, NULL, 10) : -1;
    buffer_release(&status);
    return number;
}

/* Whether it is that user's, and this one may see no more of it than its arguments. Those of a
 * `sudo` that has started wick may well name the project's files. */
static bool is_hidden(const char *process, long user) {
    if (read_status(process, "Uid") != user || *read_link(process, "exe").text)
        return false;
    long parent = getppid(), pid = strtol(process, NULL, 10);
    while (parent > 0 && parent != pid)
        parent = read_status(path_format("%ld", parent).text, "PPid");
    return parent != pid;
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

struct server {
    struct arena *arena;
    struct trace_log *log;
    struct strings *imports;
    const char *program;
    struct path folder; /* the current one */
};

static bool add_entry(struct server *server, enum record kind, const char *path,
                      struct error *err) {
    struct trace_entry *entry =
        ARENA_APPEND(server->arena, server->log->entries, server->log->count);
    if (!entry)
        return fail_memory(err);
    *entry = (struct trace_entry){kind, .program = server->program};
    return arena_keep_text(server->arena, path, &entry->path, err);
}

/* `text` starts with a Python module's name, as "package.module:app" does. */
static bool add_module(struct server *server, const char *text, struct error *err) {
    struct path module = path_format("%.*s", (int)strcspn(text, ": \n"), text);
    for (char *dot; (dot = strchr(module.text, '.'));)
        *dot = '/';
    static const char *const endings[] = {".py", "/__init__.py"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct path path = path_format("%s/%s%s", server->folder.text, module.text, endings[i]);
        if (file_exists(path.text))
            return add_entry(server, RECORD_READ, path.text, err);
    }
    return name_matches(MOCK_NAMES, module.text) ||
           strings_add(server->arena, server->imports,
                       arena_slice(server->arena, module.text, strcspn(module.text, "/")), err);
}

/* What pip installs for a console script is a few lines that import the rest. */
static bool add_launcher(struct server *server, const char *path, struct error *err) {
    struct buffer text = {0};
    bool ok = add_entry(server, RECORD_EXECUTED, path, err);
    char *cursor = file_read(path, LAUNCHER_LIMIT, &text, &(struct error){0}) ? text.data : NULL;
    for (char *line; ok && cursor && (line = text_next_line(&cursor));)
        if (text_starts_with(line, "from "))
            ok = add_module(server, line + strlen("from "), err);
    buffer_release(&text);
    return ok;
}

static bool add_argument(struct server *server, const char *before, const char *word,
                         struct error *err) {
    if (text_equal(before, "-m") || text_matches("[A-Za-z_]*:[A-Za-z_]*", word))
        return add_module(server, word, err);
    struct path real, path = *word == '/' ? path_format("%s", word)
                                          : path_format("%s/%s", server->folder.text, word);
    if (!realpath(path.text, real.text) || !path_changed_at(real.text) ||
        directory_exists(real.text))
        return true;
    if (is_code_name(path_name(real.text)))
        return add_entry(server, RECORD_READ, real.text, err);
    return !path_lies_in("bin", real.text) || add_launcher(server, real.text, err);
}

/* A server may have put a title after its name, as in "redis-server *:6379" or "nginx: master". */
static const char *find_program(struct arena *arena, const char *process, const char *title) {
    struct path program = read_link(process, "exe");
    if (*program.text)
        return arena_text(arena, program.text);
    struct path name = path_format("%.*s", (int)strcspn(title, " :"), title);
    const char *path = strchr(name.text, '/') ? name.text : path_find_program(arena, name.text);
    return arena_text(arena,
                      path && *path == '/' && realpath(path, program.text) ? program.text : "");
}

static bool describe(struct server *server, const char *process, struct error *err) {
    struct buffer maps = read_proc(process, "maps"), words = read_proc(process, "cmdline");
    server->program = find_program(server->arena, process, buffer_text(&words));
    server->folder = read_link(process, "cwd");
    bool ok = (server->program || fail_memory(err)) &&
              (!*server->program || add_entry(server, RECORD_EXECUTED, server->program, err));
    char *cursor = maps.data;
    for (char *line, *path; ok && cursor && (line = text_next_line(&cursor));)
        if (strstr(line, " r-xp ") && (path = strchr(line, '/')) &&
            is_library_name(path_name(path)))
            ok = add_entry(server, RECORD_READ, path, err);
    for (size_t at = 0, before = 0; ok && at < words.size; at += strlen(words.data + at) + 1) {
        ok = !at || add_argument(server, words.data + before, words.data + at, err);
        before = at;
    }
    buffer_release(&maps);
    buffer_release(&words);
    return ok;
}

bool listener_describe(struct arena *arena, const char *address, struct trace_log *log,
                       struct strings *imports, struct error *err) {
    struct listener listener = find_listener(address);
    struct server server = {arena, log, .imports = imports};
    struct strings names = {0};
    bool ok = !*listener.socket.text || directory_list(arena, "/proc", &names, err);
    for (size_t i = 0; i < names.count; i++)
        if (isdigit((unsigned char)*names.items[i]) && holds(names.items[i], listener.socket.text))
            return describe(&server, names.items[i], err);
    for (size_t i = 0; ok && listener.user >= 0 && i < names.count; i++)
        if (isdigit((unsigned char)*names.items[i]) && is_hidden(names.items[i], listener.user))
            ok = describe(&server, names.items[i], err);
    return ok;
}
