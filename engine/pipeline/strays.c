/* Files that runs leave outside the checkout, where each side would read the other's. */
#include "engine/pipeline/inquiry.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/cache.h"
#include "runner/site_folders.h"
#include "runner/survey/inventory.h"
#include "runner/survey/likeness.h"
#include "runner/survey/products.h"

#include <string.h>

/* A cache outlasts the comparison, and the next would take it for the user's own data. So the build
 * cache has a list of them, with their dates. */
static struct path list_of(const struct site *site) {
    return path_format("%s/strays", site->build->lease->home.directory);
}

static struct path line_of(const char *path) {
    return path_format("%f %s\n", path_changed_at(path), path);
}

static bool remember(const struct site *site, const char *path, struct error *err) {
    struct path line = line_of(path);
    return file_append(list_of(site).text, line.text, strlen(line.text), err);
}

static bool add_path(struct arena *arena, struct strings *paths, const char *path,
                     struct error *err) {
    return strings_contain(paths, path) || strings_add(arena, paths, arena_text(arena, path), err);
}

bool strays_list(const struct inquiry *inquiry, struct haul *haul, struct error *err) {
    const struct trace *trace = &inquiry->trace;
    const struct site *site = &inquiry->site;
    struct arena *arena = inquiry->experiment->arena;
    bool prepares = setting_get(site->suite->settings, "prepare"), ok = true;
    for (const struct use *use = trace->uses; ok && use < trace->uses + trace->count; use++) {
        if (use->own || trace->has_servers ||
            path_within(site->build->lease->home.directory, use->path) ||
            name_matches("/etc/* /usr/* /lib* /run/* /var/lib/*", use->path))
            continue;
        bool is_listed = file_mentions(list_of(site).text, line_of(use->path).text);
        if (is_listed || inquiry_is_left_over(inquiry, use)) {
            bool is_cache = !prepares && path_changed_at(use->path) < inquiry->began;
            ok = add_path(arena, &haul->paths, use->path, err) &&
                 (!is_cache || is_listed || remember(site, use->path, err)) &&
                 (!is_cache || haul->cache || arena_keep_text(arena, use->path, &haul->cache, err));
        } else if (path_was_installed(site->build->directory, use->path) &&
                   !directory_exists(use->path) &&
                   !strings_contain_sorted(&inquiry->tools_files, use->path)) {
            ok = add_path(arena, &haul->built, use->path, err);
        }
    }
    return ok;
}

static bool makes_all(const struct trace *trace, const struct strings *paths) {
    bool makes = true;
    for (size_t i = 0; makes && i < paths->count; i++) {
        makes = false;
        for (size_t k = 0; k < trace->output_count; k++)
            makes |= text_equal(path_name(trace->outputs[k].path), path_name(paths->items[i]));
    }
    return makes;
}

/* A program may have the path written into it. It has to make the `built` ones anew. */
static bool probe_sides(struct experiment *experiment, struct trial *const *trials, size_t count,
                        const struct strings *paths, const struct strings *built, bool *can_part,
                        struct error *err) {
    const struct strays strays = {*paths, .since = experiment->built_at};
    const enum role roles[] = {ROLE_HEAD, ROLE_BASE};
    struct haul left = {0};
    bool ok = *can_part = true;
    for (size_t i = 0; ok && *can_part && i < COUNT_OF(roles); i++) {
        struct inquiry probe = {experiment, .site = *trials[0]->of[roles[i]]->site};
        struct suite suite = *probe.site.suite;
        suite.strays = &strays;
        probe.site.suite = &suite;
        ok = inquiry_trace(&probe, trials, count, roles[i], err) &&
             strays_list(&probe, &left, err) && site_remove_own_folders(&probe.site, err);
        *can_part = probe.trace.succeeded && !left.cache && left.paths.count < paths->count &&
                    !trace_stops_at_link(&probe.trace) && makes_all(&probe.trace, built);
        arena_release(&probe.scratch);
    }
    return ok;
}

bool strays_try_parting(struct experiment *experiment, struct trial *const *trials, size_t count,
                        struct haul *haul, bool *can_part, struct error *err) {
    struct strings all = {0};
    *can_part = false;
    if (haul->built.count &&
        !(strings_merge(experiment->arena, &all, &haul->paths, err) &&
          strings_merge(experiment->arena, &all, &haul->built, err) &&
          probe_sides(experiment, trials, count, &all, &haul->built, can_part, err)))
        return false;
    if (!*can_part)
        return !haul->paths.count || probe_sides(experiment, trials, count, &haul->paths,
                                                 &(struct strings){0}, can_part, err);
    haul->paths = all;
    bool ok = true;
    for (size_t i = 0; ok && i < haul->built.count; i++)
        ok = remember(trials[0]->of[ROLE_HEAD]->site, haul->built.items[i], err);
    return ok;
}
