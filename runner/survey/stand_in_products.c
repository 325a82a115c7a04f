/* Programs and libraries that every build puts in one place outside its checkout, as `go install`
 * and `make install` do. Only the last build's is there. */
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <string.h>

static const char SOURCES[] = C_SOURCES " *.go *.rs *.zig";

/* A tool or a dependency does no harm while the `writer`, if one is given, has the same sources. */
static bool may_differ(const struct inquiry *inquiry, const char *own, const char *writer) {
    return !writer || !path_is_aside(own) ||
           (!text_equal(writer, inquiry->inventory->root) &&
            !files_are_equal(inquiry_path(inquiry, own).text,
                             path_format("%s/%s", writer, own).text));
}

static bool has_source(const struct inquiry *inquiry, const char *patterns, const char *writer) {
    const struct strings *files = &inquiry->inventory->files;
    for (size_t i = 0; i < files->count; i++)
        if (name_matches(patterns, files->items[i]) && may_differ(inquiry, files->items[i], writer))
            return true;
    return false;
}

/* A shell script only starts other programs, and so does any script of a compiled project. */
static bool ran_own_work(const struct inquiry *inquiry) {
    const struct trace *trace = inquiry->trace;
    bool ran_script = false;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        if (!use->own || !use_is_code(trace, use))
            continue;
        if (elf_path_is_linked(use->path))
            return true;
        ran_script |= use->kind == RECORD_READ && !name_matches("*/sh */bash */dash", use->program);
    }
    return ran_script && !has_source(inquiry, SOURCES, inquiry->inventory->root);
}

/* With -trimpath, Go names a source by its module, a version if that is replaced, and the path from
 * its go.mod. One that was named on its command line could lie anywhere. */
static bool is_go_name_of(const struct inquiry *inquiry, const char *text, const char *own) {
    if (name_matches("./*.go command-line-arguments/*.go", text))
        return true;
    size_t length = strlen(text);
    for (const char *rest = own; rest; rest = strchr(rest, '/'), rest += rest != NULL) {
        size_t module = length - strlen(rest) - 1, plain = strcspn(text, "@");
        if (module >= length || text[module] != '/' || !text_ends_with(text, rest))
            continue;
        struct path folder =
            inquiry_path(inquiry, path_format("%.*s", (int)(rest - own), own).text);
        struct path name = path_format("%.*s", (int)(plain < module ? plain : module), text);
        if (*name.text && text_equal(folder_go_module(folder.text).text, name.text))
            return true;
    }
    return false;
}

/* Debug information has a source's path. A symbol table has its bare name, which any namesake may
 * account for. */
static bool is_own_source(const struct inquiry *inquiry, const char *text, const char *writer) {
    const char *name = path_name(text), *own = build_path_within(text, inquiry->inventory->root);
    if (!strchr(name, '.') || !name_matches(SOURCES, name))
        return false;
    bool is_own = false, is_bare = name == text;
    struct strings files = inventory_find(inquiry->inventory, name, strlen(name) + 1);
    for (size_t i = 0; i < files.count; i++) {
        if (own ? !text_equal(own, files.items[i])
                : !is_bare && !is_go_name_of(inquiry, text, files.items[i]))
            continue;
        if (may_differ(inquiry, files.items[i], writer))
            is_own = true;
        else if (is_bare)
            return false;
    }
    return is_own;
}

static bool names_own_source(const struct inquiry *inquiry, const char *writer) {
    struct mapped_file file;
    if (!mapped_file_open(inquiry->use->path, &file))
        return false;
    bool has = false;
    const char *text = (const char *)file.bytes, *end = text + file.size;
    for (const char *nul; !has && (nul = memchr(text, 0, (size_t)(end - text))); text = nul + 1)
        has = is_own_source(inquiry, text, writer);
    mapped_file_close(&file);
    return has;
}

/* A stripped file has no symbols for its sources, but for the C runtime's. Link-time optimisation
 * loses some: clang's leaves one name in their place, and gcc's may leave no sign. */
static bool names_all_sources(const struct inquiry *inquiry) {
    const char *path = inquiry->use->path;
    struct mapped_file file;
    struct elf elf;
    struct elf_table table = {0};
    if (mapped_file_open(path, &file) && elf_read(file, &elf))
        table = elf_table(&elf, elf_section(&elf, ".symtab"), sizeof(Elf64_Sym));
    bool has_name = false, is_merged = build_has_run(inquiry->inventory->root, "lto1");
    for (size_t i = 0; i < table.count; i++) {
        const Elf64_Sym *symbol = (const Elf64_Sym *)table.items + i;
        if (ELF64_ST_TYPE(symbol->st_info) != STT_FILE)
            continue;
        const char *name = elf_text(&elf, table.link, symbol->st_name);
        has_name |= name_matches(SOURCES, name) && !name_matches("crt* init.c abi-note.c", name);
        is_merged |= text_equal(name, "ld-temp.o");
    }
    mapped_file_close(&file);
    return has_name && !is_merged;
}

/* A file that does not say what it was made of may come from any source in its language. Go's
 * always do. What a package manager has installed is a module, and known by its name. */
static bool has_own_source(const struct inquiry *inquiry, const char *writer) {
    const char *path = inquiry->use->path;
    if (!elf_path_is_linked(path))
        return false;
    if (names_own_source(inquiry, writer))
        return true;
    if (elf_path_has_section(path, GO_SECTION) ||
        name_matches("*-packages/* */node_modules/*", path))
        return false;
    return file_mentions(path, "/rustc/")
               ? has_source(inquiry, "*.rs", writer)
               : !names_all_sources(inquiry) && has_source(inquiry, C_SOURCES " *.zig", writer);
}

static bool find_writer(const struct inquiry *inquiry, char writer[PATH_MAX]) {
    const struct use *use = inquiry->use;
    return !use->own &&
           (use->kind == RECORD_EXECUTED ||
            (use->kind == RECORD_READ && is_library_name(use->name))) &&
           build_find_writer(inquiry->inventory->root, use->path, writer);
}

static bool is_product(const struct inquiry *inquiry, const char *writer) {
    return !ran_own_work(inquiry) || has_own_source(inquiry, writer);
}

bool stand_in_is_product(const struct inquiry *inquiry, struct stand_in *found) {
    char writer[PATH_MAX];
    found->origin = "as the last build left it";
    found->advice = "have 'build' put it inside the checkout, and name it by that path";
    return find_writer(inquiry, writer) && !text_equal(writer, inquiry->inventory->root) &&
           is_product(inquiry, writer);
}

bool trace_has_outside_product(const struct inventory *inventory, const struct trace *trace) {
    char writer[PATH_MAX];
    struct inquiry inquiry = {inventory, trace, trace->uses};
    for (; inquiry.use < trace->uses + trace->count; inquiry.use++)
        if (find_writer(&inquiry, writer) && is_product(&inquiry, NULL))
            return true;
    return false;
}
