#include "engine/stored_past.h"

#include "core/base/text.h"
#include "store/series.h"

#include <stdlib.h>
#include <string.h>

struct stored_past {
    struct store *store;
    struct catalogue catalogue;
    struct past_result *of_run; /* for each run of the catalogue: all but the value */
};

#define COMPARE(left, right) (((left) > (right)) - ((left) < (right)))

static int64_t date_of(const struct run *run) {
    return run->commit.date ? run->commit.date : run->measured_at;
}

static int by_age(const void *left, const void *right) {
    const struct stored_run *one = *(const struct stored_run *const *)left;
    const struct stored_run *other = *(const struct stored_run *const *)right;
    if (date_of(&one->run) != date_of(&other->run))
        return COMPARE(date_of(&one->run), date_of(&other->run));
    if (one->run.measured_at != other->run.measured_at)
        return COMPARE(one->run.measured_at, other->run.measured_at);
    return COMPARE(one->number, other->number);
}

/* For runs and testbeds alike, which both start with their number. */
static int by_number(const void *left, const void *right) {
    return COMPARE(*(const int64_t *)left, *(const int64_t *)right);
}

static int by_order(const void *left, const void *right) {
    return COMPARE(((const struct past_result *)left)->order,
                   ((const struct past_result *)right)->order);
}

static int compare_key(const struct measurement *description, const char *name,
                       const char *metric) {
    int order = strcmp(description->name, name);
    return order ? order : strcmp(description->metric, metric);
}

static int by_key(const void *left, const void *right) {
    const struct measurement *other = &((const struct stored_benchmark *)right)->description;
    return compare_key(&((const struct stored_benchmark *)left)->description, other->name,
                       other->metric);
}

static const char *machine_of(struct arena *arena, const struct catalogue *catalogue,
                              const struct stored_run *run) {
    const struct stored_testbed *stored = bsearch(
        &run->testbed, catalogue->testbeds, catalogue->testbed_count, sizeof *stored, by_number);
    return stored ? arena_text(arena, testbed_key(&stored->testbed).hex) : "";
}

static bool describe_runs(struct arena *arena, const struct comparison *comparison,
                          struct stored_past *past, struct error *err) {
    const struct catalogue *catalogue = &past->catalogue;
    size_t count = catalogue->run_count;
    const struct stored_run **by_date = arena_alloc(arena, count, sizeof *by_date);
    past->of_run = arena_alloc(arena, count, sizeof *past->of_run);
    if (!by_date || !past->of_run)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        by_date[i] = &catalogue->runs[i];
    qsort(by_date, count, sizeof *by_date, by_age);
    for (size_t order = 0; order < count; order++) {
        const char *sha = by_date[order]->run.commit.sha;
        struct past_result *result = &past->of_run[by_date[order] - catalogue->runs];
        result->order = order;
        result->side = text_equal(sha, comparison->head.sha)   ? SIDE_HEAD
                       : text_equal(sha, comparison->base.sha) ? SIDE_BASE
                                                               : SIDE_NEITHER;
        result->machine = machine_of(arena, catalogue, by_date[order]);
        if (!result->machine)
            return fail_memory(err);
    }
    return true;
}

static bool sort_benchmarks(struct arena *arena, const struct policy *policy,
                            struct catalogue *catalogue, struct error *err) {
    for (size_t i = 0; i < catalogue->benchmark_count; i++) {
        struct measurement *description = &catalogue->benchmarks[i].description;
        description->name = policy_current_name(arena, policy, description->name);
        if (!description->name)
            return fail_memory(err);
    }
    qsort(catalogue->benchmarks, catalogue->benchmark_count, sizeof *catalogue->benchmarks, by_key);
    return true;
}

bool stored_past_open(struct arena *arena, struct store *store, const struct policy *policy,
                      const struct comparison *comparison, struct stored_past **past,
                      struct error *err) {
    *past = ARENA_NEW(arena, struct stored_past);
    if (!*past)
        return fail_memory(err);
    (*past)->store = store;
    return store_catalogue(store, arena, &(*past)->catalogue, err) &&
           describe_runs(arena, comparison, *past, err) &&
           sort_benchmarks(arena, policy, &(*past)->catalogue, err);
}

struct collector {
    const struct stored_past *past;
    struct arena *arena;
    struct past_results *results;
};

static bool collect(const struct stored_result *stored, void *context, struct error *err) {
    struct collector *collector = context;
    const struct catalogue *catalogue = &collector->past->catalogue;
    const struct stored_run *run =
        bsearch(&stored->run, catalogue->runs, catalogue->run_count, sizeof *run, by_number);
    if (!run || stored->summary.count == 0)
        return true;
    struct past_results *results = collector->results;
    struct past_result *result = ARENA_APPEND(collector->arena, results->items, results->count);
    if (!result)
        return fail_memory(err);
    *result = collector->past->of_run[run - catalogue->runs];
    result->value = stored->summary.value;
    return true;
}

static size_t first_with_key(const struct catalogue *catalogue, const struct row *row) {
    size_t low = 0;
    size_t high = catalogue->benchmark_count;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (compare_key(&catalogue->benchmarks[middle].description, row->name, row->metric) < 0)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool stored_past_load(const struct stored_past *past, struct arena *arena, const struct row *row,
                      struct past_results *results, struct error *err) {
    const struct catalogue *catalogue = &past->catalogue;
    struct collector collector = {past, arena, results};
    *results = (struct past_results){0};
    for (size_t i = first_with_key(catalogue, row); i < catalogue->benchmark_count; i++) {
        const struct stored_benchmark *benchmark = &catalogue->benchmarks[i];
        if (compare_key(&benchmark->description, row->name, row->metric) != 0)
            break;
        if (text_equal(benchmark->description.unit, row->unit) &&
            !store_each_result(past->store, benchmark->number, collect, &collector, err))
            return false;
    }
    if (results->count == 0)
        return fail(err, "the database is damaged: '%s' has lost its results", row->name);
    qsort(results->items, results->count, sizeof *results->items, by_order);
    return true;
}
