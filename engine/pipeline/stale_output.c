/* A project may commit what it makes of its sources, and make that only for a release: a Node.js
 * package's `dist`, or a single header. Until then, benchmarks that use it see no change. */
#include "engine/pipeline/experiment.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/ingredients.h"
#include "runner/survey/likeness.h"
#include "runner/survey/survey.h"

#include <string.h>
#include <sys/stat.h>

static const char SCRIPTS[] = "*.js *.[cm]js *.[jt]sx *.ts *.[cm]ts *.coffee";

/* An edited source, and the file that a suite uses in its place. */
struct staleness {
    const char *source, *output;
};

static bool is_product_code(const char *languages, const char *path) {
    return name_matches(languages, path) && !path_is_aside(path) &&
           !name_matches("*node_modules/* *bench* *perf* *test* *spec* *config* *.d.ts", path);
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
            name_matches(SCRIPTS, namesakes.items[i]))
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
        if (!is_product_code(SCRIPTS, inner) || !file_exists(site_path(head, own).text))
            continue;
        if (text_starts_with(inner, "src/") || !is_as_in_base(head, base, own))
            return NULL;
        if (!stale && is_made_of_sources(head, folder, inner))
            stale = own;
    }
    return stale;
}

static const char *find_edited_source(const struct site *head, const struct site *base,
                                      const char *folder) {
    const struct source_files *files = &head->build->files;
    struct path sources = path_format("%ssrc/", folder);
    for (const struct source_file *file = files->items; file < files->items + files->count; file++)
        if (text_starts_with(file->path, sources.text) &&
            is_product_code(SCRIPTS, file->path + strlen(folder)) && is_edited(file, base))
            return file->path;
    return NULL;
}

static void find_in_packages(const struct site *head, const struct site *base,
                             struct staleness *found) {
    const struct inventory *inventory = &head->survey->inventory;
    for (size_t i = 0; !found->source && i < inventory->package_count; i++) {
        const char *manifest = inventory->packages[i].manifest;
        struct path folder = path_format("%.*s", (int)(path_name(manifest) - manifest), manifest);
        if ((found->output = find_stale(head, base, folder.text)))
            found->source = find_edited_source(head, base, folder.text);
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

static bool find_in_build(struct arena *arena, const struct site *head, const struct site *base,
                          struct staleness *found, struct error *err) {
    const struct source_files *files = &head->build->files;
    struct strings compiled = {0};
    if (!ingredients_list_compiled(arena, head->build->directory, &compiled, err))
        return false;
    for (const struct source_file *file = files->items;
         !found->source && file < files->items + files->count; file++) {
        if (!is_edited(file, base) || !is_product_code(C_SOURCES " " C_HEADERS, file->path) ||
            strings_contain_sorted(&compiled, file->path))
            continue;
        for (size_t i = 0; !found->source && i < compiled.count; i++)
            if (is_as_in_base(head, base, compiled.items[i]) &&
                amalgamates(base, compiled.items[i], file->path))
                *found = (struct staleness){file->path, compiled.items[i]};
    }
    return true;
}

/* Leaves `*reason` NULL if nothing is stale. */
static bool explain(struct arena *arena, const struct site *head, const struct site *base,
                    const char **reason, struct error *err) {
    struct arena scratch = {0};
    struct staleness found = {0};
    find_in_packages(head, base, &found);
    bool ok = find_in_build(&scratch, head, base, &found, err);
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
