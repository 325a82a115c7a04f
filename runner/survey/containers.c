#include "runner/survey/containers.h"

#include "core/base/text.h"
#include "runner/build/overlay.h"
#include "runner/survey/elf_file.h"
#include "runner/survey/likeness.h"
#include "runner/survey/needs.h"
#include "runner/survey/stand_in.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

/* A file that names an image is no longer than this. */
enum { LONGEST_NAME = 256 };

static const char *find_engine(const struct trace *trace) {
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->kind == RECORD_EXECUTED &&
            name_matches("docker docker-compose podman podman-compose nerdctl", use->name))
            return use->name;
    return NULL;
}

bool suite_may_delegate(const struct suite *suite) {
    return setting_get(suite->settings, "prepare") ||
           name_matches("*docker* *podman* *nerdctl*", suite->command);
}

const char *trace_find_delegator(const struct trace *trace) {
    const char *engine = find_engine(trace);
    return engine ? engine : trace->caller;
}

/* Benchmarks, tests and the files that start or describe them. */
static bool is_scaffolding(const char *own) {
    return name_matches("*/bench/* */benches/* */benchmark/* */benchmarks/* */perf/* */test/* "
                        "*/tests/*",
                        path_format("/%s", own).text) ||
           name_matches("*[Bb]ench* test_* *_test.* *.test.* conftest.py setup.py *.config.* *.sh "
                        "*.bash [Mm]akefile* *.toml *.json *.txt go.mod go.sum",
                        path_name(own));
}

/* What the build has made may be the code under test, or the id or archive of its image. An image
 * that is made now holds the checkout's files, even if the engine knows them and opens none. */
static bool is_under_test(const struct site *site, const char *own) {
    const char *name = path_name(own);
    const struct source_file *file = source_files_find(&site->build->files, own, strlen(own));
    struct path path = site_path(site, own);
    struct stat status;
    if (name_matches("*Dockerfile* *Containerfile* *.sql", name) || elf_path_is_linked(path.text))
        return true;
    if (file)
        return file_may_be_code(file) && !is_scaffolding(own);
    if (file_may_be_code(&(struct source_file){.path = own}))
        return !is_scaffolding(own);
    return !name_is_document(name) || name_matches("*.tar *.tar.*", name) ||
           (stat(path.text, &status) == 0 && status.st_size <= LONGEST_NAME);
}

/* The inventory's file for one that was opened: itself, the source of a compiled Python module, or
 * the original of an installed copy. NULL for a dependency, and for what a run has made. */
static const char *find_original(const struct site *site, const char *opened) {
    const char *cache = strstr(opened, "__pycache__/"), *name = path_name(opened);
    struct path own = cache ? path_format("%.*s%.*s.py", (int)(cache - opened), opened,
                                          (int)strcspn(name, "."), name)
                            : path_format("%s", opened);
    name = path_name(own.text);
    struct strings files = inventory_named(&site->survey->inventory, name);
    bool is_installed = name_matches("*site-packages/* *node_modules/*", opened);
    for (size_t i = 0; i < files.count; i++) {
        struct path path = site_path(site, files.items[i]);
        if (is_installed ? file_mentions(path.text, "\n") &&
                               files_are_equal(path.text, site_path(site, own.text).text)
                         : text_equal(files.items[i], own.text))
            return files.items[i];
    }
    return NULL;
}

/* Whether it runs the engine, or needs a library or module of the checkout's that is not among the
 * `modules` opened, and so came from elsewhere. */
static bool only_starts(const struct site *site, const struct trace *trace, const char *own,
                        const struct strings *modules) {
    const char *engine = find_engine(trace);
    return (engine && file_is_script(site_path(site, own).text) &&
            file_mentions(site_path(site, own).text, engine)) ||
           needs_module(&site->survey->inventory, own, modules);
}

static bool has_code_under_test(const struct site *site) {
    const struct source_files *files = &site->build->files;
    for (const struct source_file *file = files->items; file < files->items + files->count; file++)
        if (file_may_be_code(file) && !is_scaffolding(file->path) && !path_is_aside(file->path))
            return true;
    return false;
}

bool containers_find_own_code(struct arena *arena, const struct site *site,
                              const struct trace *trace, struct strings *opened, bool *is_found,
                              struct error *err) {
    struct strings files = {0}, modules = {0};
    bool ok = true;
    for (const struct use *use = trace->uses; ok && use < trace->uses + trace->count; use++)
        if (use->own && use->kind != RECORD_LOOKED)
            ok = strings_add(arena, opened, use->own, err);
    strings_sort(opened);
    for (size_t i = 0; ok && i < opened->count; i++) {
        bool is_repeat = i && text_equal(opened->items[i], opened->items[i - 1]);
        const char *own = is_repeat ? NULL : find_original(site, opened->items[i]);
        if (own)
            ok = strings_add(arena, &files, own, err) &&
                 strings_add(arena, &modules,
                             arena_text(arena, module_of(&site->survey->inventory, own).text), err);
    }
    strings_sort(&modules);
    /* A project may consist of shell scripts or settings, or keep its code in its benchmark. */
    bool takes_any = !has_code_under_test(site);
    *is_found = false;
    for (size_t i = 0; ok && !*is_found && i < files.count; i++) {
        const char *own = files.items[i];
        *is_found = (is_under_test(site, own) || (takes_any && !name_is_document(own))) &&
                    !only_starts(site, trace, own, &modules);
    }
    return ok;
}

bool containers_refuse(const struct trace *trace, struct error *err) {
    if (!find_engine(trace))
        return fail(err,
                    "'%s' calls a server that wick did not start, and none of the checkout's code "
                    "under test is opened, so every commit would get the same answer: start the "
                    "checkout's server in 'prepare', or mount the checkout in its container",
                    trace->caller);
    return fail(
        err,
        "it runs '%s', and none of the checkout's code under test is opened, so every "
        "commit would get the image's: mount the checkout with -v \"$PWD:/src\" and put that "
        "first on the search path, as with -e PYTHONPATH=/src, or make the image under "
        "'build' with --iidfile image.id, and run \"$(cat image.id)\"",
        find_engine(trace));
}
