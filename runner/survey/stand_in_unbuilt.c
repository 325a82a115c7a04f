/* Installed copies of a program of which the checkout has only the sources: an earlier step has
 * installed it, or the build does so only if it is missing. */
#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/products.h"
#include "runner/survey/stand_in.h"

#include <string.h>

enum { FEWEST_TEXTS = 3, SCRIPT_LIMIT = 1 << 24 };

static bool is_own_compiled_code(const struct lookup *lookup, const struct use *use) {
    return use->own && use->is_of_server == lookup->use->is_of_server &&
           !name_matches("*node_modules/* *site-packages/*", use->own) &&
           (use->kind == RECORD_EXECUTED || is_library_name(use->name)) &&
           elf_path_is_linked(use->path);
}

/* Whether the checkout has a compiled part in the run: a library, or a program with the texts of
 * `source`. For NULL, any program will do. */
static bool ran_compiled_code(const struct lookup *lookup, const char *source) {
    const struct trace *trace = lookup->trace;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (is_own_compiled_code(lookup, use) &&
            (!source || is_library_name(use->name) ||
             program_find_quotations(use->path, source).found >= FEWEST_TEXTS))
            return true;
    return false;
}

/* Whether build tools would give the program of that source this name. */
static bool is_called(const struct lookup *lookup, const char *own, const char *name) {
    struct path folder = path_above(lookup_path(lookup, own).text);
    if (text_matches(path_format("%s.*", name).text, path_name(own)))
        return true;
    if (text_ends_with(own, ".go"))
        return text_equal(path_name(folder.text), name) ||
               text_equal(path_name(folder_go_module(folder.text).text), name);
    return text_equal(path_name(own), "main.rs") &&
           text_equal(folder_crate(path_above(folder.text).text).text, name);
}

/* Not a rule that is only named after the tool which it runs, as `vet:` is. */
static bool makes_target(const char *line, const char *name) {
    static const char *const forms[][2] = {
        {"", ":*.[co]"},    {"", ":*.[co] *"},          {"", ":*OBJ*"},
        {"*-o ", " *"},     {"*add_executable(", " *"}, {"*executable('", "'*"},
        {"name = \"", "\""}};
    for (size_t i = 0; i < COUNT_OF(forms); i++)
        if (text_matches(path_format("%s%s%s", forms[i][0], name, forms[i][1]).text, line))
            return true;
    return false;
}

static bool has_main(const char *source) {
    return file_mentions(source, " main(") || file_mentions(source, "\nmain(") ||
           file_mentions(source, " main (") || file_mentions(source, "\nmain (");
}

/* What is known of the program before any source is looked at. */
struct suspicion {
    bool is_mentioned, is_target;
    bool is_alone; /* none of the checkout's compiled code ran */
    /* A library's program may lie in `tools`, but so may what only prepares the input. */
    bool may_lie_aside;
};

static void read_script(const char *path, const char *name, struct suspicion *suspicion) {
    struct buffer text = {0};
    char *cursor = file_read(path, SCRIPT_LIMIT, &text, &(struct error){0}) ? text.data : NULL;
    for (char *line; !suspicion->is_target && cursor && (line = text_next_line(&cursor));) {
        if (strstr(line, name)) {
            suspicion->is_mentioned = true;
            suspicion->is_target = makes_target(line, name);
        }
    }
    buffer_release(&text);
}

static void read_build_scripts(const struct lookup *lookup, struct suspicion *suspicion) {
    static const char *const scripts[] = {"Makefile",    "makefile",   "CMakeLists.txt",
                                          "meson.build", "Cargo.toml", "GNUmakefile"};
    for (size_t i = 0; i < COUNT_OF(scripts); i++) {
        struct strings files = inventory_find(lookup->inventory, scripts[i], strlen(scripts[i]));
        for (size_t k = 0; k < files.count; k++)
            read_script(lookup_path(lookup, files.items[k]).text, lookup->use->name, suspicion);
    }
}

static bool is_made_from(const struct lookup *lookup, const char *own, struct suspicion suspicion) {
    const struct use *use = lookup->use;
    bool is_aside = path_is_aside(own);
    if (is_aside && !suspicion.may_lie_aside)
        return false;
    struct path source = lookup_path(lookup, own);
    bool has_name = suspicion.is_target || is_called(lookup, own, use->name);
    if (!(has_name || suspicion.is_mentioned) || !has_main(source.text))
        return false;
    struct quotations texts = program_find_quotations(use->path, source.text);
    if (has_name && suspicion.is_alone && !is_aside && !path_is_of_system(use->path))
        return texts.found || texts.sought < FEWEST_TEXTS;
    return texts.found >= FEWEST_TEXTS && 3 * texts.found >= texts.sought &&
           !ran_compiled_code(lookup, source.text);
}

/* As `go run` and `cargo run` do, before they start what they have made of it. */
static bool was_consulted(const struct trace *trace, const char *own) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (text_equal(use->own, own) &&
            name_matches("go cargo rustc zig *make ninja cc1* clang* ccache",
                         path_name(use->program)))
            return true;
    return false;
}

static bool was_built_since_checkout(const struct lookup *lookup) {
    const char *path = lookup->use->path;
    return path_was_installed(lookup->inventory->root, path) &&
           path_changed_at(path) >= path_changed_at(lookup_path(lookup, ".git/HEAD").text);
}

bool stand_in_is_unbuilt(const struct lookup *lookup, struct stand_in *found) {
    /* The head is built first and tried last. If its build alone has installed the program, the
     * base would seem to be at fault. */
    static struct path last_refused;
    const struct use *use = lookup->use;
    if (use->own || use->kind != RECORD_EXECUTED || text_matches(GO_CACHED_PROGRAMS, use->path) ||
        !elf_path_is_linked(use->path) ||
        (was_built_since_checkout(lookup) && !text_equal(last_refused.text, use->path)))
        return false;
    struct suspicion suspicion = {.is_alone = !ran_compiled_code(lookup, NULL)};
    /* Beside other code of the checkout's, the system's `zstd` just unpacks the input. */
    if (!suspicion.is_alone && path_is_of_system(use->path))
        return false;
    read_build_scripts(lookup, &suspicion);
    suspicion.may_lie_aside =
        suspicion.is_target && suspicion.is_alone && !trace_has_own_module(lookup->trace);
    const struct strings *files = &lookup->inventory->files;
    for (size_t i = 0; !found->own && i < files->count; i++) {
        const char *own = files->items[i];
        if (name_matches(C_SOURCES " *.go *.rs", path_name(own)) &&
            is_made_from(lookup, own, suspicion) && !was_consulted(lookup->trace, own))
            found->own = own;
    }
    if (found->own)
        last_refused = path_format("%s", use->path);
    found->advice = "have 'build' make it inside the checkout, and run it by that path";
    return found->own;
}
