/* From two runs to the rows of their comparison. */
#include "judge/judge.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <math.h>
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
    const char *skip[2]; /* why it was not run */
    bool is_timed;
    bool is_counted;
    bool work_differs; /* an operation handles another amount, and both sides have a rate of it */
};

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

static bool note_library(struct builder *builder, int side, const char *library,
                         struct error *err) {
    enum { MOST_LIBRARIES = 100 };
    struct comparison *comparison = builder->comparison;
    struct strings *list = side == BASE ? &comparison->base_libraries : &comparison->head_libraries;
    return !library || list->count >= MOST_LIBRARIES || strings_contain(list, library) ||
           strings_add(builder->arena, list, arena_text(builder->arena, library), err);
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
            bool is_wanted = is_suite(builder, name)
                                 ? suite_may_match(name, filter)
                                 : policy_selects(builder->policy, filter, name);
            if (!is_wanted || (!item->sample_count && !item->failure))
                continue;
            struct entry *entry = ARENA_APPEND(arena, builder->entries, builder->entry_count);
            struct measurement *directed = arena_copy(arena, item, 1, sizeof *item);
            if (!entry || !directed)
                return fail_memory(err);
            policy_direct(builder->policy, directed);
            *entry = (struct entry){name, directed, side};
            if (!note_library(builder, side, item->library, err))
                return false;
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
    struct pairing pairing = {.base = sides[BASE]->rounds,
                              .head = sides[HEAD]->rounds,
                              .placement = sides[HEAD]->placement,
                              .limit = *limit,
                              .block_rate = builder->runs[HEAD]->block_rate};
    judge_orient(sides[BASE], &pairing);
    struct finding finding = judge_rounds(&pairing);
    row->rounds = finding.rounds;
    row_decide(row, limit, finding.estimate);
    if (row->verdict == VERDICT_INCONCLUSIVE && finding.verdict == VERDICT_UNCHANGED) {
        row->verdict = VERDICT_UNCHANGED;
        row->note = "it runs the same code on the same data";
    }
    row_suspect(row, limit);
    if (finding.needs_look && row->gates && row->doubt == DOUBT_NONE)
        row->doubt = DOUBT_SLOW;
    if (!finding.estimate.known)
        row_miss(row, limit, DOUBT_UNREACHED, "the two sides never met in a round");
    return row->data_differs || explain_finding(builder->arena, &finding, row, err);
}

/* For a metric that both sides have. */
static bool judge_shared(struct builder *builder, const struct measurement *const sides[2],
                         const struct limit *limit, struct row *row, struct error *err) {
    const struct measurement *base = sides[BASE], *head = sides[HEAD];
    row->verdict = VERDICT_INCOMPARABLE;
    bool is_unfair =
        builder->is_paired && head->input && text_starts_with(head->input, INPUT_UNFAIR);
    row->data_differs = !is_unfair && !inputs_agree(base->input, head->input);
    if (!text_equal(base->unit, head->unit)) {
        row->note = arena_format(builder->arena, "'%s' cannot be converted to '%s'", base->unit,
                                 head->unit);
    } else if (!builder->is_paired && !row->lacks_direction &&
               base->higher_is_better != head->higher_is_better) {
        row->note = "higher is better on one side and lower on the other: say which is right with "
                    "gate.better in the base's wick.yml";
    } else {
        row->verdict = VERDICT_INCONCLUSIVE;
        if (builder->is_paired && !judge_paired(builder, sides, limit, row, err))
            return false;
        if (is_unfair && row->gates)
            row_withhold(row, limit, head->input + strlen(INPUT_UNFAIR));
        return true;
    }
    return (row->note && !row->gates) || add_conflict(builder, row->name, row->note, err);
}

static bool is_rate(const struct measurement *measurement) {
    return text_equal(measurement->unit, "bytes/s") || text_equal(measurement->unit, "items/s");
}

static bool is_never_reached(const char *skip) {
    return skip && text_starts_with(skip, NEVER_REACHED);
}

static const char *where(const char *const reasons[2]) {
    return !reasons[HEAD] ? "at the base" : reasons[BASE] ? "on both sides" : "at the head";
}

/* NULL when memory runs out. */
static const char *describe_skip(struct arena *arena, const struct overview *benchmark) {
    const char *reason = benchmark->skip[benchmark->skip[HEAD] ? HEAD : BASE];
    return is_never_reached(reason)
               ? reason
               : arena_format(arena, "skipped %s: %s", where(benchmark->skip), reason);
}

/* Which way is better is the base's to say. But a stored base may hold a mere guess, so it does not
 * count against a head that has no direction. */
static void describe_row(const struct builder *builder, const struct measurement *base,
                         const struct measurement *head, struct row *row) {
    const struct measurement *ruling = base ? base : head;
    row->lacks_direction =
        ruling->lacks_direction || (!builder->is_paired && head && head->lacks_direction);
    row->higher_is_better = ruling->higher_is_better && !row->lacks_direction;
    row->label = (head ? head : base)->label;
    if (base)
        row->base_work = (struct work){base->bytes, base->items};
    if (head)
        row->head_work = (struct work){head->bytes, head->items};
}

static bool add_metric(struct builder *builder, const struct overview *benchmark,
                       const struct measurement *const sides[2], struct error *err) {
    const struct measurement *base = sides[BASE], *head = sides[HEAD];
    const struct measurement *shown = head ? head : base;
    if (!shown) /* both sides skip it */
        return true;
    /* Over another amount of work only rates compare, so they gate in place of the time. */
    bool has_other_work = benchmark->work_differs && !builder->is_paired && base && head;
    struct limit limit = policy_limit(builder->policy, benchmark->name, shown->metric,
                                      benchmark->is_timed && !(has_other_work && is_rate(shown)));
    struct row row = {.name = benchmark->name,
                      .short_name = policy_short_name(builder->policy, benchmark->name),
                      .metric = shown->metric,
                      .unit = shown->unit,
                      .verdict = head ? VERDICT_ADDED : VERDICT_REMOVED,
                      .threshold = limit.threshold,
                      .gates = limit.gates};
    describe_row(builder, base, head, &row);
    /* A row has one unit, so a base in another is not shown. */
    if ((base && text_equal(base->unit, row.unit) &&
         !measurement_summarise(base, &row.base, err)) ||
        (head && !measurement_summarise(head, &row.head, err)) ||
        (base && head && !judge_shared(builder, sides, &limit, &row, err)))
        return false;
    if (has_other_work && !is_rate(shown)) {
        row.verdict = VERDICT_INCOMPARABLE;
        row.gates = false;
        row.note = "an operation handles another amount of work, so its rate is judged instead";
    } else if (!head && row.gates && benchmark->any[HEAD]) {
        row.verdict = VERDICT_INCONCLUSIVE;
        row_miss(&row, &limit, DOUBT_REMOVED,
                 "it has a threshold, but the head does not report it");
    } else if (!head && benchmark->skip[HEAD]) {
        bool is_unreached = is_never_reached(benchmark->skip[HEAD]);
        const char *note = describe_skip(builder->arena, benchmark);
        if (!note)
            return fail_memory(err);
        row.verdict = is_unreached ? VERDICT_INCONCLUSIVE : VERDICT_INCOMPARABLE;
        row_miss(&row, &limit, is_unreached ? DOUBT_UNREACHED : DOUBT_SKIPPED, note);
    } else if (!head) {
        row_miss(&row, &limit, DOUBT_REMOVED, "the head does not have it");
    }
    return comparison_add_row(builder->arena, builder->comparison, row, err);
}

/* For a benchmark that failed on the head, or has no result on the base. A fault on the base alone
 * is not the head's, and what the base skips it does not gate. */
static bool add_unjudged(struct builder *builder, const struct overview *benchmark,
                         const struct measurement *first, struct error *err) {
    struct arena *arena = builder->arena;
    const char *const *failure = benchmark->failure, *const *skip = benchmark->skip;
    const char *name = benchmark->name;
    const struct measurement *head = benchmark->any[HEAD], *shown = head ? head : first;
    /* A run says nothing of a suite that works. */
    bool is_whole_suite = is_suite(builder, name),
         head_has_it = head || skip[HEAD] || is_whole_suite;
    bool is_unreached =
        !failure[HEAD] && !failure[BASE] &&
        (is_never_reached(skip[BASE]) || (is_whole_suite && is_never_reached(skip[HEAD])));
    const char *metric =
        is_unreached && !head ? policy_gated_metric(builder->policy, name) : shown->metric;
    struct limit limit = policy_limit(builder->policy, name, metric, benchmark->is_timed);
    struct row row = {.name = name,
                      .short_name = policy_short_name(builder->policy, name),
                      .metric = metric,
                      .unit = shown->unit,
                      .label = shown->label,
                      .higher_is_better = shown->higher_is_better,
                      .lacks_direction = shown->lacks_direction,
                      .verdict = failure[HEAD] ? VERDICT_FAILED
                                 : head_has_it ? VERDICT_INCOMPARABLE
                                               : VERDICT_REMOVED,
                      .threshold = limit.threshold,
                      .gates = limit.gates};
    if (failure[HEAD])
        row.note = arena_format(arena, "%s, %s", where(failure), failure[HEAD]);
    else if (failure[BASE])
        row.note = arena_format(arena, "it failed at the base, %s", failure[BASE]);
    else
        row.note = describe_skip(arena, benchmark);
    if (!row.note)
        return fail_memory(err);
    if (is_unreached && !head_has_it) {
        row_miss(&row, &limit, DOUBT_REMOVED, "the head does not have it");
    } else if (is_unreached) {
        row.verdict = VERDICT_INCONCLUSIVE;
        row_miss(&row, &limit, DOUBT_UNREACHED, row.note);
    } else if (!failure[HEAD] && !failure[BASE] && !skip[BASE]) {
        row.verdict = VERDICT_ADDED;
    }
    return (!head || failure[HEAD] || measurement_summarise(head, &row.head, err)) &&
           comparison_add_row(arena, builder->comparison, row, err);
}

/* For a suite that could not list its benchmarks, or was not asked to. */
static bool add_suite(struct builder *builder, const struct overview *suite,
                      const struct measurement *first, struct error *err) {
    struct arena *arena = builder->arena;
    struct comparison *comparison = builder->comparison;
    if (suite->failure[HEAD])
        return strings_add(arena, &comparison->errors,
                           arena_format(arena, "suite '%s' failed %s: %s", suite->name,
                                        where(suite->failure), suite->failure[HEAD]),
                           err);
    if (suite->failure[BASE] || is_never_reached(suite->skip[BASE]) ||
        is_never_reached(suite->skip[HEAD]))
        return add_unjudged(builder, suite, first, err);
    return strings_add(arena, &comparison->notes,
                       arena_format(arena, "suite '%s' was skipped %s: %s", suite->name,
                                    where(suite->skip), first->failure),
                       err);
}

/* A threshold on instructions that could not be checked must not pass in silence. Unless time gates
 * too, nothing has judged the benchmark's speed. */
static bool add_uncounted(struct builder *builder, const char *name, struct error *err) {
    struct limit limit = policy_limit(builder->policy, name, METRIC_INSTRUCTIONS, true);
    struct row row = {.name = name,
                      .metric = METRIC_INSTRUCTIONS,
                      .unit = UNIT_COUNT,
                      .verdict = VERDICT_INCONCLUSIVE,
                      .threshold = limit.threshold,
                      .gates = true,
                      .note = "it has a threshold, but was not counted"};
    if (!policy_limit(builder->policy, name, METRIC_TIME, true).gates)
        row_miss(&row, &limit, DOUBT_SKIPPED, row.note);
    return !limit.gates || comparison_add_row(builder->arena, builder->comparison, row, err);
}

static bool is_skip(const struct measurement *item) {
    return item->failure && item->was_skipped;
}

static struct overview overview_of(const struct entry *first, const struct entry *end) {
    struct overview overview = {.name = first->name};
    bool has_rate[2] = {false, false};
    for (const struct entry *entry = first; entry < end; entry++) {
        const struct measurement *item = entry->measurement;
        bool is_time = text_equal(item->metric, METRIC_TIME);
        if (is_skip(item)) {
            overview.skip[entry->side] = item->failure;
            continue;
        }
        if (is_time || !overview.any[entry->side])
            overview.any[entry->side] = item;
        if (item->failure)
            overview.failure[entry->side] = item->failure;
        overview.is_timed |= is_time;
        has_rate[entry->side] |= is_rate(item);
        overview.is_counted |= text_equal(item->metric, METRIC_INSTRUCTIONS);
    }
    /* Stored results may have a skip from one run beside another run's results. */
    for (int side = BASE; side <= HEAD; side++)
        if (overview.any[side])
            overview.skip[side] = NULL;
    const struct measurement *base = overview.any[BASE], *head = overview.any[HEAD];
    overview.is_timed |= !base && !head;
    if (!base || !head)
        return overview;
    overview.work_differs = has_rate[BASE] && has_rate[HEAD] &&
                            work_differs((struct work){base->bytes, base->items},
                                         (struct work){head->bytes, head->items});
    /* A command's status is its answer only as long as the base gives the same. */
    if (head->input && text_starts_with(head->input, INPUT_EXITED) && !overview.failure[HEAD] &&
        !text_equal(head->input, base->input))
        overview.failure[HEAD] = head->input;
    return overview;
}

static bool add_benchmark(struct builder *builder, const struct entry *next,
                          const struct entry *end, struct error *err) {
    struct overview benchmark = overview_of(next, end);
    bool has_failed = benchmark.failure[BASE] || benchmark.failure[HEAD];
    if (has_failed || benchmark.skip[BASE] || (benchmark.skip[HEAD] && !benchmark.any[BASE]))
        return (is_suite(builder, benchmark.name) ? add_suite : add_unjudged)(
            builder, &benchmark, next->measurement, err);

    bool shares_metric = false;
    while (next < end) {
        const struct measurement *sides[2] = {0};
        for (const struct entry *first = next; next < end && by_name_and_metric(first, next) == 0;
             next++)
            if (!is_skip(next->measurement))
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
    return !builder->is_paired || benchmark.is_counted ||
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
