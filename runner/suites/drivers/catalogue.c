/* Finding a suite's programs and their benchmarks. */
#include "runner/suites/drivers/driver.h"

#include "core/base/text.h"
#include "runner/suites/command.h"
#include "runner/suites/drivers/tool.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const struct tool *const tools[] = {&google_benchmark_tool, &go_tool, &criterion_tool,
                                           &libtest_tool};

/* Programs that take longer to start than this run several benchmarks in each process. */
static const double QUICK_START_SECONDS = 0.03;

struct entry *catalogue_add(struct catalogue *catalogue, const struct errand *errand,
                            const char *name, const char *pattern, struct error *err) {
    struct arena *arena = errand->site->arena;
    struct entry *entry = ARENA_APPEND(arena, catalogue->entries, catalogue->count);
    if (entry && pattern) {
        entry->name = entry->reported = arena_text(arena, name);
        entry->pattern = arena_text(arena, pattern);
        entry->target = errand->target;
        if (entry->name && entry->pattern)
            return entry;
    }
    error_set(err, "out of memory");
    return NULL;
}

bool catalogue_add_results(struct catalogue *catalogue, const struct errand *errand,
                           const char *(*pattern_of)(const struct errand *errand, const char *name,
                                                     const char *selector),
                           struct error *err) {
    for (size_t i = 0; i < errand->results.count; i++) {
        const struct measurement *result = &errand->results.items[i];
        if (i && text_equal(result->name, result[-1].name))
            continue;
        const char *selector = errand->run.import.runs->selectors.items[i];
        struct entry *entry = catalogue_add(catalogue, errand, result->name,
                                            pattern_of(errand, result->name, selector), err);
        if (!entry || !arena_keep_text(errand->site->arena, result->failure, &entry->failure, err))
            return false;
        entry->was_skipped = result->was_skipped;
    }
    return true;
}

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

struct entry *catalogue_find(const struct catalogue *catalogue, const char *name) {
    return bsearch(&(struct entry){.name = name}, catalogue->entries, catalogue->count,
                   sizeof *catalogue->entries, by_name);
}

/* Targets lie in one array, in the order in which they run. */
static int by_name_and_target(const void *left, const void *right) {
    const struct target *one = ((const struct entry *)left)->target;
    const struct target *other = ((const struct entry *)right)->target;
    int order = by_name(left, right);
    return order ? order : (one > other) - (one < other);
}

/* Without the hash that cargo adds. */
static const char *program_name(struct arena *arena, const struct target *target) {
    const char *path = target->program.argv.items[0], *slash = strrchr(path, '/');
    const char *name = slash ? slash + 1 : path;
    return arena_slice(arena, name, strstr(path, "/deps/") ? strcspn(name, "-") : strlen(name));
}

/* Two crates may each have a target of one name. */
static bool number_twins(struct arena *arena, struct entry *entries, size_t count,
                         struct error *err) {
    qsort(entries, count, sizeof *entries, by_name_and_target);
    for (size_t first = 0, i = 1; i < count; i++) {
        if (!text_equal(entries[first].name, entries[i].name))
            first = i;
        else
            entries[i].name = arena_format(arena, "%s #%zu", entries[i].name, i - first + 1);
        if (!entries[i].name)
            return fail_memory(err);
    }
    qsort(entries, count, sizeof *entries, by_name);
    return true;
}

/* As the readers have it, a name that one program repeats is one benchmark, and a name that several
 * programs have is "PROGRAM/NAME". */
static bool sort_entries(struct arena *arena, struct catalogue *catalogue, struct error *err) {
    struct entry *entries = catalogue->entries;
    size_t kept = 0;
    qsort(entries, catalogue->count, sizeof *entries, by_name_and_target);
    for (size_t i = 0; i < catalogue->count; i++)
        if (!kept || by_name_and_target(&entries[kept - 1], &entries[i]) != 0)
            entries[kept++] = entries[i];
    catalogue->count = kept;
    for (size_t i = 0; i < kept; i++) {
        struct entry *entry = &entries[i];
        if (!(i > 0 && text_equal(entry[-1].reported, entry->reported)) &&
            !(i + 1 < kept && text_equal(entry[1].reported, entry->reported)))
            continue;
        const char *program = program_name(arena, entry->target);
        entry->name = program ? arena_format(arena, "%s/%s", program, entry->name) : NULL;
        if (!entry->name)
            return fail_memory(err);
    }
    return number_twins(arena, entries, kept, err);
}

static const struct tool *tool_of(const struct site *site, const struct program *program,
                                  const char *format) {
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if ((!format || text_equal(format, tools[i]->formats[0]) ||
             text_equal(format, tools[i]->formats[1])) &&
            tools[i]->recognises(site, program))
            return tools[i];
    return NULL;
}

/* Leaves the catalogue empty unless every program is listed. */
static bool list_programs(struct site *site, struct arena *scratch, struct programs programs,
                          struct catalogue *catalogue, double *start_seconds, struct error *err) {
    struct harness_reading reading;
    struct target *targets = arena_alloc(site->arena, programs.count, sizeof *targets);
    if (!targets)
        return fail_memory(err);
    if (!harness_read_options(site->suite, &reading, err))
        return false;
    for (size_t i = 0; i < programs.count; i++) {
        targets[i].program = programs.items[i];
        targets[i].tool = tool_of(site, &programs.items[i], reading.import.format);
        if (!targets[i].tool)
            return true;
    }
    bool is_listed = true;
    for (size_t i = 0; is_listed && i < programs.count; i++) {
        struct errand blank = {.site = site, .target = &targets[i], .arena = scratch};
        if (!errand_set_reading(&blank, err) ||
            !targets[i].tool->list(&blank, catalogue, &is_listed, err))
            return false;
        *start_seconds = fmax(*start_seconds, targets[i].start_seconds);
    }
    if (!is_listed)
        catalogue->count = 0;
    return true;
}

bool driver_adopt(struct site *site, struct error *err) {
    struct arena *arena = site->arena;
    struct programs programs;
    bool is_allowed = true;
    if (!setting_bool(site->suite->settings, "adapter", &is_allowed, err))
        return false;
    if (!is_allowed)
        return true;
    if (!command_suite_prepare(site, arena, err) || !program_of_line(site, arena, &programs, err) ||
        !programs_skip_launcher(site, arena, &programs, err))
        return false;

    struct catalogue catalogue = {0};
    struct arena scratch = {0};
    double start_seconds = 0;
    bool ok =
        !programs.count || list_programs(site, &scratch, programs, &catalogue, &start_seconds, err);
    arena_release(&scratch);
    if (!ok || !catalogue.count)
        return ok;
    if (!sort_entries(arena, &catalogue, err))
        return false;
    struct suite *suite = arena_copy(arena, site->suite, 1, sizeof *suite);
    site->state = arena_copy(arena, &catalogue, 1, sizeof catalogue);
    if (!suite || !site->state)
        return fail_memory(err);
    suite->kind = &driven_suite;
    site->suite = suite;
    site->measures_together = start_seconds > QUICK_START_SECONDS;
    site->start_seconds = start_seconds;
    for (size_t i = 0; i < catalogue.count; i++)
        site->runs_in_sequence |= !catalogue.entries[i].target->tool->runs_singly;
    return true;
}
