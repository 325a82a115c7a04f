/* `harness:` suites run another tool's benchmarks and read its results. */
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/stats/summary.h"
#include "runner/suites/adapter.h"
#include "runner/suites/command.h"
#include "runner/suites/drivers/driver.h"
#include "runner/suites/harness_run.h"

#include <stdlib.h>
#include <string.h>

/* The benchmark that fails when the tool does, and no benchmark of its own takes the blame. */
#define EXIT_BENCHMARK "exit-status"

/* Of one process; some tools report every call. */
enum { MOST_SAMPLES = 250 };

struct entry {
    const char *name;
    const char *selector;
    const char *failure; /* it failed from the start, and is not asked for again */
    bool was_skipped;
    bool wanted; /* these two are of the current round */
    bool reported;
};

/* What the site's first, unfiltered process showed. */
struct catalogue {
    const char *format;
    struct entry *entries; /* by name */
    size_t count;
    bool exits_badly;
    bool cannot_filter;
};

static int by_name(const void *left, const void *right) {
    return strcmp(((const struct entry *)left)->name, ((const struct entry *)right)->name);
}

static struct entry *find(const struct catalogue *catalogue, const char *name) {
    return bsearch(&(struct entry){.name = name}, catalogue->entries, catalogue->count,
                   sizeof *catalogue->entries, by_name);
}

/* Sorts the entries, and leaves one for each name. */
static void merge_entries(struct catalogue *catalogue) {
    struct entry *entries = catalogue->entries;
    size_t kept = 0;
    qsort(entries, catalogue->count, sizeof *entries, by_name);
    for (size_t i = 0; i < catalogue->count; i++) {
        if (!kept || !text_equal(entries[kept - 1].name, entries[i].name))
            entries[kept++] = entries[i];
        else if (entries[i].failure)
            entries[kept - 1] = entries[i];
    }
    catalogue->count = kept;
}

static bool copy_entry(struct arena *arena, struct catalogue *catalogue, const char *name,
                       const char *selector, const char *failure, struct error *err) {
    struct entry *entry = &catalogue->entries[catalogue->count++];
    entry->name = arena_text(arena, name);
    entry->selector = arena_text(arena, selector ? selector : name);
    return ((entry->name && entry->selector) || fail_memory(err)) &&
           arena_keep_text(arena, failure, &entry->failure, err);
}

static bool make_catalogue(struct site *site, const struct harness_run *run, struct error *err) {
    struct arena *arena = site->arena;
    const struct measurements *results = &run->import.runs->run.measurements;
    const struct strings *selectors = &run->import.runs->selectors;
    struct catalogue *catalogue = ARENA_NEW(arena, struct catalogue);
    if (!catalogue)
        return fail_memory(err);
    catalogue->format = arena_text(arena, run->import.format);
    catalogue->entries = arena_alloc(arena, results->count + 1, sizeof *catalogue->entries);
    catalogue->exits_badly = run->bad_exit != NULL;
    if (!catalogue->format || !catalogue->entries)
        return fail_memory(err);

    bool blamed = false;
    for (size_t i = 0; i < results->count; i++) {
        const struct measurement *result = &results->items[i];
        blamed |= result->failure && !result->was_skipped;
        if (!copy_entry(arena, catalogue, result->name,
                        i < selectors->count ? selectors->items[i] : NULL, result->failure, err))
            return false;
        catalogue->entries[i].was_skipped = result->was_skipped;
    }
    if (run->bad_exit && !blamed &&
        !copy_entry(arena, catalogue, EXIT_BENCHMARK, NULL, run->bad_exit, err))
        return false;
    merge_entries(catalogue);
    site->state = catalogue;
    return true;
}

static bool run_selected(struct site *site, struct arena *arena, const struct strings *selectors,
                         struct harness_run *run, struct error *err) {
    const struct catalogue *catalogue = site->state;
    struct harness_filter filter;
    if (!harness_filter_make(arena, site->suite->command, catalogue ? catalogue->format : NULL,
                             selectors, &filter, err) ||
        !harness_run(site, arena, &filter, run, err))
        return false;
    return !run->bad_exit || !catalogue || catalogue->exits_badly || fail(err, "%s", run->bad_exit);
}

/* No tool lists its benchmarks as its results name them, so it is run once. That also warms it. */
static bool explore(struct site *site, struct error *err) {
    if (site->state)
        return true;
    struct arena scratch = {0};
    struct harness_run run;
    bool ok = run_selected(site, &scratch, NULL, &run, err) && make_catalogue(site, &run, err);
    for (size_t i = 0; ok && i < run.import.warnings.count; i++)
        log_warning("suite '%s': %s", site->suite->name, run.import.warnings.items[i]);
    arena_release(&scratch);
    return ok;
}

static bool list(struct site *site, struct arena *arena, struct strings *names, struct error *err) {
    if (!driver_adopt(site, err))
        return false;
    if (site->state)
        return site->suite->kind->list(site, arena, names, err);
    if (!explore(site, err))
        return false;
    site->measures_together = true;
    const struct catalogue *catalogue = site->state;
    for (size_t i = 0; i < catalogue->count; i++)
        if (!strings_add(arena, names, arena_text(arena, catalogue->entries[i].name), err))
            return false;
    return true;
}

/* A script shows only by its results that an adapter could serve it. */
static bool list_or_adapt(struct site *site, struct arena *arena, struct strings *names,
                          struct error *err) {
    const struct suite *suite = site->suite;
    if (!adapter_adopt(site, NULL, err))
        return false;
    if (site->suite == suite) {
        if (!list(site, arena, names, err))
            return false;
        if (site->suite != suite)
            return true;
        if (!adapter_adopt(site, ((const struct catalogue *)site->state)->format, err))
            return false;
    }
    if (site->suite == suite)
        return true;
    *names = (struct strings){0};
    return site->suite->kind->list(site, arena, names, err);
}

/* Marks what the run reported, and says whether that is all that is wanted. */
static bool reports_all(struct catalogue *catalogue, const struct harness_run *run) {
    const struct measurements *results = &run->import.runs->run.measurements;
    for (size_t i = 0; i < catalogue->count; i++)
        catalogue->entries[i].reported = false;
    for (size_t i = 0; i < results->count; i++) {
        struct entry *entry = find(catalogue, results->items[i].name);
        if (entry)
            entry->reported = true;
    }
    for (size_t i = 0; i < catalogue->count; i++)
        if (catalogue->entries[i].wanted && !catalogue->entries[i].reported)
            return false;
    return true;
}

/* A filter that loses a benchmark, or that the tool refuses, is given up. */
static bool run_wanted(struct site *site, struct arena *arena, const struct strings *selectors,
                       struct harness_run *run, struct error *err) {
    struct catalogue *catalogue = site->state;
    if (selectors->count < catalogue->count && !catalogue->cannot_filter) {
        if (run_selected(site, arena, selectors, run, err) && reports_all(catalogue, run))
            return true;
        catalogue->cannot_filter = true;
    }
    if (!interrupt_check(err) || !run_selected(site, arena, NULL, run, err))
        return false;
    reports_all(catalogue, run);
    return true;
}

/* Too many samples become the means of runs of them, since a selection could miss a rare slow call.
 */
static bool add_result(struct arena *arena, const struct measurement *result,
                       struct measurements *out, struct error *err) {
    if (result->failure)
        return harness_add_failure(arena, out, result->name, result, err);
    struct measurement *added =
        measurements_add(arena, out, result->name, result->metric, result->unit);
    if (!added)
        return fail_memory(err);
    added->higher_is_better = result->higher_is_better;
    added->lacks_direction = result->lacks_direction;
    added->items = result->items;
    if (!arena_keep_text(arena, result->label, &added->label, err))
        return false;
    size_t count = result->sample_count, kept = count < MOST_SAMPLES ? count : MOST_SAMPLES;
    for (size_t i = 0; i < kept; i++) {
        size_t first = i * count / kept, end = (i + 1) * count / kept;
        if (!measurement_add_sample(arena, added, stats_mean(result->samples + first, end - first),
                                    err))
            return false;
    }
    return true;
}

static bool measure_wanted(struct site *site, struct arena *scratch,
                           const struct strings *selectors, struct arena *arena,
                           struct measurements *out, struct error *err) {
    const struct catalogue *catalogue = site->state;
    struct harness_run run;
    if (!run_wanted(site, scratch, selectors, &run, err))
        return false;
    const struct measurements *results = &run.import.runs->run.measurements;
    for (size_t i = 0; i < results->count; i++) {
        const struct entry *entry = find(catalogue, results->items[i].name);
        if (entry && entry->wanted && !add_result(arena, &results->items[i], out, err))
            return false;
    }
    const struct measurement missing = {.failure = "the harness reported it once, but not again"};
    for (size_t i = 0; i < catalogue->count; i++) {
        const struct entry *entry = &catalogue->entries[i];
        if (entry->wanted && !entry->reported &&
            !harness_add_failure(arena, out, entry->name, &missing, err))
            return false;
    }
    return true;
}

static bool observe(struct site *site, struct subject *const *subjects, size_t count,
                    struct arena *arena, struct measurements *out, struct error *err) {
    if (!explore(site, err))
        return false;
    struct catalogue *catalogue = site->state;
    for (size_t i = 0; i < catalogue->count; i++)
        catalogue->entries[i].wanted = false;

    struct arena scratch = {0};
    struct strings selectors = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct entry *entry = find(catalogue, subjects[i]->name);
        struct measurement failed = {.failure = entry ? entry->failure : HARNESS_LACKS_IT,
                                     .was_skipped = entry && entry->was_skipped};
        if (entry)
            entry->wanted = !failed.failure;
        ok = failed.failure ? harness_add_failure(arena, out, subjects[i]->name, &failed, err)
                            : strings_add(&scratch, &selectors, entry->selector, err);
    }
    ok = ok && (!selectors.count || measure_wanted(site, &scratch, &selectors, arena, out, err));
    arena_release(&scratch);
    return ok;
}

static bool check(const struct suite *suite, struct error *err) {
    return command_suite_check(suite, err) &&
           harness_read_options(suite, &(struct harness_reading){0}, err);
}

const struct suite_kind harness_suite = {
    .key = "harness",
    .options =
        (const char *const[]){"output", "format", "unit", "better", "prepare", "adapter", NULL},
    .default_processes = 5,
    .check = check,
    .list = list_or_adapt,
    .observe = observe,
};
