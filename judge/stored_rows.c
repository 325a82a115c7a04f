#include "judge/stored_rows.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

/* A measurement of either side. */
struct entry {
    const char *name;
    const struct measurement *measurement;
    bool is_head;
};

struct entries {
    struct entry *items;
    size_t count;
};

static bool add_side(struct arena *arena, const struct policy *policy, const char *filter,
                     const struct run *run, bool is_head, struct entries *entries,
                     struct error *err) {
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *measurement = &run->measurements.items[i];
        const char *name = policy_current_name(arena, policy, measurement->name);
        if (name && (!benchmark_matches(filter, name) ||
                     (!measurement->sample_count && !measurement->failure)))
            continue;
        struct entry *entry = name ? ARENA_APPEND(arena, entries->items, entries->count) : NULL;
        if (!entry)
            return fail_memory(err);
        *entry = (struct entry){name, measurement, is_head};
    }
    return true;
}

static int by_name_and_metric(const void *left, const void *right) {
    const struct entry *one = left;
    const struct entry *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->measurement->metric, other->measurement->metric);
}

/* Why the two cannot be compared, if that is the input's fault; else "". NULL without memory. */
static const char *find_conflict(struct arena *arena, const struct measurement *base,
                                 const struct measurement *head) {
    if (!text_equal(base->unit, head->unit))
        return arena_format(arena, "'%s' cannot be converted to '%s'", base->unit, head->unit);
    if (base->higher_is_better != head->higher_is_better)
        return "higher is better on one side and lower on the other: import one again with "
               "--better";
    return "";
}

static bool add_error(struct arena *arena, const char *name, const char *conflict,
                      struct comparison *comparison, struct error *err) {
    return (conflict || fail_memory(err)) &&
           strings_add(arena, &comparison->errors,
                       arena_format(arena, "cannot compare '%s': %s", name, conflict), err);
}

static bool classify(struct arena *arena, const struct measurement *base,
                     const struct measurement *head, struct comparison *comparison, struct row *row,
                     struct error *err) {
    row->verdict = VERDICT_INCOMPARABLE;
    if (head && head->failure) {
        row->verdict = VERDICT_FAILED;
        row->note = head->failure;
    } else if (!base || !head) {
        row->verdict = base ? VERDICT_REMOVED : VERDICT_ADDED;
    } else if (base->failure) {
        row->note = arena_format(arena, "it failed on the base: %s", base->failure);
        return row->note || fail_memory(err);
    } else if (!text_equal(base->input, head->input)) {
        row->note = "its input differs between the two commits";
    } else {
        row->note = find_conflict(arena, base, head);
        if (!row->note || *row->note)
            return add_error(arena, row->name, row->note, comparison, err);
        row->verdict = VERDICT_INCONCLUSIVE;
    }
    return true;
}

static bool add_row(struct arena *arena, const struct entry *named, const struct measurement *base,
                    const struct measurement *head, struct comparison *comparison,
                    struct error *err) {
    const struct measurement *shown = head ? head : named->measurement;
    struct row row = {.name = named->name,
                      .metric = shown->metric,
                      .unit = shown->unit,
                      .higher_is_better = shown->higher_is_better};
    /* A row has one unit, so a base in another is not shown. */
    bool shows_base = base && text_equal(base->unit, row.unit);
    return (!shows_base || measurement_summarise(base, &row.base, err)) &&
           (!head || measurement_summarise(head, &row.head, err)) &&
           classify(arena, base, head, comparison, &row, err) &&
           comparison_add_row(arena, comparison, row, err);
}

/* What the entries of one benchmark have, taken together. */
struct overview {
    const struct measurement *of_side[2]; /* any, by is_head */
    bool has_failed[2];
    bool has_time;
};

static struct overview overview_of(struct entries benchmark) {
    struct overview overview = {0};
    for (const struct entry *entry = benchmark.items; entry < benchmark.items + benchmark.count;
         entry++) {
        overview.of_side[entry->is_head] = entry->measurement;
        overview.has_failed[entry->is_head] |= entry->measurement->failure != NULL;
        overview.has_time |= text_equal(entry->measurement->metric, METRIC_TIME);
    }
    return overview;
}

static bool add_benchmark(struct arena *arena, struct entries benchmark,
                          struct comparison *comparison, struct error *err) {
    struct overview overview = overview_of(benchmark);
    const struct entry *end = benchmark.items + benchmark.count;
    bool shares_metric = false;
    for (const struct entry *next = benchmark.items; next < end;) {
        const struct entry *first = next;
        const struct measurement *sides[2] = {0};
        for (; next < end && by_name_and_metric(first, next) == 0; next++)
            sides[next->is_head] = next->measurement;
        shares_metric = shares_metric || (sides[0] && sides[1]);
        /* A failed benchmark has lost its other metrics; they were not removed. */
        if (!sides[1] && overview.has_failed[1])
            continue;
        if (!add_row(arena, first, sides[0], sides[1], comparison, err))
            return false;
        /* Only time gates by default, so a benchmark without one could never fail. */
        comparison->rows[comparison->row_count - 1].gates = !overview.has_time;
    }
    const struct measurement *base = overview.of_side[0];
    const struct measurement *head = overview.of_side[1];
    if (shares_metric || !base || !head || overview.has_failed[0] || overview.has_failed[1])
        return true;
    return add_error(arena, benchmark.items->name,
                     arena_format(arena, "%s in '%s' cannot be converted to %s in '%s'",
                                  base->metric, base->unit, head->metric, head->unit),
                     comparison, err);
}

bool stored_rows(struct arena *arena, const struct policy *policy, const char *filter,
                 const struct run *base, const struct run *head, struct comparison *comparison,
                 struct error *err) {
    struct entries all = {0};
    if (!add_side(arena, policy, filter, base, false, &all, err) ||
        !add_side(arena, policy, filter, head, true, &all, err))
        return false;
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_name_and_metric);
    for (size_t first = 0, end = 0; first < all.count; first = end) {
        while (end < all.count && text_equal(all.items[end].name, all.items[first].name))
            end++;
        if (!add_benchmark(arena, (struct entries){all.items + first, end - first}, comparison,
                           err))
            return false;
    }
    return true;
}
