/* How a site's processes come to run the code layout of their round. A worker or a harness that a
 * line starts with is named by it. Any other program is exchanged as it is started, by
 * programs/liblayouts, and a shared library as it is loaded, by libwick/layout_loader.c. Go is told
 * to link it. */
#include "runner/site_layouts.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/kit.h"
#include "runner/site_folders.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"
#include "runner/survey/survey.h"

#include <string.h>

/* The length of the line up to the end of its program's name, if that has layouts; else 0. */
static size_t find_laid_out_program(const struct build *build, const char *line) {
    static const char blanks[] = " \t";
    const char *word = line + strspn(line, blanks);
    size_t length = strcspn(word, " \t\n");
    while (text_starts_with(word, "exec ") || text_starts_with(word, "env ") ||
           memchr(word, '=', length)) {
        word += length + strspn(word + length, blanks);
        length = strcspn(word, " \t\n");
    }
    bool found = build->layout_count && memchr(word, '/', length) &&
                 file_exists(path_format("%s/%.*s.wick-0", build->project, (int)length, word).text);
    return found ? (size_t)(word - line) + length : 0;
}

/* Such a part is another tool's to run, and hyperfine names its benchmarks by it. */
static bool is_quoted(const char *line, const char *place) {
    char quote = 0;
    for (; line < place; line++)
        if (quote ? *line == quote : *line == '\'' || *line == '"')
            quote = (char)(quote ? 0 : *line);
    return quote;
}

/* The length of the line up to the end of its `go run` or `go test`, if that can take our flag;
 * else 0. Go wants -C to come first, and has room for one -toolexec. */
static size_t find_go_verb(const struct site *site, const char *line) {
    const char *flags = site_variable(site, "GOFLAGS");
    if (site->tracer || !site->build->kit || strstr(line, "toolexec") ||
        (flags && strstr(flags, "toolexec")))
        return 0;
    for (const char *word = line; (word = strstr(word, "go ")); word++)
        if ((word == line || strchr(" \t\n/(;&|", word[-1])) && !is_quoted(line, word) &&
            (text_starts_with(word, "go run ") || text_starts_with(word, "go test "))) {
            const char *end = strchr(word + strlen("go "), ' ');
            return text_starts_with(end, " -C") ? 0 : (size_t)(end - line);
        }
    return 0;
}

bool site_links_go(const struct site *site) {
    return find_go_verb(site, site->suite->command);
}

/* The checkout's files that traced runs have used, from its root; NULL after the last. */
static const char *used_file(const struct site *site, size_t index) {
    if (!site->survey)
        return NULL;
    const struct strings *first = &site->survey->common_files, *late = &site->survey->late_programs;
    if (index < first->count)
        return first->items[index];
    return index - first->count < late->count ? late->items[index - first->count] : NULL;
}

static bool has_used(const struct site *site, bool (*is_such)(const struct site *, const char *)) {
    for (size_t i = 0; used_file(site, i); i++)
        if (is_such(site, used_file(site, i)))
            return true;
    return false;
}

static bool is_layout(const struct site *site, const char *file) {
    (void)site;
    return path_is_layout(file);
}

bool site_find_used_file(const struct site *site, size_t index, struct path *file) {
    const char *name = used_file(site, index);
    if (!name)
        return false;
    *file = site_path(site, name);
    if (site_keeps_programs(site) && !is_library_name(path_name(name)))
        return true;
    *file = path_without_layout(file->text);
    /* A program of Go's has fewer layouts, of which the first is the file itself. */
    const unsigned counts[] = {LAYOUT_COUNT, GO_LAYOUTS};
    for (size_t i = 0; i < COUNT_OF(counts); i++) {
        struct path layout = path_format("%s.wick-%u", file->text, site->layout % counts[i]);
        if (file_exists(layout.text)) {
            *file = layout;
            break;
        }
    }
    return true;
}

/* Traced runs start the layouts of programs, but load libraries as they were linked. */
static bool is_varied(const struct site *site, const char *file) {
    if (path_is_layout(file))
        return true;
    struct path layout = path_format("%s.wick-0", file);
    if (is_library_name(path_name(file)))
        return file_exists(site_path(site, layout.text).text);
    return strings_contain(&site->survey->common_files, layout.text) ||
           strings_contain(&site->survey->late_programs, layout.text);
}

static bool is_fixed(const struct site *site, const char *file) {
    return elf_path_is_linked(site_path(site, file).text) && !is_varied(site, file);
}

bool site_keeps_programs(const struct site *site) {
    return site->survey && site->survey->keeps_programs;
}

bool site_has_layouts(const struct site *site) {
    if (!site->survey || site->survey->cannot_trace)
        return !site->build->has_fixed_libraries &&
               find_laid_out_program(site->build, site->suite->command);
    return !site_keeps_programs(site) && has_used(site, is_varied) && !has_used(site, is_fixed);
}

bool site_has_moved(const struct site *base, const struct site *head) {
    const char *file;
    for (size_t i = 0; (file = used_file(head, i)); i++)
        if (is_fixed(head, file) &&
            code_has_moved(site_path(base, file).text, site_path(head, file).text))
            return true;
    return false;
}

static bool is_opaque(const char *path) {
    struct mapped_file file;
    struct elf elf;
    bool opaque = mapped_file_open(path, &file) && elf_has_magic(file) &&
                  (!elf_read(file, &elf) || elf.header->e_machine != EM_X86_64 ||
                   elf.header->e_type != ET_DYN || !elf_section(&elf, ".symtab"));
    mapped_file_close(&file);
    return opaque;
}

bool site_differs_only_opaquely(const struct site *base, const struct site *head) {
    const char *file;
    for (size_t i = 0; (file = used_file(head, i)); i++) {
        struct path old = site_path(base, file), new = site_path(head, file);
        bool is_absent = !file_exists(old.text) && !file_exists(new.text);
        if (!is_absent && !directory_exists(new.text) && !files_are_equal(old.text, new.text) &&
            !(is_opaque(old.text) && is_opaque(new.text)))
            return false;
    }
    return text_equal(base->suite->command, head->suite->command);
}

/* A command's program may act on its own name, so it is exchanged by its launcher. */
const char *site_name_layout(const struct site *site, struct arena *arena, const char *line) {
    size_t end = find_go_verb(site, line);
    if (end)
        return arena_format(arena, "%.*s " GO_LAYOUT_FLAG "%s", (int)end, line, site->build->kit,
                            line + end);
    end = find_laid_out_program(site->build, line);
    if (!end || site_keeps_programs(site) || text_equal(site->suite->kind->key, "command"))
        return line;
    return arena_format(arena, "%.*s.wick-%u%s", (int)end, line,
                        site->layout % site->build->layout_count, line + end);
}

/* The library adds to the start of every program that has no layouts, so timed runs get it only
 * where it has been seen to be of use. */
static bool exchanges_programs(const struct site *site, const struct process_options *options) {
    return !site_keeps_programs(site) && !path_is_layout(options->argv[0]) &&
           (site->tracer || has_used(site, is_layout) ||
            find_laid_out_program(site->build, site->suite->command));
}

static const char *preload_exchanger(const struct site *site, struct arena *arena) {
    return arena_format(arena, "LD_PRELOAD=%s/programs/liblayouts %s", site->build->kit,
                        site_preloads(site).text);
}

bool site_choose_layout(const struct site *site, struct arena *arena,
                        struct process_options *options, struct error *err) {
    const struct build *build = site->build;
    if (site_links_go(site) &&
        !site_set_variable(arena, options,
                           arena_format(arena, GO_LAYOUT_VARIABLE "=%u", site->layout % GO_LAYOUTS),
                           err))
        return false;
    if (!build->layout_count)
        return true;
    unsigned layout = site->layout % build->layout_count;
    return site_set_variable(arena, options, arena_format(arena, "WICK_LAYOUT=%u", layout), err) &&
           (!exchanges_programs(site, options) ||
            site_set_variable(arena, options, preload_exchanger(site, arena), err)) &&
           (!build->layout_loader || site->tracer ||
            site_set_variable(arena, options,
                              arena_format(arena, "LD_AUDIT=%s", build->layout_loader), err));
}
