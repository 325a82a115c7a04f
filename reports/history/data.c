/* A history for programs: JSON and CSV. */
#include "reports/history/data.h"

#include "core/base/csv_cell.h"
#include "core/base/json.h"
#include "core/model/run_json.h"
#include "reports/history/writer.h"

#include <math.h>

void history_write_context(struct buffer *out, const struct history *history) {
    json_text(out, "branch", history->branch);
    json_begin_array(out, "testbeds");
    for (size_t i = 0; i < history->testbed_count; i++)
        testbed_write_json(out, NULL, &history->testbeds[i]);
    json_end_array(out);
    json_begin_array(out, "releases");
    for (size_t i = 0; i < history->release_count; i++) {
        json_begin_object(out, NULL);
        json_text(out, "tag", history->releases[i].tag);
        json_text(out, "commit", history->commits[history->releases[i].commit].commit.sha);
        json_end_object(out);
    }
    json_end_array(out);
}

void history_write_key(struct buffer *out, const struct series_key *key) {
    json_text(out, "name", key->name);
    json_text(out, "metric", key->metric);
    json_text(out, "unit", key->unit);
    json_bool(out, "higher_is_better", key->higher_is_better);
}

void history_write_point(struct buffer *out, const struct history *history,
                         const struct point *point) {
    json_begin_object(out, NULL);
    json_text(out, "commit", history->commits[point->raw.commit].commit.sha);
    json_number(out, "value", point->value);
    if (point->ratio > 0)
        json_number(out, "ratio", point->ratio);
    json_number(out, "raw", point->raw.summary.value);
    json_number(out, "testbed", (double)point->raw.testbed);
    json_number(out, "group", (double)point->group);
    json_end_object(out);
}

void history_write_change(struct buffer *out, const struct change *change,
                          const struct commit *from, const struct commit *to) {
    json_text(out, "commit", to->sha);
    json_number(out, "change", change->change);
    json_text(out, "from", from->sha);
    json_bool(out, "exact", change->suspects == 1);
    json_text(out, "subject", to->subject);
    json_number(out, "before", change->before);
    json_number(out, "after", change->after);
}

static void json_begin(struct history_page *page) {
    json_begin_object(page->out, NULL);
    json_number(page->out, "schema", REPORT_SCHEMA);
    history_write_context(page->out, page->history);
    json_begin_array(page->out, "benchmarks");
}

static void json_changes(struct history_page *page, const struct series *series, const char *key,
                         const struct change *changes, size_t count) {
    struct buffer *out = page->out;
    json_begin_array(out, key);
    for (const struct change *change = changes; change < changes + count; change++) {
        json_begin_object(out, NULL);
        history_write_change(out, change, series_commit(page->history, series, change->from),
                             series_commit(page->history, series, change->to));
        json_end_object(out);
    }
    json_end_array(out);
}

static void json_add(struct history_page *page, const struct series *series) {
    struct buffer *out = page->out;
    json_begin_object(out, NULL);
    history_write_key(out, &series->key);
    json_begin_array(out, "points");
    for (size_t i = 0; i < series->point_count; i++)
        history_write_point(out, page->history, &series->points[i]);
    json_end_array(out);
    json_changes(page, series, "changes", series->changes, series->change_count);
    json_changes(page, series, "drifts", series->drifts, series->drift_count);
    json_end_object(out);
}

static void json_end(struct history_page *page) {
    json_end_array(page->out);
    json_end_object(page->out);
    buffer_add_char(page->out, '\n');
}

const struct history_writer history_json_writer = {json_begin, json_add, json_end};

static void csv_begin(struct history_page *page) {
    csv_header(page->out, (const char *const[]){"commit", "benchmark", "metric", "value", "unit",
                                                "ratio", "raw", "cpu", "change", "drift", NULL});
}

/* The size of the change that ends at this point, or an empty cell. */
static double size_at(const struct change *changes, size_t count, size_t point) {
    for (size_t i = 0; i < count; i++)
        if (changes[i].to == point)
            return changes[i].change;
    return NAN;
}

static void csv_add(struct history_page *page, const struct series *series) {
    struct buffer *out = page->out;
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        csv_text(out, series_commit(page->history, series, i)->sha);
        csv_text(out, series->key.name);
        csv_text(out, series->key.metric);
        csv_number(out, point->value);
        csv_text(out, series->key.unit);
        csv_number(out, point->ratio > 0 ? point->ratio : NAN);
        csv_number(out, point->raw.summary.value);
        csv_text(out, page->history->testbeds[point->raw.testbed].cpu);
        csv_number(out, size_at(series->changes, series->change_count, i));
        csv_number(out, size_at(series->drifts, series->drift_count, i));
        csv_end_row(out);
    }
}

const struct history_writer history_csv_writer = {csv_begin, csv_add, NULL};
