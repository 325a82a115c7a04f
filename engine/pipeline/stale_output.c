/* A project may commit what it makes of its sources, and make that only for a release: a Node.js
 * package's `dist`, or a single header. Until then, benchmarks that use it see no change. */
#include "engine/pipeline/experiment.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/build_steps.h"
#include "runner/survey/likeness.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

/* A suite on both sides. */
struct sites {
    const struct site *head, *base;
    struct strings compiled; /* by the head's build */
};

/* An edited source, and the file that a suite uses in its place. */
struct staleness {
    const char *source, *output;
};

static bool is_product_code(const char *languages, const char *path) {
    return name_matches(languages, path) && !path_is_aside(path) &&
           !path_lies_in("node_modules bench* perf", path) &&
           !name_matches(
               "bench* *[_.-]bench* perf.* test[_.]* *[_.]test.* *.spec.* *.config.* *.d.ts",
               path_name(path));
}

static bool is_edited(const struct source_file *file, const struct site *base) {
    const struct source_file *old =
        source_files_find(&base->build->files, file->path, strlen(file->path));
    return !old || !text_equal(old->id, file->id);
}

/* The checkout's .git is made between its files and its build. */
static bool is_as_in_base(const struct site *head, const struct site *base, const char *own) {
    const struct source_file *file = source_files_find(&head->build->files, own, strlen(own));
    return file && !is_edited(file, base) &&
           path_changed_at(site_path(head, own).text) <=
               path_changed_at(site_path(head, ".git/HEAD").text);
}

/* Node.js. */

/* Whether the package's `src` has a script with the stem of `name`. Its `folder` is empty, or ends
 * with a slash. */
static bool has_source(const struct site *site, const char *folder, const char *name) {
    size_t stem = strcspn(name, ".");
    struct strings namesakes = inventory_find(&site->survey->inventory, name, stem);
    struct path pattern = path_format("%ssrc/%.*s.", folder, (int)stem, name);
    for (size_t i = 0; i < namesakes.count; i++)
        if (text_starts_with(namesakes.items[i], pattern.text) &&
            name_matches(NODE_SOURCES, namesakes.items[i]))
            return true;
    return false;
}

/* A bundle has any name, but its package tells it. */
static bool is_made_of_sources(const struct site *site, const char *folder, const char *inner) {
    struct path manifest = site_path(site, path_format("%spackage.json", folder).text);
    return name_matches("dist/* build/*", inner) || has_source(site, folder, path_name(inner)) ||
           (has_source(site, folder, "index") && file_mentions(manifest.text, inner));
}

/* A built file that the suite loads, if all that it loads of the package is as in the base and none
 * is a source; else NULL. */
static const char *find_stale(const struct site *head, const struct site *base,
                              const char *folder) {
    const struct strings *used = &head->survey->common_files;
    const char *stale = NULL;
    for (size_t i = 0; i < used->count; i++) {
        const char *own = used->items[i];
        const char *inner = text_starts_with(own, folder) ? own + strlen(folder) : "";
        if (!is_product_code(NODE_SOURCES, inner) || !file_exists(site_path(head, own).text))
            continue;
        if (text_starts_with(inner, "src/") || !is_as_in_base(head, base, own))
            return NULL;
        if (!stale && is_made_of_sources(head, folder, inner))
            stale = own;
    }
    return stale;
}

/* A change that also brings some of the output up to date has brought all of it. */
static bool edits_beside(const struct sites *sites, const char *folder, const char *output) {
    const struct source_files *files = &sites->head->build->files;
    const char *slash = strchr(output + strlen(folder), '/');
    for (size_t i = 0; slash && i < files->count; i++)
        if (strncmp(files->items[i].path, output, (size_t)(slash - output) + 1) == 0 &&
            is_edited(&files->items[i], sites->base))
            return true;
    return false;
}

static const char *find_edited_source(const struct sites *sites, const char *folder) {
    const struct source_files *files = &sites->head->build->files;
    struct path sources = path_format("%ssrc/", folder);
    for (const struct source_file *file = files->items; file < files->items + files->count; file++)
        if (text_starts_with(file->path, sources.text) && is_edited(file, sites->base) &&
            is_product_code(NODE_SOURCES, file->path + strlen(folder)))
            return file->path;
    return NULL;
}

/* A bundler may leave alone a file that would come out the same. */
static bool compiles_sources(const struct sites *sites, const char *folder) {
    struct path sources = path_format("%ssrc/", folder);
    for (size_t i = 0; i < sites->compiled.count; i++)
        if (text_starts_with(sites->compiled.items[i], sources.text) &&
            name_matches(NODE_SOURCES, sites->compiled.items[i]))
            return true;
    return false;
}

static void find_in_packages(const struct sites *sites, struct staleness *found) {
    const struct inventory *inventory = &sites->head->survey->inventory;
    for (size_t i = 0; !found->source && i < inventory->package_count; i++) {
        struct path folder = path_before_name(inventory->packages[i].manifest);
        found->output = find_stale(sites->head, sites->base, folder.text);
        if (found->output && !compiles_sources(sites, folder.text) &&
            !edits_beside(sites, folder.text, found->output))
            found->source = find_edited_source(sites, folder.text);
    }
}

/* C and C++. */

/* Not a mere twin, as for another processor. */
static bool amalgamates(const struct site *base, const char *whole, const char *part) {
    struct path large = site_path(base, whole), small = site_path(base, part);
    struct stat of_large, of_small;
    return stat(large.text, &of_large) == 0 && stat(small.text, &of_small) == 0 &&
           (of_large.st_size > 2 * of_small.st_size ||
            name_matches("*single* *amalgam* dist/*", whole)) &&
           source_holds(large.text, small.text);
}

static void find_in_build(const struct sites *sites, struct staleness *found) {
    const struct source_files *files = &sites->head->build->files;
    const struct strings *compiled = &sites->compiled;
    for (const struct source_file *file = files->items;
         !found->source && file < files->items + files->count; file++) {
        if (!is_edited(file, sites->base) ||
            !is_product_code(C_SOURCES " " C_HEADERS, file->path) ||
            strings_contain_sorted(compiled, file->path))
            continue;
        for (size_t i = 0; !found->source && i < compiled->count; i++)
            if (is_as_in_base(sites->head, sites->base, compiled->items[i]) &&
                amalgamates(sites->base, compiled->items[i], file->path))
                *found = (struct staleness){file->path, compiled->items[i]};
    }
}

/* Leaves `*reason` NULL if nothing is stale. */
static bool explain(struct arena *arena, const struct site *head, const struct site *base,
                    const char **reason, struct error *err) {
    struct arena scratch = {0};
    struct staleness found = {0};
    struct sites sites = {head, base, {0}};
    bool ok = build_steps_read_compiled(&scratch, head->build->directory, &sites.compiled, err);
    find_in_packages(&sites, &found);
    find_in_build(&sites, &found);
    *reason = found.source ? arena_format(arena,
                                          "the change edits '%s', but it uses the committed '%s', "
                                          "which is as before: have 'build' make that anew",
                                          found.source, found.output)
                           : NULL;
    arena_release(&scratch);
    return ok && (!found.source || *reason || fail_memory(err));
}

bool experiment_find_stale_output(struct experiment *experiment, struct error *err) {
    const struct trials *trials = &experiment->trials;
    const struct site *site = NULL;
    const char *reason = NULL;
    for (struct trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        if (!trial_is_paired(trial, ROLE_BASE))
            continue;
        const struct site *head = trial->of[ROLE_HEAD]->site;
        if (head != site &&
            !explain(experiment->arena, head, trial->of[ROLE_BASE]->site, &reason, err))
            return false;
        site = head;
        if (reason) {
            trial->unfairness = reason;
            trial->is_untouched = false;
        }
    }
    return true;
}
