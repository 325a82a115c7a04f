/* From two runs to the rows of their comparison. */
#include "judge/judge.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <stdlib.h>
#include <string.h>

enum { BASE, HEAD };

/* A measurement of either side, under the name by which the two meet. */
struct entry {
    const char *name;
    const struct measurement *measurement;
    int side;
};

struct builder {
    struct arena *arena;
    const struct policy *policy;
    const struct run *runs[2];
    bool is_paired;
    struct entry *entries;
    size_t entry_count;
    struct comparison *comparison;
};

/* What the entries of one benchmark have, taken together. */
struct overview {
    const char *name;
    const struct measurement *any[2];
    const char *failure[2];
    bool is_timed;
    bool is_counted;
};

void row_decide(struct row *row, const struct limit *limit, struct estimate estimate) {
    row->estimate = estimate;
    row->verdict = judge_estimate(limit, estimate, row->higher_is_better);
    if (row->verdict == VERDICT_ACCEPTED)
        row->note = limit->acceptance->reason;
    else if (row->verdict == VERDICT_REGRESSED && limit->acceptance && !row->note)
        row->note = "this is more than was accepted";
}

static bool list_names(struct arena *arena, const struct run *run, struct strings *names,
                       struct error *err) {
    for (size_t i = 0; i < run->measurements.count; i++)
        if (!strings_add(arena, names, run->measurements.items[i].name, err))
            return false;
    strings_sort(names);
    return true;
}

static int by_name_and_metric(const void *left, const void *right) {
    const struct entry *one = left, *other = right;
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->measurement->metric, other->measurement->metric);
}

/* In a measured run, a failure under a suite's bare name says that it could not list its
 * benchmarks. */
static bool is_suite(const struct builder *builder, const char *name) {
    return builder->is_paired && !strchr(name, '/');
}

/* Partners meet as they did in their rounds. Other runs may both be older than a rename. */
static bool gather_entries(struct builder *builder, const char *filter, struct error *err) {
    struct arena *arena = builder->arena;
    struct strings names[2] = {0};
    if (!list_names(arena, builder->runs[BASE], &names[BASE], err) ||
        !list_names(arena, builder->runs[HEAD], &names[HEAD], err))
        return false;
    for (int side = BASE; side <= HEAD; side++) {
        const struct measurements *list = &builder->runs[side]->measurements;
        for (size_t i = 0; i < list->count; i++) {
            const struct measurement *item = &list->items[i];
            const char *name = builder->is_paired
                                   ? policy_matched_name(arena, builder->policy, item->name,
                                                         &names[BASE], &names[HEAD])
                                   : policy_current_name(arena, builder->policy, item->name);
            if (!name)
                return fail_memory(err);
            bool is_wanted = is_suite(builder, name) ? suite_may_match(name, filter)
                                                     : benchmark_matches(filter, name);
            if (!is_wanted || (!item->sample_count && !item->failure))
                continue;
            struct entry *entry = ARENA_APPEND(arena, builder->entries, builder->entry_count);
            if (!entry)
                return fail_memory(err);
            *entry = (struct entry){name, item, side};
        }
    }
    if (builder->entry_count)
        qsort(builder->entries, builder->entry_count, sizeof(struct entry), by_name_and_metric);
    return true;
}

static bool add_conflict(struct builder *builder, const char *name, const char *conflict,
                         struct error *err) {
    if (!conflict)
        return fail_memory(err);
    return strings_add(builder->arena, &builder->comparison->errors,
                       arena_format(builder->arena, "cannot compare '%s': %s", name, conflict),
                       err);
}

static bool explain_finding(struct arena *arena, const struct finding *finding, struct row *row,
                            struct error *err) {
    double typical = relative_change(row->base.value, row->head.value);
    row->has_tail = row->verdict == VERDICT_REGRESSED && text_equal(row->metric, METRIC_TIME) &&
                    row->estimate.change > 2 * typical + 4 * row->threshold;
    if (finding->may_be_placement)
        row->note = "it runs no more instructions, and its code has moved, which alone can make "
                    "this difference";
    else if (row->has_tail)
        row->note =
            arena_format(arena, "some calls or processes are slow: the median changed by %s",
                         units_format_change(typical).text);
    return row->note || !row->has_tail || fail_memory(err);
}

static bool judge_paired(struct builder *builder, const struct measurement *const sides[2],
                         const struct limit *limit, struct row *row, struct error *err) {
    bool is_exact = !sides[HEAD]->rounds.count && row->base.count == 1 && row->head.count == 1;
    if (is_exact) {
        row_decide(row, limit, exact_estimate(row->base.value, row->head.value));
        return true;
    }
    struct finding finding =
        judge_rounds(&(struct pairing){.base = sides[BASE]->rounds,
                                       .head = sides[HEAD]->rounds,
                                       .higher_is_better = row->higher_is_better,
                                       .placement = sides[HEAD]->placement,
                                       .limit = *limit,
                                       .block_rate = builder->runs[HEAD]->block_rate});
    row->rounds = finding.rounds;
    row_decide(row, limit, finding.estimate);
    return explain_finding(builder->arena, &finding, row, err);
}

/* For a metric that both sides have. */
static bool judge_shared(struct builder *builder, const struct measurement *const sides[2],
                         const struct limit *limit, struct row *row, struct error *err) {
    const struct measurement *base = sides[BASE], *head = sides[HEAD];
    row->verdict = VERDICT_INCOMPARABLE;
    if (!inputs_agree(base->input, head->input)) {
        row->note = "its data differs between the two sides";
        return true;
    }
    if (!text_equal(base->unit, head->unit)) {
        row->note = arena_format(builder->arena, "'%s' cannot be converted to '%s'", base->unit,
                                 head->unit);
    } else if (base->higher_is_better != head->higher_is_better) {
        row->note = "higher is better on one side and lower on the other: import one again with "
                    "--better";
    } else {
        row->verdict = VERDICT_INCONCLUSIVE;
        return !builder->is_paired || judge_paired(builder, sides, limit, row, err);
    }
    return (row->note && !row->gates) || add_conflict(builder, row->name, row->note, err);
}

static bool add_metric(struct builder *builder, const struct overview *benchmark,
                       const struct measurement *const sides[2], struct error *err) {
    const struct measurement *base = sides[BASE], *head = sides[HEAD];
    const struct measurement *shown = head ? head : base;
    struct limit limit =
        policy_limit(builder->policy, benchmark->name, shown->metric, benchmark->is_timed);
    struct row row = {.name = benchmark->name,
                      .metric = shown->metric,
                      .unit = shown->unit,
                      .higher_is_better = shown->higher_is_better,
                      .verdict = head ? VERDICT_ADDED : VERDICT_REMOVED,
                      .threshold = limit.threshold,
                      .gates = limit.gates};
    /* A row has one unit, so a base in another is not shown. */
    if ((base && text_equal(base->unit, row.unit) &&
         !measurement_summarise(base, &row.base, err)) ||
        (head && !measurement_summarise(head, &row.head, err)) ||
        (base && head && !judge_shared(builder, sides, &limit, &row, err)))
        return false;
    if (!head && row.gates && benchmark->any[HEAD]) {
        row.verdict = VERDICT_INCONCLUSIVE;
        row.note = "it has a threshold, but the head does not report it";
    }
    return comparison_add_row(builder->arena, builder->comparison, row, err);
}

static bool add_failure(struct builder *builder, const struct overview *benchmark,
                        const struct measurement *first, struct error *err) {
    struct arena *arena = builder->arena;
    const char *const *failure = benchmark->failure;
    const char *reason = failure[HEAD] ? failure[HEAD] : failure[BASE];
    const char *where = !failure[HEAD]  ? "at the base"
                        : failure[BASE] ? "on both sides"
                                        : "at the head";
    if (is_suite(builder, benchmark->name))
        return strings_add(
            arena, &builder->comparison->errors,
            arena_format(arena, "suite '%s' failed %s: %s", benchmark->name, where, reason), err);

    /* A fault on the base alone is not the head's. */
    const struct measurement *shown = benchmark->any[HEAD] ? benchmark->any[HEAD] : first;
    struct limit limit =
        policy_limit(builder->policy, benchmark->name, shown->metric, benchmark->is_timed);
    struct row row = {
        .name = benchmark->name,
        .metric = shown->metric,
        .unit = shown->unit,
        .higher_is_better = shown->higher_is_better,
        .verdict = failure[HEAD]          ? VERDICT_FAILED
                   : benchmark->any[HEAD] ? VERDICT_INCOMPARABLE
                                          : VERDICT_REMOVED,
        .threshold = limit.threshold,
        .gates = limit.gates,
        .note = arena_format(arena, "%s%s, %s", failure[HEAD] ? "" : "it failed ", where, reason)};
    if (!row.note)
        return fail_memory(err);
    if (row.verdict == VERDICT_INCOMPARABLE && !measurement_summarise(shown, &row.head, err))
        return false;
    return comparison_add_row(arena, builder->comparison, row, err);
}

/* A threshold on instructions that could not be checked must not pass in silence. */
static bool add_uncounted(struct builder *builder, const char *name, struct error *err) {
    struct limit limit = policy_limit(builder->policy, name, METRIC_INSTRUCTIONS, true);
    struct row row = {.name = name,
                      .metric = METRIC_INSTRUCTIONS,
                      .unit = UNIT_COUNT,
                      .verdict = VERDICT_INCONCLUSIVE,
                      .threshold = limit.threshold,
                      .gates = true,
                      .note = "it has a threshold, but was not counted"};
    return !limit.gates || comparison_add_row(builder->arena, builder->comparison, row, err);
}

static struct overview overview_of(const struct entry *first, const struct entry *end) {
    struct overview overview = {.name = first->name};
    for (const struct entry *entry = first; entry < end; entry++) {
        const struct measurement *item = entry->measurement;
        bool is_time = text_equal(item->metric, METRIC_TIME);
        if (is_time || !overview.any[entry->side])
            overview.any[entry->side] = item;
        if (item->failure)
            overview.failure[entry->side] = item->failure;
        overview.is_timed |= is_time;
        overview.is_counted |= text_equal(item->metric, METRIC_INSTRUCTIONS);
    }
    return overview;
}

static bool add_benchmark(struct builder *builder, const struct entry *next,
                          const struct entry *end, struct error *err) {
    struct overview benchmark = overview_of(next, end);
    if (benchmark.failure[BASE] || benchmark.failure[HEAD])
        return add_failure(builder, &benchmark, next->measurement, err);

    bool shares_metric = false;
    while (next < end) {
        const struct measurement *sides[2] = {0};
        sides[next->side] = next->measurement;
        for (const struct entry *first = next++; next < end && by_name_and_metric(first, next) == 0;
             next++)
            sides[next->side] = next->measurement;
        shares_metric |= sides[BASE] && sides[HEAD];
        if (!add_metric(builder, &benchmark, sides, err))
            return false;
    }
    const struct measurement *base = benchmark.any[BASE], *head = benchmark.any[HEAD];
    if (!base || !head)
        return true;
    if (!shares_metric)
        return add_conflict(builder, benchmark.name,
                            arena_format(builder->arena,
                                         "%s in '%s' cannot be converted to %s in '%s'",
                                         base->metric, base->unit, head->metric, head->unit),
                            err);
    return !builder->is_paired || benchmark.is_counted || !inputs_agree(base->input, head->input) ||
           add_uncounted(builder, benchmark.name, err);
}

bool judge_runs(struct arena *arena, const struct policy *policy, const char *filter,
                const struct run *base, const struct run *head, struct comparison *comparison,
                struct error *err) {
    struct builder builder = {.arena = arena,
                              .policy = policy,
                              .runs = {base, head},
                              .is_paired = head->partner.hex[0] &&
                                           text_equal(head->partner.hex, base->id.hex),
                              .comparison = comparison};
    if (!gather_entries(&builder, filter, err))
        return false;
    const struct entry *entries = builder.entries;
    for (size_t first = 0, end = 0; first < builder.entry_count; first = end) {
        while (end < builder.entry_count && text_equal(entries[end].name, entries[first].name))
            end++;
        if (!add_benchmark(&builder, entries + first, entries + end, err))
            return false;
    }
    return true;
}
