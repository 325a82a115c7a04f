#include "runner/survey/stand_in.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/needs.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

bool is_library_name(const char *name) {
    return text_ends_with(name, ".so") || strstr(name, ".so.");
}

bool path_is_of_system(const char *path) {
    return name_matches("/usr/bin/* /usr/sbin/* /bin/* /sbin/*", path);
}

struct path lookup_path(const struct lookup *lookup, const char *own) {
    return path_format("%s/%s", lookup->inventory->root, own);
}

static bool is_file_or_layout(const char *path, const char *file) {
    return text_starts_with(path, file) &&
           (!path[strlen(file)] || text_starts_with(path + strlen(file), ".wick-"));
}

bool lookup_loaded(const struct lookup *lookup, const char *own, const char *program) {
    const struct trace *trace = lookup->trace;
    char real[PATH_MAX];
    if (!realpath(lookup_path(lookup, own).text, real))
        return false;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->own && use->kind != RECORD_LOOKED && is_file_or_layout(use->path, real) &&
            !(lookup->use && lookup->use->is_of_server && !use->is_of_server) &&
            (!program || text_equal(use->program, program)))
            return true;
    return false;
}

bool use_is_code(const struct trace *trace, const struct use *use) {
    return use->kind == RECORD_EXECUTED ||
           (use->kind == RECORD_READ && (is_library_name(use->name) || language_of(trace, use)));
}

/* Tools and dependencies that were installed into the working tree. */
static bool is_in_environment(const char *working_tree, const char *path) {
    for (struct path folder = path_above(path); strlen(folder.text) > strlen(working_tree);
         folder = path_above(folder.text))
        if (name_matches(".* node_modules *-packages vendor", path_name(folder.text)) ||
            folder_has(folder.text, "pyvenv.cfg") || folder_has(folder.text, "conda-meta"))
            return true;
    return false;
}

static bool ran_own_code(const struct trace *trace) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->own && use_is_code(trace, use))
            return true;
    return false;
}

static bool is_in_working_tree(const struct lookup *lookup, struct stand_in *found) {
    const struct inventory *inventory = lookup->inventory;
    const struct use *use = lookup->use;
    const char *relative = use->own || !inventory->working_tree
                               ? NULL
                               : path_within(inventory->working_tree, use->path);
    if (!relative || !use_is_code(lookup->trace, use))
        return false;
    found->advice = "name it by a path inside the checkout, which is the current folder";
    const char *name = path_name(relative);
    struct strings files = inventory_named(inventory, name);
    /* Built by hand, most likely. Beside code of the checkout's, it may well be a tool. */
    if (!strings_contain(&files, relative)) {
        found->origin = "from the working tree";
        found->advice =
            "make it under 'build', and name it by a path inside the checkout, which is "
            "the current folder";
        return !ran_own_code(lookup->trace) &&
               !is_in_environment(inventory->working_tree, use->path) &&
               use->kind == RECORD_EXECUTED && !files.count;
    }

    const struct language *language = language_of(lookup->trace, use);
    found->own = relative;
    found->folder = language_root(lookup_path(lookup, relative).text);
    found->variable = use->kind == RECORD_EXECUTED ? "PATH"
                      : language                   ? language->variable
                                                   : "LD_LIBRARY_PATH";
    return true;
}

/* Objects are shared between checkouts, and one may have compiled in the path of the first. */
static bool is_in_other_checkout(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    const char *own = use->own ? NULL : build_path_within(use->path, lookup->inventory->root);
    if (!own || !file_exists(lookup_path(lookup, own).text) || directory_exists(use->path) ||
        files_are_equal(use->path, lookup_path(lookup, own).text))
        return false;
    found->own = own;
    found->advice = "set CCACHE_DISABLE=1 and an empty RUSTC_WRAPPER in 'build', so that no object "
                    "comes from another checkout";
    return true;
}

/* A server that has none of the code under test may be the same for both sides. */
static bool is_fixture(const struct inventory *inventory, const char *own) {
    return name_matches(MOCK_NAMES, path_name(own)) ||
           (path_is_aside(own) && is_code_name(own) &&
            !needs_module(inventory, own, &(struct strings){0}));
}

bool stand_in_find(const struct inventory *inventory, const struct trace *trace,
                   struct stand_in *found) {
    static bool (*const kinds[])(const struct lookup *, struct stand_in *) = {
        is_in_other_checkout,  is_in_working_tree,       stand_in_is_library,
        stand_in_is_program,   stand_in_is_module,       stand_in_is_node_package,
        stand_in_is_jar,       stand_in_is_product,      stand_in_is_unbuilt,
        stand_in_is_published, stand_in_is_served_module};
    /* Compiled files go first: the folder with a package's compiled part has the rest of it too. */
    for (int is_compiled = 1; is_compiled >= 0; is_compiled--) {
        for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
            if (is_library_name(use->name) != is_compiled ||
                (use->kind != RECORD_READ && use->kind != RECORD_EXECUTED))
                continue;
            for (size_t i = 0; i < COUNT_OF(kinds); i++) {
                found->use = use;
                found->own = found->asker = found->variable = NULL;
                if (!kinds[i](&(struct lookup){inventory, trace, use}, found))
                    continue;
                if (use->is_of_server && trace->caller) {
                    if (found->own && is_fixture(inventory, found->own))
                        break;
                    found->variable = NULL;
                    found->advice = "that is in a server which was running already, so end it, and "
                                    "start the checkout's in 'prepare'";
                }
                return true;
            }
        }
    }
    return false;
}

bool trace_has_own_module(const struct trace *trace) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        const struct language *language = use->own ? language_of(trace, use) : NULL;
        if (language && language->variable)
            return true;
    }
    return false;
}

static bool has_installed_namesake(const struct lookup *lookup, const char *own) {
    struct arena scratch = {0};
    bool has = access(lookup_path(lookup, own).text, X_OK) == 0 &&
               path_find_program(&scratch, path_name(own));
    arena_release(&scratch);
    return has;
}

bool trace_may_load_more(const struct inventory *inventory, const struct trace *trace) {
    if (trace_has_own_module(trace))
        return true;
    const struct lookup lookup = {.inventory = inventory, .trace = trace};
    for (size_t i = 0; i < inventory->files.count; i++) {
        const char *file = inventory->files.items[i];
        if (!path_is_aside(file) &&
            (is_library_name(path_name(file)) || has_installed_namesake(&lookup, file)) &&
            !lookup_loaded(&lookup, file, NULL))
            return true;
    }
    return false;
}
