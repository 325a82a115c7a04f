/* Whether the two sides do the same work, where a change edits the benchmarks themselves. */
#include "engine/pipeline/sides.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <string.h>

enum { LARGEST_SOURCE = 16 << 20 };

static bool may_time_tests(const struct config *config) {
    for (size_t i = 0; i < config->suite_count; i++)
        if (text_equal(config->suites[i].kind->key, "command"))
            return true;
    return false;
}

bool workload_read_outlines(struct arena *arena, const struct experiment *experiment,
                            const struct sides_plan *plan, const char *path,
                            struct outline outlines[2], struct error *err) {
    const char *heads = path_join(arena, experiment->sides[ROLE_HEAD].builds->directory, path);
    struct buffer old = {0}, new = {0};
    bool ok = (heads || fail_memory(err)) &&
              repo_read_file(plan->base.repo, plan->base.sha, path, &old, &(bool){0}, err);
    if (ok && !file_read(heads, LARGEST_SOURCE, &new, &(struct error){0}))
        buffer_release(&new);
    ok = ok && outline_read(arena, path, buffer_text(&old), &outlines[ROLE_BASE], err) &&
         outline_read(arena, path, buffer_text(&new), &outlines[ROLE_HEAD], err);
    for (enum role role = ROLE_BASE; ok && role <= ROLE_HEAD; role++)
        if (!may_time_tests(plan->base.config))
            outline_drop_tests(&outlines[role]);
    buffer_release(&old);
    buffer_release(&new);
    return ok;
}

/* No program calls a benchmark, so an edit of one changes only the workload. Any other code may be
 * under test. */
static bool read_edit(struct experiment *experiment, struct sides_plan *plan, const char *path,
                      struct error *err) {
    struct outline sides[2];
    bool keeps = true;
    if (!workload_read_outlines(experiment->arena, experiment, plan, path, sides, err) ||
        !change_keeps_source(&plan->change, &sides[ROLE_BASE], &sides[ROLE_HEAD], &keeps, err))
        return false;
    if (!sides[ROLE_BASE].words.count ||
        !outlines_share_other_code(&sides[ROLE_BASE], &sides[ROLE_HEAD]))
        plan->edits.product = path;
    if (!keeps)
        plan->edits.workload = path;
    return true;
}

static bool read_recipes(const struct config *base, struct sides_plan *plan, struct error *err) {
    const struct config *const configs[] = {base, plan->head.config};
    bool keeps = true;
    for (size_t i = 0; plan->policy_from_base && i < base->variant_count; i++) {
        const struct variant *const variants[] = {
            &base->variants[i], config_find_variant(plan->head.config, base->variants[i].name)};
        if (variants[ROLE_HEAD] &&
            !change_keeps_recipe(&plan->change, configs, variants, &keeps, err))
            return false;
    }
    plan->edits.may_resize_recipe = !keeps;
    return true;
}

bool workloads_read_edits(struct experiment *experiment, struct sides_plan *plan,
                          struct error *err) {
    struct borrowed *all = plan->refused.paths.count ? &plan->refused : &experiment->borrowed;
    strings_sort(&all->code);
    plan->change = (struct change){.arena = experiment->arena,
                                   .repo = plan->base.repo,
                                   .shas = {plan->base.sha, plan->head.sha},
                                   .workloads = all->code};
    if (!plan->judges_change || !job_has_config(experiment->job, plan->base.sha))
        return true;
    plan->edits.are_any = all->replaced.count > 0;
    for (size_t i = 0; i < all->replaced.count; i++) {
        const char *path = all->replaced.items[i];
        if (!strings_contain_sorted(&all->code, path))
            plan->edits.workload = path;
        else if (!read_edit(experiment, plan, path, err))
            return false;
    }
    return read_recipes(plan->base.config, plan, err);
}

static bool is_built_by(const struct side *side, const struct benchmark *benchmark) {
    for (size_t i = 0; side && i < side->build_count; i++)
        if (benchmark->site->build == &side->builds[i])
            return true;
    return false;
}

static bool keeps_own_workload(const struct experiment *experiment, const struct benchmark *old) {
    const struct side *base = &experiment->sides[ROLE_BASE];
    return base->config->borrowing != BORROW_ALL || !is_built_by(base, old);
}

/* Those that the head has too. Sorted. */
static bool list_unshared(struct experiment *experiment, struct strings *names, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct side *base = &experiment->sides[ROLE_BASE];
    struct strings olds = {0}, news = {0};
    if (!side_names_sorted(arena, base, &olds, err) ||
        !side_names_sorted(arena, &experiment->sides[ROLE_HEAD], &news, err))
        return false;
    for (size_t i = 0; i < base->benchmark_count; i++) {
        const struct benchmark *old = &base->benchmarks[i];
        const char *name =
            policy_matched_name(arena, experiment->schedule.policy, old->name, &olds, &news);
        if (!name)
            return fail_memory(err);
        if (!old->failure && keeps_own_workload(experiment, old) &&
            strings_contain_sorted(&news, name) && !strings_add(arena, names, old->name, err))
            return false;
    }
    strings_sort(names);
    return true;
}

/* The head's own files are what gets merged, so their failures stand. */
bool workloads_agree(struct experiment *experiment, struct sides_plan *plan, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct config *old = experiment->sides[ROLE_BASE].config;
    struct strings names = {0};
    if (plan->edits.are_any && !list_unshared(experiment, &names, err))
        return false;
    if (!names.count)
        return true;
    struct build_request request = plan->head;
    struct side *take = take_new(experiment);
    if (!take)
        return fail_memory(err);
    if (!plan_overlay(arena, &request, old, plan->base.sha, err) ||
        !overlay_set_borrowing(arena, &request, BORROW_ALL, plan->head.sha, err))
        return false;
    if (!side_build(arena, request, take, err))
        return interrupt_check(err);
    const char *filter = experiment_older_filter(experiment, plan->selection.filter);
    for (size_t i = 0; i < old->suite_count; i++)
        if (suite_may_match(old->suites[i].name, filter) &&
            !side_list_suite(arena, take, &old->suites[i], &experiment->testbed, err))
            return false;
    size_t kept = 0;
    for (size_t i = 0; i < take->benchmark_count; i++)
        if (strings_contain_sorted(&names, take->benchmarks[i].name))
            take->benchmarks[kept++] = take->benchmarks[i];
    take->benchmark_count = kept;
    plan->edits.undone = take;
    return take_rehearse(experiment, plan->selection, take, err) &&
           take_rehearse(experiment, plan->selection, &experiment->sides[ROLE_HEAD], err) &&
           take_adopt(experiment, ROLE_HEAD, take, FOR_WORKING, err);
}

const char *workload_describe_edit(struct arena *arena, const char *file) {
    return arena_format(
        arena, "the head edits its workload in '%s', and neither side can run the other's", file);
}

/* As it stands in wick.yml, without what an adapter puts around it. */
static const char *line_of(const struct suite *suite) {
    const struct setting *line = setting_get(suite->settings, suite->kind->key);
    return line && line->text ? line->text : suite->command;
}

static const char *prepare_of(const struct suite *suite) {
    const struct setting *prepare = setting_get(suite->settings, "prepare");
    return prepare ? prepare->text : NULL;
}

/* NULL if the config has none for it. */
static const struct variant *variant_of(const struct config *config,
                                        const struct benchmark *benchmark) {
    const char *sign = strrchr(benchmark->name, '@');
    return config_find_variant(config, sign && config->variants->name ? sign + 1 : NULL);
}

/* For sides that run by different definitions, or meet through the alias of a variant. */
static bool check_definitions(const struct experiment *experiment, struct change *change,
                              const struct trial *trial, bool *keeps, struct error *err) {
    const struct benchmark *old = trial->of[ROLE_BASE], *new = trial->of[ROLE_HEAD];
    const struct suite *before = old->site->suite, *after = new->site->suite;
    const struct side *head = &experiment->sides[ROLE_HEAD];
    const struct config *const configs[] = {experiment->sides[ROLE_BASE].config, head->config};
    const struct variant *const variants[] = {variant_of(configs[ROLE_BASE], old),
                                              variant_of(configs[ROLE_HEAD], new)};
    bool is_other_variant = is_built_by(head, new) && variants[ROLE_BASE] && variants[ROLE_HEAD] &&
                            !text_equal(variants[ROLE_BASE]->name, variants[ROLE_HEAD]->name);
    return (setting_equal(before->settings, after->settings) ||
            (change_keeps_line(change, line_of(before), line_of(after), keeps, err) &&
             change_keeps_line(change, prepare_of(before), prepare_of(after), keeps, err))) &&
           (!is_other_variant || change_keeps_recipe(change, configs, variants, keeps, err));
}

bool workloads_mark_unequal(struct experiment *experiment, struct sides_plan *plan,
                            struct error *err) {
    for (size_t i = 0; plan->judges_change && i < experiment->trials.count; i++) {
        struct trial *trial = &experiment->trials.items[i];
        const struct benchmark *old = trial->of[ROLE_BASE], *new = trial->of[ROLE_HEAD];
        bool keeps = true;
        if (!old || !new)
            continue;
        if (!check_definitions(experiment, &plan->change, trial, &keeps, err))
            return false;
        bool are_apart =
            keeps_own_workload(experiment, old) && !is_built_by(plan->edits.undone, new);
        const char *file = !keeps ? "wick.yml" : are_apart ? plan->edits.workload : NULL;
        if (file && !(trial->unfairness = workload_describe_edit(experiment->arena, file)))
            return fail_memory(err);
    }
    return true;
}
