#include "runner/measure/rows.h"

#include "core/base/text.h"
#include "core/base/units.h"

static const struct measurement *find_result(const struct benchmark *benchmark,
                                             const char *metric) {
    if (!benchmark)
        return NULL;
    const struct measurement *sampled =
        measurements_find(&benchmark->sampled, benchmark->name, metric);
    return sampled ? sampled : measurements_find(&benchmark->exact, benchmark->name, metric);
}

static bool add_row(struct arena *arena, struct comparison *comparison, const struct row *row,
                    struct error *err) {
    struct row *slot = ARENA_APPEND(arena, comparison->rows, comparison->row_count);
    if (!slot)
        return fail_memory(err);
    *slot = *row;
    return true;
}

static bool add_failure(struct arena *arena, const struct pair *pair, struct comparison *comparison,
                        struct error *err) {
    const char *base = pair->base ? pair->base->failure : NULL;
    const char *head = pair->head ? pair->head->failure : NULL;
    const char *where = base && head ? "on both sides" : head ? "at the head" : "at the base";
    struct row row = {.name = pair->name,
                      .metric = METRIC_TIME,
                      .unit = UNIT_NS,
                      .verdict = VERDICT_FAILED,
                      .note = arena_format(arena, "%s, %s", where, head ? head : base)};
    return row.note ? add_row(arena, comparison, &row, err) : fail_memory(err);
}

/* The tail decides when it has blocked, or was still in doubt when the typical call had passed. */
static bool describe_tail(struct arena *arena, const struct pair *pair,
                          const struct round_series *time, struct row *row, struct error *err) {
    enum tail_state state = pair->tail.state;
    if ((state != TAIL_SETTLED && state != TAIL_TESTING) || time->verdict == VERDICT_REGRESSED)
        return true;
    row->tail = pair->tail.averages.estimate;
    row->estimate = row->tail;
    row->note = arena_format(arena, "some calls %s slow: the typical call changed by %s",
                             state == TAIL_SETTLED ? "are" : "may be",
                             units_format_change(time->estimate.change).text);
    return row->note || fail_memory(err);
}

static bool describe_change(struct arena *arena, const struct pair *pair, struct row *row,
                            struct error *err) {
    const struct round_series *series = pair_series(pair, row->metric);
    row->verdict = VERDICT_INCONCLUSIVE;
    if (!series) {
        if (measurements_find(&pair->head->exact, pair->head->name, row->metric))
            row->estimate = exact_estimate(row->base.value, row->head.value);
        return true;
    }
    row->rounds = (unsigned)series->rounds;
    series = pair_governing(pair, series);
    row->estimate = series->estimate;
    row->gates = series->limit.gates;
    row->threshold = series->limit.threshold;
    if (!text_equal(row->metric, METRIC_TIME))
        return true;
    row->note = pair->threshold_note;
    return describe_tail(arena, pair, series, row, err);
}

static bool add_metric(struct arena *arena, const struct pair *pair, const char *metric,
                       struct comparison *comparison, struct error *err) {
    const struct measurement *base = find_result(pair->base, metric);
    const struct measurement *head = find_result(pair->head, metric);
    const struct measurement *newest = head ? head : base;
    if (!newest)
        return true;
    struct row row = {.name = pair->name,
                      .metric = newest->metric,
                      .unit = newest->unit,
                      .higher_is_better = newest->higher_is_better};
    if ((base && !measurement_summarise(base, &row.base, err)) ||
        (head && !measurement_summarise(head, &row.head, err)))
        return false;

    if (!base || !head) {
        row.verdict = head ? VERDICT_ADDED : VERDICT_REMOVED;
    } else if (!pair_is_comparable(pair)) {
        row.verdict = VERDICT_INCOMPARABLE;
        row.note = "its data differs between the two sides";
    } else if (!text_equal(base->unit, head->unit)) {
        row.verdict = VERDICT_INCOMPARABLE;
        row.note = "its unit differs between the two sides";
        row.base = (struct summary){0};
    } else if (!describe_change(arena, pair, &row, err)) {
        return false;
    }
    return add_row(arena, comparison, &row, err);
}

/* Adds the metrics of `results`, but for those that `earlier` has. */
static bool add_metrics(struct arena *arena, const struct pair *pair,
                        const struct measurements *results, const struct benchmark *earlier,
                        struct comparison *comparison, struct error *err) {
    for (size_t i = 0; i < results->count; i++)
        if (!find_result(earlier, results->items[i].metric) &&
            !add_metric(arena, pair, results->items[i].metric, comparison, err))
            return false;
    return true;
}

bool pair_add_rows(struct arena *arena, const struct pair *pair, struct comparison *comparison,
                   struct error *err) {
    if (pair_has_failed(pair))
        return add_failure(arena, pair, comparison, err);
    const struct benchmark *sides[] = {pair->head, pair->base};
    for (size_t i = 0; i < COUNT_OF(sides); i++) {
        const struct benchmark *earlier = i ? pair->head : NULL;
        if (sides[i] && !(add_metrics(arena, pair, &sides[i]->sampled, earlier, comparison, err) &&
                          add_metrics(arena, pair, &sides[i]->exact, earlier, comparison, err)))
            return false;
    }
    return true;
}
