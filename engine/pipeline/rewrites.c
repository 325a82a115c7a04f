/* What one run of a benchmark leaves for the next. One that rewrites a file which it reads, as by
 * sorting it in place, or that keeps a cache, has its real work only in its first run, and that is
 * not timed. */
#include "engine/pipeline/inquiry.h"

#include "core/base/files.h"
#include "core/base/text.h"
#include "runner/build/cache.h"
#include "runner/site_folders.h"
#include "runner/suites/command.h"
#include "runner/survey/survey.h"

#include <string.h>

/* Rewritten files. */

/* The tools on a suite's line keep their own records in the checkout. So what the build made counts
 * only if the checkout's own program reads it, or wick.yml names it. */
static bool is_input(const struct site *site, const struct use *use) {
    const struct build *build = site->build;
    const struct suite *suite = site->suite;
    bool is_own_program = path_within(build->directory, use->program);
    /* Some tools read a file only to see whether they have to write it. */
    if (name_matches("*.lock *-lock.* *.lock.json go.sum", use->name) ||
        text_starts_with(use->own, ".git/") ||
        (!is_own_program && name_matches("git rsync cmp diff", path_name(use->program))))
        return false;
    if (source_files_find(&build->files, use->own, strlen(use->own)))
        return true;
    /* Of a built file only the date is known, so it may have been put back by a step that names it
     * again. */
    const char *named = strstr(suite->command, use->name);
    if (named)
        return !strstr(named + 1, use->name);
    for (size_t i = 0; i < suite->inputs.count; i++)
        if (strstr(use->own, suite->inputs.items[i]) ||
            text_matches(suite->inputs.items[i], use->own))
            return true;
    return is_own_program;
}

/* Sorted. Leaves out what `prepare` writes anew. */
static bool list_spoilt(struct inquiry *inquiry, const struct strings *changed,
                        struct strings *spoilt, struct error *err) {
    struct site *site = &inquiry->site;
    *spoilt = *changed;
    if (!changed->count || !setting_get(site->suite->settings, "prepare"))
        return true;
    *spoilt = (struct strings){0};
    double began = file_clock_mark();
    bool ok = true;
    /* Its failure would have shown in the rounds. */
    (void)command_suite_prepare(site, &inquiry->scratch, &(struct error){0});
    for (size_t i = 0; ok && i < changed->count; i++) {
        if (path_changed_at(site_path(site, changed->items[i]).text) < began)
            ok = strings_add(&inquiry->scratch, spoilt, changed->items[i], err);
    }
    return ok;
}

static const char *find_rewritten(const struct inquiry *inquiry, const struct strings *spoilt) {
    const struct trace *trace = &inquiry->trace;
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++)
        if (use->kind == RECORD_READ && use->own && strings_contain_sorted(spoilt, use->own) &&
            is_input(&inquiry->site, use) && !trace_reads_back(trace, use))
            return use->own;
    return NULL;
}

/* Added files. */

/* In a loop of calls only the first finds no cache, and the average does not pay for that. */
static bool runs_whole_program(const struct site *site) {
    const struct suite_kind *kind = site->suite->kind;
    return !kind->observe_in_turns && name_matches("command harness", kind->key);
}

/* A path from the checkout's root, as one from the folder of wick.yml. NULL when memory runs out.
 */
static const char *from_project(struct arena *arena, const struct build *build, const char *path) {
    const char *folder = path_within(build->directory, build->project);
    const char *inside = *folder ? path_within(folder, path) : path;
    if (inside)
        return arena_text(arena, inside);
    path = arena_format(arena, "../%s", path);
    for (const char *slash = folder; path && (slash = strchr(slash, '/')); slash++)
        path = arena_format(arena, "../%s", path);
    return path;
}

static bool add_leftover(const struct inquiry *inquiry, enum whereabouts whereabouts,
                         const char *added, bool is_copied, struct error *err) {
    struct experiment *experiment = inquiry->group->experiment;
    const struct site *site = &inquiry->site;
    struct leftovers *all = &experiment->leftovers;
    const char *path = whereabouts == IN_CHECKOUT
                           ? from_project(experiment->arena, site->build, added)
                           : arena_text(experiment->arena, added);
    if (!path)
        return fail_memory(err);
    for (size_t i = 0; i < all->count; i++)
        if (text_equal(all->items[i].suite, site->suite->name) &&
            text_equal(all->items[i].path, path))
            return true;
    struct leftover *slot = ARENA_APPEND(experiment->arena, all->items, all->count);
    if (slot)
        *slot = (struct leftover){site->suite->name, whereabouts, path, is_copied};
    return slot || fail_memory(err);
}

/* Each is the topmost folder that the build did not have, or the file itself. No run would lack
 * what `prepare` makes. */
static bool list_leftovers(struct inquiry *inquiry, struct error *err) {
    const struct trace *trace = &inquiry->trace;
    struct strings built = {0};
    for (const struct use *use = trace->uses; use < trace->uses + trace->count; use++) {
        if (!use->own || !inquiry_is_left_over(inquiry, use) ||
            (strings_contain_sorted(&trace->prepared, use->path) &&
             path_changed_at(use->path) < inquiry->began))
            continue;
        if (!built.count &&
            !seal_list_names(&inquiry->scratch, path_above(inquiry->site.build->directory).text,
                             &built, err))
            return false;
        const char *root = inquiry->site.build->directory;
        struct path added = {""};
        for (struct path path = path_format("%s", use->path);
             built.count && !text_equal(path.text, root) &&
             !strings_contain_sorted(&built, path.text + (path_name(root) - root));
             path = path_above(path.text))
            added = path;
        if (*added.text &&
            !add_leftover(inquiry, IN_CHECKOUT, path_within(root, added.text), false, err))
            return false;
    }
    return true;
}

static const char *find_cache(const struct haul *haul) {
    for (size_t i = 0; i < haul->count; i++)
        if (haul->items[i].is_cache || (haul->items[i].is_made && !haul->has_servers))
            return haul->items[i].path;
    return NULL;
}

/* Adds the leftovers of a whole program. `*shared` gets a cache that the sides cannot keep apart.
 */
static bool check_leftovers(struct inquiry *first, const char **shared, struct error *err) {
    const struct group *group = first->group;
    const struct leftovers *all = &group->experiment->leftovers;
    size_t before = all->count;
    struct haul haul = {0};
    bool ok = list_leftovers(first, err) && strays_find(first, &haul, err);

    /* The other side may keep its cache under another name. */
    enum role role = first->role == ROLE_HEAD ? ROLE_BASE : ROLE_HEAD;
    const struct benchmark *other = group->trials[0]->of[role];
    const struct strays *known = first->site.suite->strays;
    if (ok && other && runs_whole_program(other->site) &&
        (all->count > before || haul.count || known)) {
        struct inquiry second = inquiry_plan(group, role, first->products);
        ok = inquiry_trace(&second, NULL, err) && list_leftovers(&second, err) &&
             strays_find(&second, &haul, err);
        arena_release(&second.scratch);
    }

    struct parting parting;
    ok = ok && strays_conclude(&first->site, &haul, err);
    if (known)
        parting = (struct parting){known->are_fixed ? AT_FIXED_PATH : IN_OWN_FOLDER, known->paths,
                                   known->copies};
    else
        ok = ok && parting_find(group, &haul, &parting, err);
    for (size_t i = 0; ok && i < parting.paths.count; i++)
        ok = add_leftover(first, parting.whereabouts, parting.paths.items[i],
                          strings_contain(&parting.copies, parting.paths.items[i]), err);
    *shared = ok && (known || !parting.paths.count) ? find_cache(&haul) : NULL;
    return ok;
}

/* The side whose process shows more: the head, unless only the base works. */
static enum role choose_role(const struct trial *trial) {
    const struct benchmark *head = trial->of[ROLE_HEAD];
    return head && !head->failure ? ROLE_HEAD : ROLE_BASE;
}

static bool check_group(const struct group *group, const struct strings *changed,
                        const struct strings *products, struct error *err) {
    struct inquiry first = inquiry_plan(group, choose_role(group->trials[0]), products);
    bool is_whole = runs_whole_program(&first.site);
    struct strings spoilt;
    const char *shared = NULL;
    bool ok = list_spoilt(&first, changed, &spoilt, err) &&
              (!(is_whole || spoilt.count) || inquiry_trace(&first, NULL, err)) &&
              (!is_whole ||
               (check_leftovers(&first, &shared, err) && hidden_failures_check(&first, err)));

    const char *file = ok ? find_rewritten(&first, &spoilt) : NULL;
    const char *fault =
        file ? "was rewritten while it was measured: have it work on a copy"
             : "an earlier run left outside the checkout, perhaps one of the other "
               "side: keep it inside, or let $XDG_CACHE_HOME or $TMPDIR say where it is";
    file = file ? file : shared;
    const char *reason =
        file ? arena_format(group->experiment->arena, "it reads '%s', which %s", file, fault)
             : NULL;
    for (size_t i = 0; reason && i < group->count; i++) {
        group->trials[i]->unfairness = reason;
        group->trials[i]->is_untouched = false;
    }
    arena_release(&first.scratch);
    return ok && (!file || reason || fail_memory(err));
}

/* What a run leaves behind may spare the later ones just the code that has changed. It may also be
 * what makes the other side fail. */
static bool is_to_check(const struct experiment *experiment, const struct trial *trial) {
    enum role role = choose_role(trial), other_role = role == ROLE_HEAD ? ROLE_BASE : ROLE_HEAD;
    const struct benchmark *one = trial->of[role], *other = trial->of[other_role];
    const struct side *other_side = &experiment->sides[other_role];
    if (!one || one->failure || one->site->survey->cannot_trace)
        return false;
    if (trial_is_paired(trial, ROLE_BASE))
        return !trial->is_untouched || survey_found_new_code(one->site);
    return runs_whole_program(one->site) &&
           (other ? !other->was_skipped && !other->site->tally.timeouts
                  : other_side->config && side_find_broken(other_side, one));
}

/* With the base's benchmarks of a suite that is broken on the head, which have no trials. */
static bool list_trials(struct experiment *experiment, struct trial ***trials, size_t *count,
                        struct error *err) {
    struct arena *arena = experiment->arena;
    const struct trials *all = &experiment->trials;
    struct side *base = &experiment->sides[ROLE_BASE];
    struct trial *orphans = arena_alloc(arena, base->benchmark_count + 1, sizeof *orphans);
    *trials = arena_alloc(arena, all->count + base->benchmark_count + 1, sizeof **trials);
    if (!orphans || !*trials)
        return fail_memory(err);
    for (size_t i = 0; i < all->count; i++)
        if (is_to_check(experiment, &all->items[i]))
            (*trials)[(*count)++] = &all->items[i];
    for (size_t i = 0; i < base->benchmark_count; i++) {
        orphans[i].of[ROLE_BASE] = &base->benchmarks[i];
        if (is_to_check(experiment, &orphans[i]))
            (*trials)[(*count)++] = &orphans[i];
    }
    return true;
}

static bool go_together(const struct trial *one, const struct trial *other) {
    enum role role = choose_role(one);
    const struct site *site = one->of[role]->site;
    return site->measures_together && choose_role(other) == role && other->of[role]->site == site &&
           !one->of[ROLE_BASE] == !other->of[ROLE_BASE] &&
           !one->of[ROLE_HEAD] == !other->of[ROLE_HEAD];
}

static bool check_all(struct experiment *experiment, const struct strings *products,
                      struct error *err) {
    struct trial **trials;
    size_t count = 0;
    if (!list_trials(experiment, &trials, &count, err))
        return false;
    const struct build *listed = NULL;
    struct strings changed = {0};
    for (size_t first = 0, end = 1; first < count; first = end++) {
        const struct build *build = trials[first]->of[choose_role(trials[first])]->site->build;
        while (end < count && go_together(trials[first], trials[end]))
            end++;
        if (build != listed) {
            listed = build;
            changed = (struct strings){0};
            if (!build_list_changed(experiment->arena, listed, &changed, err))
                return false;
        }
        if (!check_group(&(struct group){experiment, trials + first, end - first}, &changed,
                         products, err))
            return false;
    }
    return true;
}

/* The files that a suite writes anew even when they are there. They are no cache to another that
 * reads them, as one that unpacks what this one packs: the making is measured. */
static bool list_products(struct experiment *experiment, struct strings *products,
                          struct error *err) {
    struct arena *arena = experiment->arena;
    const struct trials *all = &experiment->trials;
    const struct site *traced = NULL;
    bool ok = true;
    for (struct trial *trial = all->items; ok && trial < all->items + all->count; trial++) {
        const struct site *site =
            trial_is_paired(trial, ROLE_BASE) ? trial->of[ROLE_HEAD]->site : traced;
        if (site == traced || !runs_whole_program(site) || site->survey->cannot_trace)
            continue;
        traced = site;
        const struct group group = {experiment, &trial, 1};
        struct inquiry maker = inquiry_plan(&group, ROLE_HEAD, NULL);
        ok = inquiry_trace(&maker, NULL, err);
        for (size_t i = 0; ok && i < maker.trace.output_count; i++) {
            const struct output *output = &maker.trace.outputs[i];
            if (!trace_has_read_before(&maker.trace, output))
                ok = strings_add(arena, products, arena_text(arena, output->path), err);
        }
        arena_release(&maker.scratch);
    }
    strings_sort(products);
    return ok;
}

bool experiment_find_rewrites(struct experiment *experiment, struct error *err) {
    struct strings products = {0};
    experiment->leftovers.since = experiment->built_at;
    if (!check_all(experiment, &products, err) ||
        (experiment->leftovers.count && !list_products(experiment, &products, err)))
        return false;
    if (!products.count)
        return true;
    experiment->leftovers.count = 0;
    return check_all(experiment, &products, err);
}
