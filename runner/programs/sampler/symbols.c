/* Names and lines, from libdw and libiberty. Each file is read once, for all processes. */
#include "sampler.h"

#include <demangle.h>
#include <dwarf.h>
#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_NAME = 500, DEEPEST_INLINING = 64 };

struct symbol {
    Dwarf_Addr start, end;
    const char *name;
    bool was_looked_up;
    bool has_entry;
    Dwarf_Die entry; /* in the debug information, where the search for it is slow */
};

struct object {
    struct object *next;
    char *path;
    Dwfl_Module *module;    /* NULL: it cannot be read */
    struct symbol *symbols; /* by address, since libdw would search them one by one */
    size_t symbol_count;
    bool has_lines;
    void *places; /* a tsearch tree */
};

struct place {
    Dwarf_Addr address;
    char *frames;
};

/* Of several names for one address, the one with the fewest underscores in front comes last. */
static int by_start(const void *left_item, const void *right_item) {
    const struct symbol *left = left_item, *right = right_item;
    if (left->start != right->start)
        return left->start > right->start ? 1 : -1;
    int order = (int)strspn(right->name, "_") - (int)strspn(left->name, "_");
    return order ? order : strcmp(right->name, left->name);
}

static void read_symbols(struct object *object) {
    int count = dwfl_module_getsymtab(object->module);
    if (count <= 0)
        return;
    object->symbols = checked(calloc((size_t)count, sizeof *object->symbols));
    for (int i = 0; i < count; i++) {
        GElf_Sym symbol;
        GElf_Addr start;
        const char *name =
            dwfl_module_getsym_info(object->module, i, &symbol, &start, NULL, NULL, NULL);
        if (name && symbol.st_size && GELF_ST_TYPE(symbol.st_info) == STT_FUNC)
            object->symbols[object->symbol_count++] =
                (struct symbol){.start = start, .end = start + symbol.st_size, .name = name};
    }
    qsort(object->symbols, object->symbol_count, sizeof *object->symbols, by_start);

    /* A distribution's separate files give names. Their lines are slow to unpack, and not ours. */
    const char *separate = NULL;
    dwfl_module_info(object->module, NULL, NULL, NULL, NULL, NULL, NULL, &separate);
    object->has_lines = !separate;
}

static struct object *open_object(const char *path) {
    /* Unlike libdw's standard search, this one never asks a debuginfod server. */
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = dwfl_build_id_find_debuginfo};
    static struct object *objects;
    for (struct object *object = objects; object; object = object->next)
        if (strcmp(object->path, path) == 0)
            return object;

    struct object *object = checked(malloc(sizeof *object));
    Dwfl *session = checked(dwfl_begin(&callbacks));
    *object = (struct object){.next = objects,
                              .path = checked(strdup(path)),
                              .module = dwfl_report_elf(session, path, path, -1, 0, true)};
    if (dwfl_report_end(session, NULL, NULL) == 0 && object->module)
        read_symbols(object);
    return objects = object;
}

static struct symbol *find_symbol(const struct object *object, Dwarf_Addr address) {
    size_t low = 0, high = object->symbol_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (object->symbols[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low && address < object->symbols[low - 1].end ? &object->symbols[low - 1] : NULL;
}

/* The outermost function, inlined or not, that lies within `scope` and holds the address.
 * dwarf_getscopes would miss those in namespaces, as all of Rust's are. */
static bool find_function(Dwarf_Die *scope, Dwarf_Addr address, Dwarf_Die *found) {
    Dwarf_Die child;
    for (int end = dwarf_child(scope, &child); !end; end = dwarf_siblingof(&child, &child)) {
        int tag = dwarf_tag(&child);
        bool is_function = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_function && dwarf_haspc(&child, address) > 0) {
            *found = child;
            return true;
        }
        if (tag != DW_TAG_inlined_subroutine && find_function(&child, address, found))
            return true;
    }
    return false;
}

/* Each unit is asked, since clang and Go write no index of their addresses. */
static bool find_entry(const struct object *object, Dwarf_Addr address, Dwarf_Die *entry) {
    Dwarf_Addr bias;
    for (Dwarf_Die *unit = NULL; (unit = dwfl_module_nextcu(object->module, unit, &bias));)
        if (dwarf_haspc(unit, address) > 0 && find_function(unit, address, entry))
            return true;
    return false;
}

static const char *text_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

/* The same whether the function was inlined or not. */
static const char *name_of(Dwarf_Die *function) {
    const char *mangled = text_of(function, DW_AT_linkage_name);
    return mangled ? mangled : dwarf_diename(function);
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &number) == 0 ? number : 0;
}

static void write_field(FILE *out, const char *text, size_t longest) {
    fputc('\t', out);
    for (size_t i = 0; text && text[i] && i < longest; i++)
        fputc(text[i] == '\t' || text[i] == '\n' ? ' ' : text[i], out);
}

struct source {
    const char *folder; /* in which it was compiled */
    const char *file;
    int line;
};

static void write_frame(FILE *out, const struct object *object, const char *name,
                        struct source source) {
    char *demangled = name ? cplus_demangle(name, DMGL_AUTO) : NULL;
    char *path = NULL;
    if (source.folder && source.file && *source.file != '/' &&
        asprintf(&path, "%s/%s", source.folder, source.file) < 0)
        die("allocate memory");
    write_field(out, demangled ? demangled : name, LONGEST_NAME);
    write_field(out, object->path, SIZE_MAX);
    write_field(out, path ? path : source.file, SIZE_MAX);
    fprintf(out, "\t%d\n", source.line);
    free(path);
    free(demangled);
}

/* Writes the inlined functions, and returns the place in the symbol's own function. */
static struct source write_inlined(FILE *out, const struct object *object, Dwarf_Die *entry,
                                   Dwarf_Addr address) {
    Dwarf_Die unit, scopes[DEEPEST_INLINING] = {*entry};
    Dwarf_Files *files;
    if (!dwarf_diecu(entry, &unit, NULL, NULL) || dwarf_getsrcfiles(&unit, &files, NULL) != 0)
        return (struct source){0};
    Dwarf_Line *line = dwarf_getsrc_die(&unit, address);
    struct source source = {text_of(&unit, DW_AT_comp_dir), dwarf_linesrc(line, NULL, NULL), 0};
    dwarf_lineno(line, &source.line);

    size_t depth = 0;
    while (depth + 1 < DEEPEST_INLINING &&
           find_function(&scopes[depth], address, &scopes[depth + 1]))
        depth++;
    for (Dwarf_Die *scope = &scopes[depth]; scope > scopes; scope--) {
        write_frame(out, object, name_of(scope), source);
        source.file = dwarf_filesrc(files, number_of(scope, DW_AT_call_file), NULL, NULL);
        source.line = (int)number_of(scope, DW_AT_call_line);
    }
    return source;
}

static char *describe(const struct object *object, Dwarf_Addr address) {
    struct symbol *symbol = find_symbol(object, address);
    if (symbol && object->has_lines && !symbol->was_looked_up) {
        symbol->was_looked_up = true;
        symbol->has_entry = find_entry(object, address, &symbol->entry);
    }
    char *text;
    size_t size;
    FILE *out = checked(open_memstream(&text, &size));
    if (symbol && symbol->has_entry)
        write_frame(out, object, name_of(&symbol->entry),
                    write_inlined(out, object, &symbol->entry, address));
    else
        write_frame(out, object, symbol ? symbol->name : NULL, (struct source){0});
    return checked(fclose(out) == 0 ? text : NULL);
}

static int by_address(const void *left_item, const void *right_item) {
    const struct place *left = left_item, *right = right_item;
    return (left->address > right->address) - (left->address < right->address);
}

const char *frames_at(const char *path, Dwarf_Addr address) {
    struct object *object = open_object(path);
    struct place **known = tfind(&(struct place){.address = address}, &object->places, by_address);
    if (known)
        return (*known)->frames;
    struct place *place = checked(malloc(sizeof *place));
    *place = (struct place){address, describe(object, address)};
    checked(tsearch(place, &object->places, by_address));
    return place->frames;
}
