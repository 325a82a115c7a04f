/* Installed copies of shared libraries, programs and jars. */
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <string.h>
#include <unistd.h>

static bool is_own_program(const struct lookup *lookup, const char *program) {
    return path_within(lookup->inventory->root, program);
}

static bool ran_own_program(const struct lookup *lookup) {
    for (size_t i = 0; i < lookup->trace->count; i++)
        if (is_own_program(lookup, lookup->trace->uses[i].program))
            return true;
    return false;
}

/* By the checkout's own code, and not by way of another installed library. */
static bool is_linked_directly(const struct lookup *lookup) {
    const struct trace *trace = lookup->trace;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->own && (use->kind == RECORD_EXECUTED || is_library_name(use->name)) &&
            !name_matches("*node_modules/* *site-packages/*", use->own) &&
            elf_needs(use->path, lookup->use->name))
            return true;
    return false;
}

static size_t common_length(const char *one, const char *other) {
    size_t length = 0;
    while (one[length] && one[length] == other[length])
        length++;
    return length;
}

/* A library that has the name asked for can take the installed one's place. Of several, the one
 * nearest to the program does. With another version in its name, or a static one, it cannot. */
bool stand_in_is_library(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    if (use->own || !is_library_name(use->name) || language_of(lookup->trace, use))
        return false;
    /* A tool that runs the benchmarks may use the installed library for ends of its own. */
    bool is_tool = !is_own_program(lookup, use->program);
    if (is_tool && ran_own_program(lookup))
        return false;
    size_t stem = (size_t)(strstr(use->name, ".so") - use->name) + 1, best = 0;
    struct strings files = inventory_find(lookup->inventory, use->name, stem);
    for (size_t i = 0; i < files.count; i++) {
        const char *own = files.items[i];
        struct path path = lookup_path(lookup, own);
        bool fits = text_equal(path_name(own), use->name);
        if (!name_matches("so so.* a", path_name(own) + stem) ||
            name_matches("*fixtures/* *testdata/*", own) ||
            !libraries_are_alike(path.text, use->path))
            continue;
        if (lookup_loaded(lookup, own, is_tool ? NULL : use->program))
            return false;
        size_t rank = fits ? 2 + common_length(path.text, use->program)
                           : !path_is_aside(own) && is_linked_directly(lookup);
        if (rank > best) {
            best = rank;
            found->own = own;
            found->variable = fits ? "LD_LIBRARY_PATH" : NULL;
            found->folder = path_above(path.text);
        }
    }
    found->advice = "link with the checkout's, and name no other in an rpath or in dlopen";
    return found->own;
}

static bool is_compiled(const char *path) {
    struct mapped_file file;
    bool compiled = mapped_file_open(path, &file) && elf_has_magic(file);
    mapped_file_close(&file);
    return compiled;
}

static bool is_version_of(const struct lookup *lookup, const char *own, const char *path) {
    const struct use *use = lookup->use;
    bool compiled = is_compiled(path);
    if (compiled != is_compiled(use->path))
        return false;
    if (texts_are_alike(path, use->path, compiled ? 3 : 1))
        return true;
    if (path_is_aside(own))
        return false;
    bool is_of_system = path_is_of_system(use->path);
    /* A wrapper names the program that it wraps. */
    if (!compiled)
        return !is_of_system && !file_mentions(path, use->name);
    /* Beside other code of the checkout's, the system's `sort` is just that. */
    return !is_of_system || !(ran_own_program(lookup) || trace_has_own_module(lookup->trace));
}

bool stand_in_is_program(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    if (use->own || use->kind != RECORD_EXECUTED || text_matches(GO_CACHED_PROGRAMS, use->path))
        return false;
    struct strings files = inventory_named(lookup->inventory, use->name);
    for (size_t i = 0; i < files.count; i++) {
        struct path path = lookup_path(lookup, files.items[i]);
        if (lookup_loaded(lookup, files.items[i], NULL))
            return false;
        if (!found->own && access(path.text, X_OK) == 0 &&
            is_version_of(lookup, files.items[i], path.text)) {
            found->own = files.items[i];
            found->folder = path_above(path.text);
        }
    }
    found->variable = "PATH";
    found->advice = "run it by its path in the checkout";
    return found->own;
}

/* The checkout's source file for "a/b/C.class", or NULL. */
static const char *find_source(const struct inventory *inventory, const char *class) {
    const char *name = path_name(class);
    size_t stem = strlen(name) - strlen("class"), folders = (size_t)(name - class);
    struct strings files = inventory_find(inventory, name, stem);
    for (size_t i = 0; i < files.count; i++) {
        const char *own = files.items[i], *own_name = path_name(own);
        if (name_matches("java kt scala groovy", own_name + stem) && !path_is_aside(own) &&
            (size_t)(own_name - own) >= folders && memcmp(own_name - folders, class, folders) == 0)
            return own;
    }
    return NULL;
}

/* The class path is searched in order, and a jar is opened when the search first gets to it. */
static bool was_provided(const struct lookup *lookup, const char *class) {
    const struct trace *trace = lookup->trace;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        if (!use->own)
            continue;
        if (text_ends_with(use->own, class) ||
            (use < lookup->use && use->kind == RECORD_READ && text_ends_with(use->name, ".jar") &&
             file_mentions(use->path, class)))
            return true;
    }
    return false;
}

static size_t little_endian(const unsigned char *bytes, size_t size) {
    size_t value = 0;
    while (size)
        value = value << 8 | bytes[--size];
    return value;
}

/* Where the list of a zip file's entries starts; the file's size if it has none. */
static size_t find_entries(struct mapped_file zip) {
    enum { END_SIZE = 22, LIST_SIZE_AT = 12 };
    for (size_t end = zip.size; end >= END_SIZE; end--) {
        const unsigned char *record = zip.bytes + end - END_SIZE;
        size_t size = little_endian(record + LIST_SIZE_AT, 4);
        if (memcmp(record, "PK\5\6", 4) == 0 && size <= end - END_SIZE)
            return end - END_SIZE - size;
    }
    return zip.size;
}

bool stand_in_is_jar(const struct lookup *lookup, struct stand_in *found) {
    enum { ENTRY_SIZE = 46, LENGTHS_AT = 28 };
    const struct use *use = lookup->use;
    struct mapped_file jar;
    if (use->own || !text_ends_with(use->name, ".jar") || !language_of(lookup->trace, use) ||
        !mapped_file_open(use->path, &jar))
        return false;
    bool is_shadowed = false;
    for (size_t at = find_entries(jar); !is_shadowed && at + ENTRY_SIZE <= jar.size;) {
        const unsigned char *entry = jar.bytes + at, *lengths = entry + LENGTHS_AT;
        size_t length = little_endian(lengths, 2);
        at += ENTRY_SIZE + length + little_endian(lengths + 2, 2) + little_endian(lengths + 4, 2);
        if (memcmp(entry, "PK\1\2", 4) != 0 || at > jar.size)
            break;
        struct path class = path_format("%.*s", (int)length, (const char *)entry + ENTRY_SIZE);
        bool is_class = text_ends_with(class.text, ".class") && !strstr(class.text, "-info.");
        const char *source = is_class ? find_source(lookup->inventory, class.text) : NULL;
        is_shadowed = source && was_provided(lookup, class.text);
        found->own = found->own ? found->own : source;
    }
    mapped_file_close(&jar);
    found->advice = "put the checkout's classes first on the class path";
    return found->own && !is_shadowed;
}
