#include "core/model/json.h"

#include "core/base/text.h"

#include <math.h>

void summary_write_json(struct buffer *out, const struct summary *summary) {
    bool known = summary->count > 0;
    json_number(out, "value", known ? summary->value : NAN);
    json_number(out, "low", known ? summary->low : NAN);
    json_number(out, "open", known ? summary->open : NAN);
    json_number(out, "close", known ? summary->close : NAN);
    json_number(out, "high", known ? summary->high : NAN);
    json_number(out, "mean", known ? summary->mean : NAN);
    json_number(out, "samples", (double)summary->count);
}

void work_write_json(struct buffer *out, struct work work, const char *metric, double value) {
    bool has_rates = text_equal(metric, METRIC_TIME) && value > 0;
    if (work.bytes > 0)
        json_number(out, "bytes", work.bytes);
    if (work.bytes > 0 && has_rates)
        json_number(out, "bytes_per_second", per_second(work.bytes, value));
    if (work.items > 0)
        json_number(out, "items", work.items);
    if (work.items > 0 && has_rates)
        json_number(out, "items_per_second", per_second(work.items, value));
}

static void write_identity(struct buffer *out, const struct row *row) {
    json_text(out, "name", row->name);
    json_text(out, "metric", row->metric);
    json_text(out, "unit", row->unit);
}

static void write_side(struct buffer *out, const char *key, const struct row *row,
                       const struct summary *summary, struct work work) {
    if (summary->count == 0) {
        json_raw(out, key, "null");
        return;
    }
    json_begin_object(out, key);
    write_identity(out, row);
    summary_write_json(out, summary);
    work_write_json(out, work, row->metric, summary->value);
    json_end_object(out);
}

static void write_estimate(struct buffer *out, const struct estimate *estimate) {
    json_number(out, "change", estimate->known ? estimate->change : NAN);
    json_begin_array(out, "interval");
    json_number(out, NULL, estimate->known ? estimate->low : NAN);
    json_number(out, NULL, estimate->known ? estimate->high : NAN);
    json_end_array(out);
    if (estimate->known && isinf(estimate->change))
        json_text(out, "infinite_change", estimate->change > 0 ? "+" : "-");
}

static void write_causes(struct buffer *out, const struct row *row) {
    json_begin_array(out, "causes");
    for (size_t i = 0; i < row->cause_count; i++) {
        const struct cause *cause = &row->causes[i];
        json_begin_object(out, NULL);
        json_text(out, "function", cause->function);
        json_text(out, "file", cause->file);
        json_number(out, "line", cause->line ? (double)cause->line : NAN);
        json_text(out, "unit", cause_unit(cause));
        json_number(out, "base", cause->base);
        json_number(out, "head", cause->head);
        json_end_object(out);
    }
    json_end_array(out);
}

void row_write_json(struct buffer *out, const struct row *row) {
    json_begin_object(out, NULL);
    write_identity(out, row);
    json_text(out, "verdict", verdict_name(row->verdict));
    write_estimate(out, &row->estimate);
    json_number(out, "rounds", row->rounds);
    write_side(out, "base", row, &row->base, row->base_work);
    write_side(out, "head", row, &row->head, row->head_work);
    json_number(out, "threshold", row->threshold);
    json_bool(out, "gates", row->gates);
    direction_write_json(out, row->higher_is_better, row->lacks_direction);
    if (row->label)
        json_text(out, "label", row->label);
    if (row->doubt != DOUBT_NONE) {
        json_text(out, "doubt", doubt_name(row->doubt));
        json_bool(out, "waived", row->is_waived);
    }
    if (row->data_differs)
        json_bool(out, "data_differs", true);
    if (row->has_tail) {
        json_begin_object(out, "tail");
        write_estimate(out, &row->estimate);
        json_end_object(out);
    }
    if (row->note)
        json_text(out, "note", row->note);
    if (row->cause_count > 0)
        write_causes(out, row);
    if (row->flame_graph)
        json_text(out, "flame_graph", row->flame_graph);
    json_end_object(out);
}

void pull_write_json(struct buffer *out, const struct pull_request *pull) {
    if (!pull->number)
        return;
    json_begin_object(out, "pull");
    json_number(out, "number", pull->number);
    json_text(out, "title", pull->title);
    json_text(out, "branch", pull->branch);
    json_text(out, "author", pull->author);
    json_end_object(out);
}

void comparison_write_json(struct buffer *out, const char *key,
                           const struct comparison *comparison) {
    json_begin_object(out, key);
    json_number(out, "schema", REPORT_SCHEMA);
    json_text(out, "base", comparison->base.sha);
    json_text(out, "head", comparison->head.sha);
    json_text(out, "verdict", outcome_name(comparison->outcome));
    json_bool(out, "needs_look", comparison->outcome == OUTCOME_LOOK);
    json_text(out, "id", comparison->id.hex[0] ? comparison->id.hex : NULL);
    if (comparison->base.sha)
        commit_write_json(out, "base_commit", &comparison->base);
    if (comparison->head.sha)
        commit_write_json(out, "head_commit", &comparison->head);
    pull_write_json(out, &comparison->pull);
    if (comparison->broken_base)
        json_text(out, "broken_base", comparison->broken_base);
    json_bool(out, "head_is_dirty", comparison->head_is_dirty);
    json_bool(out, "paired", comparison->paired);
    json_number(out, "measured_at", (double)comparison->measured_at);
    json_number(out, "seconds", comparison->seconds);
    testbed_write_json(out, "testbed", &comparison->testbed);
    json_strings(out, "base_libraries", &comparison->base_libraries);
    json_strings(out, "head_libraries", &comparison->head_libraries);
    json_strings(out, "errors", &comparison->errors);
    json_strings(out, "notes", &comparison->notes);
    json_begin_array(out, "benchmarks");
    for (size_t i = 0; i < comparison->row_count; i++)
        row_write_json(out, &comparison->rows[i]);
    json_end_array(out);
    if (comparison->anchor)
        json_text(out, "anchor", comparison->anchor);
    if (comparison->anchored)
        comparison_write_json(out, "drift", comparison->anchored);
    json_end_object(out);
}
