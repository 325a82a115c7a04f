/* A recorder stands in for the program, and writes down how it was called. */
#include "runner/suites/drivers/program.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define GAP "[ \t]+"
#define WORD "([^[:space:];&|<>()`#'\"\\\\]|'[^']*'|\"([^\"`$\\\\]|\\$[^\"`(]|\\\\.)*\\$?\"|\\\\.)+"
#define PREFIX                                                                                     \
    "^[[:space:]]*(cd" GAP WORD "[ \t]*&&[ \t]*)*(env" GAP ")?(\\w+=(" WORD ")?" GAP ")*(exec" GAP \
    ")?"
#define COMMAND "^(" WORD "(" GAP WORD ")*)"
#define REDIRECTIONS "(" GAP "(2>&1|2?>[ \t]*" WORD "|\\|[ \t]*tee" GAP WORD "))*[[:space:]]*$"

enum { RECORDS_LIMIT = 256 << 20 };

/* How much of the text the expression's group covers; -1 if it does not match. */
static int match_end(const char *expression, const char *text, size_t group) {
    regex_t compiled;
    regmatch_t groups[2];
    if (regcomp(&compiled, expression, REG_EXTENDED) != 0)
        return -1;
    int end = regexec(&compiled, text, COUNT_OF(groups), groups, 0) ? -1 : groups[group].rm_eo;
    regfree(&compiled);
    return end;
}

static const char *value_in(const struct strings *environment, const char *name, size_t length) {
    for (size_t i = environment->count; i-- > 0;)
        if (strncmp(environment->items[i], name, length) == 0 &&
            environment->items[i][length] == '=')
            return environment->items[i] + length + 1;
    return NULL;
}

const char *program_variable(const struct site *site, const struct program *program,
                             const char *name) {
    const struct strings *layers[] = {&program->environment, &site->search_paths,
                                      &site->build->environment};
    for (size_t i = 0; i < COUNT_OF(layers); i++) {
        const char *value = value_in(layers[i], name, strlen(name));
        if (value)
            return value;
    }
    return getenv(name);
}

static bool add_variable(const struct site *site, struct arena *arena, struct program *program,
                         const char *entry, struct error *err) {
    size_t length = strcspn(entry, "=");
    const char *name = arena_slice(arena, entry, length);
    if (!name)
        return fail_memory(err);
    return !entry[length] || text_equal(name, "WICK_RECORDS") || text_equal(name, "GOTMPDIR") ||
           text_equal(program_variable(site, program, name), entry + length + 1) ||
           strings_add(arena, &program->environment, entry, err);
}

/* Past the end, every field is empty. */
static const char *next_field(const char **cursor, const char *end) {
    const char *field = *cursor < end ? *cursor : "";
    *cursor += *cursor < end ? strlen(field) + 1 : 0;
    return field;
}

static bool read_records(const struct site *site, struct arena *arena, const char *path,
                         struct programs *found, struct error *err) {
    struct buffer file = {0};
    bool ok = file_read(path, RECORDS_LIMIT, &file, err);
    size_t size = file.size;
    const char *cursor = buffer_finish(&file, arena);
    if (!ok || !cursor)
        return ok && fail_memory(err);
    for (const char *end = cursor + size; ok && cursor < end;) {
        struct program *program = ARENA_APPEND(arena, found->items, found->count);
        if (!program)
            return fail_memory(err);
        program->directory = next_field(&cursor, end);
        long words = strtol(next_field(&cursor, end), NULL, 10);
        ok = words > 0 || fail(err, "'%s' is damaged", path);
        for (; ok && words > 0 && cursor < end; words--)
            ok = strings_add(arena, &program->argv, next_field(&cursor, end), err);
        for (const char *entry; ok && *(entry = next_field(&cursor, end));)
            ok = add_variable(site, arena, program, entry, err);
    }
    return ok;
}

bool programs_record(struct site *site, struct arena *arena, struct process_options options,
                     const char *scratch, struct programs *found, struct error *err) {
    const char *path = path_join(arena, scratch, "records");
    *found = (struct programs){0};
    if (!path)
        return fail_memory(err);
    if (!site_set_variable(arena, &options, arena_format(arena, "WICK_RECORDS=%s", path), err))
        return false;
    options.measured = false;
    options.tally = NULL;
    options.output = OUTPUT_LOG;
    struct error unusable;
    if (!process_capture(arena, &options, "it", NULL, &unusable) || !file_exists(path))
        return interrupt_check(err);
    return read_records(site, arena, path, found, err);
}

bool program_of_line(struct site *site, struct arena *arena, struct programs *found,
                     struct error *err) {
    const char *line = site->suite->command;
    int start = match_end(PREFIX, line, 0);
    int length = start < 0 ? -1 : match_end(COMMAND REDIRECTIONS, line + start, 1);
    *found = (struct programs){0};
    if (length < 0)
        return true;
    const char *recording =
        arena_format(arena, "%.*s%s %.*s", start, line, RECORDER, length, line + start);
    const char *scratch;
    struct process_options options;
    if (!recording)
        return fail_memory(err);
    if (!site_prepare_steady(site, arena, recording, &options, err) ||
        !site_set_variable(arena, &options, "WICK_FILTER=.", err) ||
        !directory_create_temporary(arena, &scratch, err))
        return false;
    struct error later;
    bool ok = programs_record(site, arena, options, scratch, found, err);
    return path_remove(scratch, ok ? err : &later) && ok;
}

bool program_contains(const struct program *program, const char *text) {
    const char *path = program->argv.items[0];
    int folder = open(program->directory, O_PATH | O_CLOEXEC);
    int file = strchr(path, '/') ? openat(folder, path, O_RDONLY | O_NONBLOCK | O_CLOEXEC) : -1;
    struct stat status;
    size_t size = file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *bytes = size ? mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0) : MAP_FAILED;
    bool contains = bytes != MAP_FAILED && strncmp(bytes, "\177ELF", 4) == 0 &&
                    memmem(bytes, size, text, strlen(text));
    if (bytes != MAP_FAILED)
        munmap(bytes, size);
    if (file >= 0)
        close(file);
    if (folder >= 0)
        close(folder);
    return contains;
}

bool argument_is_flag(const char *argument, const char *flag) {
    const char *name = argument + strspn(argument, "-");
    return name > argument && text_starts_with(name, flag) &&
           (!name[strlen(flag)] || name[strlen(flag)] == '=');
}

const char *program_flag(const struct program *program, const char *flag) {
    const char *const *words = program->argv.items;
    for (size_t i = program->argv.count - 1; i > 0; i--)
        if (argument_is_flag(words[i], flag))
            return strchr(words[i], '=') ? strchr(words[i], '=') + 1
                   : words[i + 1]        ? words[i + 1]
                                         : "";
    return NULL;
}
