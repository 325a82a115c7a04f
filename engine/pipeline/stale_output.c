/* A Node.js package may commit what it builds from `src`, and build that only for a release. Until
 * then, benchmarks that import it see no change. */
#include "engine/pipeline/experiment.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/survey/likeness.h"
#include "runner/survey/survey.h"

#include <string.h>

static const char SCRIPTS[] = "*.js *.[cm]js *.[jt]sx *.ts *.[cm]ts *.coffee";

/* `inner` is a path from the package's folder. */
static bool is_product_code(const char *inner) {
    return name_matches(SCRIPTS, inner) && !path_is_aside(inner) &&
           !name_matches("*node_modules/* *bench* *perf* *test* *spec* *config* *.d.ts", inner);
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

/* `folder` is empty, or ends with a slash. */
static bool is_made_of_sources(const struct site *site, const char *folder, const char *inner) {
    const char *name = path_name(inner);
    size_t stem = strcspn(name, ".");
    struct strings namesakes = inventory_find(&site->survey->inventory, name, stem);
    struct path pattern = path_format("%ssrc/%.*s.", folder, (int)stem, name);
    for (size_t i = 0; i < namesakes.count; i++)
        if (text_starts_with(namesakes.items[i], pattern.text) &&
            name_matches(SCRIPTS, namesakes.items[i]))
            return true;
    return name_matches("dist/* build/*", inner);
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
        if (!is_product_code(inner) || !file_exists(site_path(head, own).text))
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
            is_product_code(file->path + strlen(folder)) && is_edited(file, base))
            return file->path;
    return NULL;
}

static bool explain(struct arena *arena, const struct site *head, const struct site *base,
                    const char **reason, struct error *err) {
    const struct inventory *inventory = &head->survey->inventory;
    *reason = NULL;
    for (size_t i = 0; i < inventory->package_count; i++) {
        const char *manifest = inventory->packages[i].manifest;
        struct path folder = path_format("%.*s", (int)(path_name(manifest) - manifest), manifest);
        const char *stale = find_stale(head, base, folder.text);
        const char *source = stale ? find_edited_source(head, base, folder.text) : NULL;
        if (source) {
            *reason = arena_format(arena,
                                   "the change edits '%s', but it loads the committed '%s', which "
                                   "is as before: have 'build' make that, as with 'npm run build'",
                                   source, stale);
            return *reason || fail_memory(err);
        }
    }
    return true;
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
