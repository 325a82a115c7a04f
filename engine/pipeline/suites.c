/* Which definition of a suite, and of a variant, each side runs. */
#include "engine/pipeline/sides.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "runner/site_folders.h"

static bool is_same_suite(const struct suite *one, const struct suite *other) {
    return setting_equal(one->settings, other->settings) && one->timeout == other->timeout &&
           one->memory == other->memory;
}

/* Gives the suite a copy of its settings with this value, or with none if that is NULL. */
static bool set_option(struct arena *arena, struct suite *suite, const char *key,
                       const struct setting *value, struct error *err) {
    const struct setting *given = suite->settings;
    struct setting *map = arena_copy(arena, given, 1, sizeof *map);
    if (!map || !(map->children = arena_alloc(arena, given->child_count + 1, sizeof *map)))
        return fail_memory(err);
    map->child_count = 0;
    for (size_t i = 0; i < given->child_count; i++)
        if (!text_equal(given->children[i].key, key))
            map->children[map->child_count++] = given->children[i];
    if (value)
        map->children[map->child_count++] = *value;
    suite->settings = map;
    return true;
}

/* `pin` and `better` never keep a suite from running, so they are the base's in every take. */
static bool impose_terms(struct arena *arena, const struct suite *old, struct suite *new,
                         struct error *err) {
    const struct setting *better = setting_get(old->settings, "better");
    new->pinning = old->pinning;
    return old->kind != new->kind || setting_equal(better, setting_get(new->settings, "better")) ||
           set_option(arena, new, "better", better, err);
}

/* `paths` are shell words, each after a space. An adapter refuses to work with `prepare`. */
static bool remove_first(struct arena *arena, const char *paths, struct suite *suite,
                         struct error *err) {
    const struct setting *own = setting_get(suite->settings, "prepare");
    const struct setting prepare = {
        .kind = SETTING_TEXT,
        .key = "prepare",
        .text = arena_format(arena, "rm -rf --%s\n%s", paths, own ? own->text : ""),
        .file = suite->settings->file,
        .line = suite->settings->line};
    return (prepare.text || fail_memory(err)) &&
           set_option(arena, suite, "prepare", &prepare, err) &&
           set_option(arena, suite, "adapter", NULL, err);
}

static bool apply_to_suite(struct arena *arena, const struct leftovers *leftovers, bool forgets,
                           struct suite *suite, struct error *err) {
    struct strays strays = {.since = leftovers->since};
    struct buffer words = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < leftovers->count; i++) {
        const struct leftover *leftover = &leftovers->items[i];
        if (!text_equal(leftover->suite, suite->name))
            continue;
        buffer_add_char(&words, ' ');
        if (leftover->whereabouts == IN_CHECKOUT)
            text_add_shell_word(&words, leftover->path);
        else if (!strays.paths.count ||
                 strays.are_fixed == (leftover->whereabouts == AT_FIXED_PATH))
            ok = strings_add(arena, &strays.paths, leftover->path, err) &&
                 (!leftover->is_copied || strings_add(arena, &strays.copies, leftover->path, err));
        if (strays.paths.count == 1 && leftover->whereabouts != IN_CHECKOUT)
            strays.are_fixed = leftover->whereabouts == AT_FIXED_PATH;
    }
    if (suite->strays)
        strays = *suite->strays;
    strays.are_forgotten = forgets;
    if (ok && strays.paths.count)
        ok = (suite->strays = arena_copy(arena, &strays, 1, sizeof strays)) || fail_memory(err);
    ok = ok && buffer_check(&words, err) &&
         (!forgets || !words.size || remove_first(arena, buffer_text(&words), suite, err));
    buffer_release(&words);
    return ok;
}

bool leftovers_apply(struct arena *arena, const struct leftovers *leftovers, bool forgets,
                     const struct config **config, struct error *err) {
    struct config *copy = arena_copy(arena, *config, 1, sizeof *copy);
    if (!copy ||
        !(copy->suites = arena_copy(arena, copy->suites, copy->suite_count, sizeof *copy->suites)))
        return fail_memory(err);
    *config = copy;
    for (size_t i = 0; i < copy->suite_count; i++)
        if (!apply_to_suite(arena, leftovers, forgets, &copy->suites[i], err))
            return false;
    return true;
}

/* Lists and rehearses a suite in the builds of `host`. NULL on an error. */
static struct side *try_suite(struct experiment *experiment, const struct sides_plan *plan,
                              const struct side *host, const struct suite *suite,
                              struct error *err) {
    struct side *take = ARENA_NEW(experiment->arena, struct side);
    if (!take) {
        (void)fail_memory(err);
        return NULL;
    }
    *take = (struct side){.config = host->config,
                          .builds = host->builds,
                          .build_count = host->build_count,
                          .random = random_fresh()};
    bool ok = side_list_suite(experiment->arena, take, suite, &experiment->testbed, err) &&
              take_rehearse(experiment, plan->selection, take, err);
    return ok ? take : NULL;
}

static bool runs_by(const struct side *side, const struct suite *suite) {
    for (size_t i = 0; i < side->benchmark_count; i++)
        if (side->benchmarks[i].site->suite == suite)
            return true;
    return false;
}

static bool keep_dropped(struct experiment *experiment, const struct sides_plan *plan,
                         const struct suite *old, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct side *head = &experiment->sides[ROLE_HEAD];
    const struct side *take = try_suite(experiment, plan, head, old, err);
    return take && take_adopt(experiment, ROLE_HEAD, take, FOR_WORKING | FOR_MISSING, err) &&
           strings_add(arena, &experiment->notes,
                       arena_format(arena, "the head's wick.yml drops the suite '%s', %s",
                                    old->name,
                                    runs_by(head, old) ? "which was measured all the same"
                                                       : "and it no longer runs"),
                       err);
}

/* Gives the base the head's definition, for the benchmarks that the head can run by no other. */
static bool move_base(struct experiment *experiment, const struct sides_plan *plan,
                      const struct suite *new, struct error *err) {
    const struct side *base = &experiment->sides[ROLE_BASE], *head = &experiment->sides[ROLE_HEAD];
    struct strings names = {0};
    for (size_t i = 0; i < head->benchmark_count; i++)
        if (head->benchmarks[i].site->suite == new &&
            !strings_add(experiment->arena, &names, head->benchmarks[i].name, err))
            return false;
    if (!names.count)
        return true;
    strings_sort(&names);
    struct side *take = try_suite(experiment, plan, base, new, err);
    if (!take)
        return false;
    size_t kept = 0;
    unsigned adoption = FOR_WORKING | FOR_FAILED;
    for (size_t i = 0; i < take->benchmark_count; i++) {
        if (!strings_contain_sorted(&names, take->benchmarks[i].name))
            continue;
        if (side_find_broken(base, &take->benchmarks[i]))
            adoption |= FOR_MISSING;
        take->benchmarks[kept++] = take->benchmarks[i];
    }
    take->benchmark_count = kept;
    return take_adopt(experiment, ROLE_BASE, take, adoption, err);
}

/* The head's definition is what gets merged, so its failures and its skips stand. */
static bool list_redefined(struct experiment *experiment, const struct sides_plan *plan,
                           const struct suite *old, const struct suite *given, struct error *err) {
    struct arena *arena = experiment->arena;
    struct side *head = &experiment->sides[ROLE_HEAD];
    struct suite *new = arena_copy(arena, given, 1, sizeof *new);
    size_t first = head->benchmark_count;
    if (!new)
        return fail_memory(err);
    experiment->head_is_altered = true;
    if (!impose_terms(arena, old, new, err) ||
        !side_list_suite(arena, head, new, &experiment->testbed, err))
        return false;
    if (head->benchmark_count == first)
        return true;
    struct side own = {.benchmarks = head->benchmarks + first,
                       .benchmark_count = head->benchmark_count - first};
    if (!take_rehearse(experiment, plan->selection, &own, err))
        return false;
    const struct side *take = try_suite(experiment, plan, head, old, err);
    unsigned adoption = FOR_WORKING | (plan->judges_change ? FOR_MISSING : 0);
    return take && take_adopt(experiment, ROLE_HEAD, take, adoption, err) &&
           move_base(experiment, plan, new, err) &&
           strings_add(arena, &experiment->notes,
                       arena_format(arena, "the head's wick.yml changes the suite '%s'; %s",
                                    old->name,
                                    runs_by(head, old) ? "the base's definition was applied"
                                                       : "the base's definition no longer runs"),
                       err);
}

const struct variant *config_find_variant(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->variant_count; i++)
        if (text_equal(config->variants[i].name, name))
            return &config->variants[i];
    return NULL;
}

/* Builds the head as the base's wick.yml says, in the variants that its own has lost. */
static bool keep_dropped_variants(struct experiment *experiment, const struct sides_plan *plan,
                                  struct error *err) {
    struct arena *arena = experiment->arena;
    const struct config *old = experiment->sides[ROLE_BASE].config;
    struct config *lost = arena_copy(arena, old, 1, sizeof *lost);
    if (!lost || !(lost->variants = arena_alloc(arena, old->variant_count, sizeof *old->variants)))
        return fail_memory(err);
    lost->variant_count = 0;
    for (size_t i = 0; i < old->variant_count; i++)
        if (!config_find_variant(plan->head.config, old->variants[i].name))
            lost->variants[lost->variant_count++] = old->variants[i];
    if (lost->variant_count == 0)
        return true;

    struct build_request request = plan->head;
    struct side *take = take_new(experiment);
    request.config = lost;
    if (!take)
        return fail_memory(err);
    if (!plan_overlay(arena, &request, plan->head.config, plan->head.overlay_from, err))
        return false;
    if (!side_build(arena, request, take, err))
        return interrupt_check(err);
    const char *filter = experiment_older_filter(experiment, plan->selection.filter);
    return side_list(arena, take, &experiment->testbed, filter, err) &&
           take_rehearse(experiment, plan->selection, take, err) &&
           take_adopt(experiment, ROLE_HEAD, take, FOR_WORKING | FOR_MISSING, err) &&
           strings_add(arena, &experiment->notes,
                       "the head's wick.yml drops a variant, which was measured all the same", err);
}

bool suites_agree(struct experiment *experiment, const struct sides_plan *plan, struct error *err) {
    struct side *head = &experiment->sides[ROLE_HEAD];
    const struct config *base = experiment->sides[ROLE_BASE].config;
    const char *filter = plan->selection.filter;
    for (size_t i = 0; i < head->config->suite_count; i++) {
        const struct suite *new = &head->config->suites[i];
        const struct suite *old = base ? config_find_suite(base, new->name) : NULL;
        if (!suite_may_match(new->name, filter))
            continue;
        if (old && !is_same_suite(old, new)
                ? !list_redefined(experiment, plan, old, new, err)
                : !side_list_suite(experiment->arena, head, new, &experiment->testbed, err))
            return false;
    }
    if (!base || !plan->judges_change)
        return true;
    for (size_t i = 0; i < base->suite_count; i++) {
        const struct suite *old = &base->suites[i];
        if (!config_find_suite(head->config, old->name) &&
            suite_may_match(old->name, experiment_older_filter(experiment, filter)) &&
            !keep_dropped(experiment, plan, old, err))
            return false;
    }
    return keep_dropped_variants(experiment, plan, err);
}

static bool is_same_environment(const struct strings *one, const struct strings *other) {
    for (size_t i = 0; i < one->count; i++)
        if (!strings_contain(other, one->items[i]))
            return false;
    return one->count == other->count;
}

bool recipes_differ(const struct config *one, const struct config *other) {
    for (size_t i = 0; i < one->variant_count; i++) {
        const struct variant *twin = config_find_variant(other, one->variants[i].name);
        if (twin && (!text_equal(one->build, other->build) ||
                     !is_same_environment(&one->variants[i].environment, &twin->environment)))
            return true;
    }
    return false;
}
