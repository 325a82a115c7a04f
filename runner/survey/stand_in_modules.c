/* Installed copies of the modules of interpreted languages. */
#include "core/base/text.h"
#include "runner/survey/likeness.h"
#include "runner/survey/stand_in.h"

#include <string.h>

enum { PYTHON, NODE, RUBY, PERL, LUA, PHP, JAVA, SHELL, LANGUAGE_COUNT };

static const struct language languages[LANGUAGE_COUNT] = {
    [PYTHON] = {"*.py *.cpython-*.so *.abi3.so *.pypy*.so", "*/bin/python* */encodings/*.py",
                "PYTHONPATH"},
    [NODE] = {"*.js *.[cm]js *.ts *.node *.wasm", "*/node */nodejs */bun */deno", "NODE_PATH"},
    [RUBY] = {"*.rb", "*/bin/ruby*", "RUBYLIB"},
    [PERL] = {"*.p[lm]", "*/bin/perl*", "PERL5LIB"},
    [LUA] = {"*.lua", "*/bin/lua*", NULL},
    [PHP] = {"*.php", "*/bin/php*", NULL},
    [JAVA] = {"*.jar *.class *.java", "*/libjvm.so", NULL},
    [SHELL] = {"*.sh *.bash", "*/bin/*sh", NULL},
};

static bool runs(const struct trace *trace, const char *program, const struct language *language) {
    if (name_matches(language->runtimes, program))
        return true;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->kind == RECORD_READ && text_equal(use->program, program) &&
            name_matches(language->runtimes, use->path))
            return true;
    return false;
}

const struct language *language_of(const struct trace *trace, const struct use *use) {
    for (size_t i = 0; use->kind == RECORD_READ && i < LANGUAGE_COUNT; i++)
        if (name_matches(languages[i].files, use->name))
            return runs(trace, use->program, &languages[i]) ? &languages[i] : NULL;
    return NULL;
}

bool is_code_name(const char *name) {
    for (size_t i = 0; i < LANGUAGE_COUNT; i++)
        if (name_matches(languages[i].files, name))
            return true;
    return is_library_name(name);
}

struct path language_root(const char *path) {
    struct path folder = path_above(path);
    while (name_matches(languages[PYTHON].files, path) && *folder.text &&
           folder_has(folder.text, "__init__.py"))
        folder = path_above(folder.text);
    return folder;
}

static bool has_python_manifest(const char *folder) {
    return folder_has(folder, "pyproject.toml") || folder_has(folder, "setup.py") ||
           folder_has(folder, "setup.cfg");
}

static bool is_root_of_python_project(const char *folder) {
    return has_python_manifest(folder) || (name_matches("src lib python", path_name(folder)) &&
                                           has_python_manifest(path_above(folder).text));
}

/* Both have the same name in an import, and the checkout's is one that the project installs. */
static bool is_same_python_module(const struct lookup *lookup, const char *path) {
    const char *loaded = lookup->use->path;
    struct path root = language_root(path), other_root = language_root(loaded);
    const char *module = path_within(root.text, path);
    if (!text_equal(module, path_within(other_root.text, loaded)))
        return false;
    if (is_library_name(path_name(path)) || texts_are_alike(path, loaded, 1))
        return true;
    bool is_standard = folder_has(other_root.text, "os.py");
    return !is_standard && is_root_of_python_project(root.text);
}

static bool is_same_module(const struct lookup *lookup, const struct language *language,
                           const char *path) {
    const char *loaded = lookup->use->path;
    bool has_same_folder =
        text_equal(path_name(path_above(path).text), path_name(path_above(loaded).text));
    if (language != &languages[PYTHON])
        return texts_are_alike(path, loaded, has_same_folder ? 1 : 3);
    return (has_same_folder || !text_equal(path_name(path), "__init__.py")) &&
           is_same_python_module(lookup, path);
}

bool stand_in_is_module(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    /* The build's own environment holds a copy of the checkout, or else a published release. */
    if (use->own && (!strstr(use->own, "site-packages/") || strstr(use->name, "version") ||
                     !text_ends_with(use->name, ".py")))
        return false;
    struct strings files = inventory_named(lookup->inventory, use->name);
    const struct language *language = files.count ? language_of(lookup->trace, use) : NULL;
    if (!language || language == &languages[NODE] || language == &languages[JAVA])
        return false;
    for (size_t i = 0; i < files.count; i++) {
        const char *own = files.items[i];
        struct path path = lookup_path(lookup, own);
        if (!is_same_module(lookup, language, path.text))
            continue;
        if (lookup_loaded(lookup, own, NULL) || (use->own && files_are_equal(path.text, use->path)))
            return false;
        struct path root = language_root(path.text);
        /* What counts is where the package lies, and what it is called, not its inner folders. */
        const char *module = path_within(root.text, path.text);
        size_t inner = strlen(module + strcspn(module, "/"));
        struct path top = path_format("%.*s/", (int)(strlen(own) - inner), own);
        if (!found->own && !path_is_aside(top.text)) {
            found->own = own;
            found->folder = root;
        }
    }
    found->variable = language->variable;
    found->advice = "put the checkout's first on the search path, and build any compiled parts in "
                    "place under 'build'";
    return found->own;
}

/* `module` is a path from a folder of the search path. */
static bool installs_module(const struct lookup *lookup, const char *module) {
    struct strings files = inventory_named(lookup->inventory, path_name(module));
    for (size_t i = 0; i < files.count; i++) {
        struct path path = lookup_path(lookup, files.items[i]), root = language_root(path.text);
        if (text_equal(path_within(root.text, path.text), module) &&
            is_root_of_python_project(root.text) && !path_is_aside(files.items[i]))
            return true;
    }
    return false;
}

/* A server that was running already cannot have had it from the checkout, wherever it was found. */
bool stand_in_is_served_module(const struct lookup *lookup, struct stand_in *found) {
    const struct use *use = lookup->use;
    const struct strings *imports = &lookup->trace->served_imports;
    if (!use->is_of_server || !lookup->trace->caller ||
        !name_matches(languages[PYTHON].runtimes, use->path))
        return false;
    found->origin = "with another copy of your package";
    for (size_t i = 0; i < imports->count; i++)
        if (installs_module(lookup, path_format("%s/__init__.py", imports->items[i]).text) ||
            installs_module(lookup, path_format("%s.py", imports->items[i]).text))
            return true;
    return false;
}

/* Then the other copy is a tool's dependency, or a release to compare with. The first script is
 * the one that runs the benchmarks, whatever it is called. */
static bool loaded_own_package(const struct lookup *lookup, const char *folder) {
    const struct trace *trace = lookup->trace;
    const char *first = NULL;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        if (!use->own || use->kind != RECORD_READ ||
            !name_matches(languages[NODE].files, use->name))
            continue;
        first = first ? first : use->path;
        const char *inner = text_equal(use->path, first) ? NULL : path_within(folder, use->path);
        if (inner && !path_is_aside(inner) &&
            !name_matches("*node_modules/* *bench* *test* *perf* *worker* *config*", inner))
            return true;
    }
    return false;
}

/* The rest of the path, if it lies in a package of that name, and not in one of its dependencies.
 */
static const char *within_package(const char *path, const char *name) {
    struct path folder = path_format("/%s/", name);
    const char *inner = NULL;
    for (const char *at = path; *folder.text && (at = strstr(at, folder.text)); at++) {
        const char *rest = at + strlen(folder.text);
        if (folder_has(path_format("%.*s", (int)(rest - path), path).text, "package.json"))
            inner = rest;
    }
    return inner && !strstr(inner, "node_modules/") ? inner : NULL;
}

bool stand_in_is_node_package(const struct lookup *lookup, struct stand_in *found) {
    const struct inventory *inventory = lookup->inventory;
    const struct use *use = lookup->use;
    if (use->own && !strstr(use->own, "node_modules/"))
        return false;
    for (size_t i = 0; i < inventory->package_count; i++) {
        const struct node_package *package = &inventory->packages[i];
        const char *inner = within_package(use->path, package->name);
        if (!inner || language_of(lookup->trace, use) != &languages[NODE])
            continue;
        struct path folder = path_above(lookup_path(lookup, package->manifest).text);
        /* What the build installed is right if it copied it, and may be a tool's in a monorepo. */
        if (loaded_own_package(lookup, folder.text) ||
            (use->own &&
             (strchr(package->manifest, '/') ||
              files_are_equal(path_format("%s/%s", folder.text, inner).text, use->path))))
            continue;
        found->own = package->manifest;
        found->variable = "NODE_PATH";
        found->folder = path_above(folder.text);
        found->advice = "import it by a relative path, or install the checkout's under 'build'";
        return true;
    }
    return false;
}
