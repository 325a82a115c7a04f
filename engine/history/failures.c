#include "engine/history/failures.h"

#include "core/base/text.h"
#include "engine/history/source.h"
#include "store/failures.h"

#include <stdlib.h>
#include <string.h>

/* After so many commits without it, a benchmark is taken to be gone. */
enum { LONGEST_ABSENCE = 50 };

/* One failure in one run. */
struct incident {
    const char *name; /* today's */
    const char *message;
    const struct run_facts *run;
};

struct finder {
    const struct history *history;
    struct failures *found;
    struct store *store;
    struct arena work;
    enum commit_place line;
    /* The last answer of suite_went_on, as a suite's benchmarks tend to fail together. */
    const struct incident *asked;
    bool went_on;
};

static int compare_to_run(const void *number, const void *run) {
    int64_t a = *(const int64_t *)number, b = ((const struct run_facts *)run)->stored->number;
    return (a > b) - (a < b);
}

static int compare_incidents(const void *left, const void *right) {
    const struct incident *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->run->order > b->run->order) - (a->run->order < b->run->order);
}

static bool is_on_line(const struct finder *finder, const struct run_facts *run) {
    return run->commit != NOWHERE && finder->history->commits[run->commit].place == finder->line;
}

/* In a measured run, a failure under a suite's bare name says that it could not list its
 * benchmarks. */
static bool is_suite(const struct incident *incident) {
    return !strchr(incident->name, '/') &&
           text_equal(incident->run->stored->run.source, SOURCE_RUN);
}

static bool list_incidents(struct finder *finder, struct incident **incidents, size_t *count,
                           struct error *err) {
    const struct history_source *source = finder->history->source;
    struct stored_failure *stored;
    size_t stored_count;
    if (!store_list_failures(finder->store, &finder->work, &stored, &stored_count, err))
        return false;
    *incidents = arena_alloc(&finder->work, stored_count, sizeof **incidents);
    if (!*incidents)
        return fail_memory(err);
    for (size_t i = 0; i < stored_count; i++) {
        struct incident incident = {
            policy_current_name(&finder->work, &source->policy, stored[i].name), stored[i].message,
            bsearch(&stored[i].run, source->runs, source->catalogue.run_count, sizeof *source->runs,
                    compare_to_run)};
        if (!incident.name)
            return fail_memory(err);
        /* A comparison's base may fail through the head's overlay. */
        if (incident.run && !incident.run->compared && is_on_line(finder, incident.run) &&
            (is_suite(&incident) ? suite_may_match(incident.name, source->filter)
                                 : policy_selects(&source->policy, source->filter, incident.name)))
            (*incidents)[(*count)++] = incident;
    }
    qsort(*incidents, *count, sizeof **incidents, compare_incidents);
    return true;
}

/* The index of the first series whose name is not below `name`. */
static size_t first_key_from(const struct history *history, const char *name) {
    size_t low = 0, high = history->key_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (strcmp(history->keys[middle].name, name) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Whether the benchmark, or with `whole_suite` any of its suite, has a result at a later commit
 * than the incident's. With `or_retried`, a later run on its commit and machine counts too. */
static bool find_result(struct finder *finder, const struct incident *incident, bool whole_suite,
                        bool or_retried, bool *found, struct error *err) {
    const struct history *history = finder->history;
    const struct run_facts *failed = incident->run;
    struct commit_range range = {failed->commit + !or_retried, history->commit_count};
    struct suite_name suite = suite_name_of(incident->name), start = suite;
    start.text[strcspn(start.text, "@")] = '\0';
    const char *prefix = whole_suite ? start.text : incident->name;
    bool ok = true;
    *found = false;
    for (size_t i = first_key_from(history, prefix); ok && !*found && i < history->key_count; i++) {
        const char *name = history->keys[i].name;
        if (whole_suite ? !text_starts_with(name, prefix) : !text_equal(name, prefix))
            break;
        if (!text_equal(suite_name_of(name).text, suite.text))
            continue;
        struct arena scratch = {0};
        struct results results;
        ok = history_read_results(history, finder->store, &scratch, i, &range, &results, err);
        for (size_t k = 0; ok && k < results.count; k++) {
            const struct run_facts *run = results.items[k].run;
            *found |= is_on_line(finder, run) && run->order > failed->order &&
                      (run->commit > failed->commit || run->testbed == failed->testbed);
        }
        arena_release(&scratch);
    }
    return ok;
}

static bool has_recovered(struct finder *finder, const struct incident *incident, bool *recovered,
                          struct error *err) {
    return find_result(finder, incident, is_suite(incident), true, recovered, err);
}

/* Sets finder->went_on: whether its suite has since been measured without it. */
static bool suite_went_on(struct finder *finder, const struct incident *incident,
                          struct error *err) {
    const struct incident *asked = finder->asked;
    finder->asked = incident;
    return (asked && asked->run->commit == incident->run->commit &&
            text_equal(suite_name_of(asked->name).text, suite_name_of(incident->name).text)) ||
           find_result(finder, incident, true, false, &finder->went_on, err);
}

/* [first, last] are the incidents of one name. */
static bool add_if_failing(struct finder *finder, struct arena *arena, const struct incident *first,
                           const struct incident *last, struct error *err) {
    bool recovered;
    if (finder->history->commit_count - last->run->commit > LONGEST_ABSENCE)
        return true;
    if (!has_recovered(finder, last, &recovered, err) ||
        (!recovered && !suite_went_on(finder, last, err)))
        return false;
    if (recovered || finder->went_on)
        return true;
    for (const struct incident *standing = last; first < standing;) {
        const struct incident *middle = first + (standing - first) / 2;
        if (!has_recovered(finder, middle, &recovered, err))
            return false;
        if (recovered)
            first = middle + 1;
        else
            standing = middle;
    }
    struct failure *failure = ARENA_APPEND(arena, finder->found->items, finder->found->count);
    if (!failure)
        return fail_memory(err);
    *failure = (struct failure){.name = arena_text(arena, last->name),
                                .message = arena_text(arena, last->message),
                                .is_suite = is_suite(last),
                                .since = first->run->commit,
                                .commit_count = 1};
    for (; first < last; first++)
        failure->commit_count += first[0].run->commit != first[1].run->commit;
    return (failure->name && failure->message) || fail_memory(err);
}

bool history_find_failures(const struct history *history, struct store *store, struct arena *arena,
                           struct failures *failures, struct error *err) {
    *failures = (struct failures){0};
    struct finder finder = {
        .history = history, .found = failures, .store = store, .line = PLACE_UNKNOWN};
    for (size_t i = 0; i < history->commit_count; i++)
        if (history->commits[i].place == PLACE_MAIN)
            finder.line = PLACE_MAIN;
    struct incident *incidents = NULL;
    size_t count = 0;
    bool ok = list_incidents(&finder, &incidents, &count, err);
    for (size_t first = 0, end = 0; ok && first < count; first = end) {
        while (end < count && text_equal(incidents[end].name, incidents[first].name))
            end++;
        ok = add_if_failing(&finder, arena, &incidents[first], &incidents[end - 1], err);
    }
    arena_release(&finder.work);
    return ok;
}
