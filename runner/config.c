#include "runner/config.h"

#include "core/base/text.h"
#include "runner/suite.h"

#include <ctype.h>
#include <string.h>

enum { DEFAULT_SAMPLES = 250, DEFAULT_TIMEOUT = 120, DEFAULT_BUILD_TIMEOUT = 3600 };

extern const struct suite_kind worker_suite, command_suite, harness_suite, files_suite;

const struct suite_kind *const suite_kinds[] = {&worker_suite, &command_suite, &harness_suite,
                                                &files_suite, NULL};

static bool is_made_of(const char *text, const char *symbols) {
    for (const char *c = text; *c; c++)
        if (!isalnum((unsigned char)*c) && !strchr(symbols, *c))
            return false;
    return *text != '\0';
}

/* These become parts of "suite/name@variant". */
static bool check_name(const struct setting *setting, const char *what, struct error *err) {
    return is_made_of(setting->key, "_-+.") ||
           fail_setting(err, setting, "the %s name '%s' may hold only letters, digits and _ - + .",
                        what, setting->key);
}

static bool read_variant(struct arena *arena, const struct setting *map, struct variant *variant,
                         struct error *err) {
    if (!check_name(map, "variant", err) || !setting_check_map(map, NULL, err))
        return false;
    variant->name = map->key;
    for (size_t i = 0; i < map->child_count; i++) {
        const struct setting *entry = &map->children[i];
        const char *value = "";
        if (!is_made_of(entry->key, "_") || isdigit((unsigned char)*entry->key))
            return fail_setting(err, entry, "'%s' is no name for an environment variable",
                                entry->key);
        if (!setting_text(map, entry->key, &value, err) ||
            !strings_add(arena, &variant->environment,
                         arena_format(arena, "%s=%s", entry->key, value), err))
            return false;
    }
    return true;
}

static bool read_matrix(struct arena *arena, struct config *config, struct error *err) {
    const struct setting *matrix = setting_get(config->top, "matrix");
    if (!setting_check_map(matrix, NULL, err))
        return false;
    size_t named = matrix ? matrix->child_count : 0;
    config->variant_count = named ? named : 1;
    config->variants = arena_alloc(arena, config->variant_count, sizeof *config->variants);
    if (!config->variants)
        return fail_memory(err);
    for (size_t i = 0; i < named; i++)
        if (!read_variant(arena, &matrix->children[i], &config->variants[i], err))
            return false;
    return true;
}

/* The keys that a suite of this kind may have; for a NULL kind, those of any. */
static bool check_suite_keys(struct arena *arena, const struct setting *map,
                             const struct suite_kind *kind, struct error *err) {
    struct strings keys = {0};
    bool ok = true;
    for (const struct suite_kind *const *each = suite_kinds; ok && *each; each++) {
        if (kind && *each != kind)
            continue;
        ok = strings_add(arena, &keys, (*each)->key, err) &&
             strings_add_all(arena, &keys, (*each)->options, err);
    }
    static const char *const common[] = {"inputs", "needs", "timeout", "memory", "pin", NULL};
    return ok && strings_add_all(arena, &keys, common, err) &&

           setting_check_map(map, keys.items, err);
}

static bool read_command(const struct setting *map, struct suite *suite, struct error *err) {
    suite->command = "";
    if (suite->kind == &files_suite)
        return true;
    if (suite->kind && !setting_text(map, suite->kind->key, &suite->command, err))
        return false;
    return suite->command[strspn(suite->command, " \t\n")] ||
           fail_setting(
               err, map,
               "suite '%s' needs a 'worker', 'command' or 'harness' to run, or 'files' to weigh",
               map->key);
}

static bool read_suite(struct arena *arena, const struct setting *map, struct suite *suite,
                       struct error *err) {
    suite->name = map->key;
    suite->settings = map;
    for (const struct suite_kind *const *kind = suite_kinds; *kind; kind++) {
        if (!setting_get(map, (*kind)->key))
            continue;
        if (suite->kind)
            return fail_setting(err, map, "suite '%s' has both '%s' and '%s': keep one", map->key,
                                suite->kind->key, (*kind)->key);
        suite->kind = *kind;
    }
    if (!check_name(map, "suite", err) || !check_suite_keys(arena, map, suite->kind, err) ||
        !read_command(map, suite, err))
        return false;
    bool pin = true;
    if (!setting_bool(map, "pin", &pin, err))
        return false;
    if (setting_get(map, "pin"))
        suite->pinning = pin ? PIN_ALWAYS : PIN_NEVER;
    return setting_strings(arena, map, "inputs", &suite->inputs, err) &&
           setting_strings(arena, map, "needs", &suite->needs, err) &&
           setting_duration(map, "timeout", &suite->timeout, err) &&
           setting_bytes(map, "memory", &suite->memory, err) &&
           (!suite->kind->check || suite->kind->check(suite, err));
}

static bool read_suites(struct arena *arena, struct config *config, const struct suite *defaults,
                        struct error *err) {
    const struct setting *suites = setting_get(config->top, "suites");
    if (!setting_check_map(suites, NULL, err))
        return false;
    config->suite_count = suites ? suites->child_count : 0;
    config->suites = arena_alloc(arena, config->suite_count, sizeof *config->suites);
    if (!config->suites)
        return fail_memory(err);
    for (size_t i = 0; suites && i < config->suite_count; i++) {
        config->suites[i] = *defaults;
        if (!read_suite(arena, &suites->children[i], &config->suites[i], err))
            return false;
    }
    return true;
}

static bool read_measure(struct config *config, struct suite *defaults, struct error *err) {
    static const char *const keys[] = {"samples",      "processes", "timeout", "build_timeout",
                                       "instructions", "memory",    NULL};
    const struct setting *measure = setting_get(config->top, "measure");
    bool counts = false;
    if (!setting_bool(measure, "instructions", &counts, err))
        return false;
    if (setting_get(measure, "instructions"))
        config->counting = counts ? COUNT_ALWAYS : COUNT_NEVER;
    return setting_check_map(measure, keys, err) &&
           setting_count(measure, "samples", 1, 100000, &config->samples, err) &&
           setting_count(measure, "processes", 1, 1000, &config->processes, err) &&
           setting_duration(measure, "timeout", &defaults->timeout, err) &&
           setting_bytes(measure, "memory", &defaults->memory, err) &&
           setting_duration(measure, "build_timeout", &config->build_timeout, err);
}

bool config_parse(struct arena *arena, const char *file, const char *text, size_t size,
                  struct config *config, struct error *err) {
    static const char *const keys[] = {"build",  "overlay", "matrix",  "suites",
                                       "gate",   "measure", "aliases", "webhooks",
                                       "github", "history", NULL};
    struct suite defaults = {.timeout = DEFAULT_TIMEOUT};
    *config = (struct config){.samples = DEFAULT_SAMPLES, .build_timeout = DEFAULT_BUILD_TIMEOUT};
    return yaml_read(arena, file, text, size, &config->top, err) &&
           setting_check_map(config->top, keys, err) &&
           setting_text(config->top, "build", &config->build, err) &&
           setting_strings(arena, config->top, "overlay", &config->overlay, err) &&
           read_measure(config, &defaults, err) && read_matrix(arena, config, err) &&
           read_suites(arena, config, &defaults, err) &&
           policy_read(arena, config->top, &config->policy, err);
}

const struct suite *config_find_suite(const struct config *config, const char *name) {
    for (size_t i = 0; i < config->suite_count; i++)
        if (text_equal(config->suites[i].name, name))
            return &config->suites[i];
    return NULL;
}
