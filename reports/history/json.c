#include "reports/history/json.h"

#include "core/base/json.h"
#include "core/model/json.h"
#include "core/model/samples.h"
#include "reports/history/writer.h"

#include <math.h>

void history_write_testbeds(struct buffer *out, const struct history *history) {
    json_begin_array(out, "testbeds");
    for (size_t i = 0; i < history->testbed_count; i++)
        testbed_write_json(out, NULL, &history->testbeds[i]);
    json_end_array(out);
}

void history_write_context(struct buffer *out, const struct history *history) {
    json_text(out, "branch", history->branch);
    history_write_testbeds(out, history);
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
    direction_write_json(out, key->higher_is_better, key->lacks_direction);
}

static void write_tag(struct buffer *out, const char *key, const struct commit *commit) {
    if (commit->tags.count > 0)
        json_text(out, key, commit->tags.items[0]);
}

void history_write_change(struct buffer *out, const struct history *history,
                          const struct change *change) {
    const struct commit *to = &history->commits[change->to].commit;
    json_text(out, "commit", to->sha);
    write_tag(out, "tag", to);
    json_number(out, "change", change->change);
    json_text(out, "verdict", verdict_name(change->verdict));
    json_text(out, "from", history->commits[change->from].commit.sha);
    write_tag(out, "from_tag", &history->commits[change->from].commit);
    json_bool(out, "exact", change->suspects == 1);
    json_text(out, "subject", to->subject);
    json_number(out, "before", change->before);
    json_number(out, "after", change->after);
    if (change->machine)
        json_number(out, "testbed", (double)(change->machine - history->testbeds));
}

void history_write_rounded(struct buffer *out, const char *key, double number) {
    json_number(out, key, copysign(sample_shorten(fabs(number), 6), number));
}

/* Of a point. Those from LOW on are its candle. */
enum field { VALUE, RATIO, RAW, TESTBED, GROUP, LOW, OPEN, CLOSE, HIGH };
static const char *const FIELD_NAMES[] = {"value", "ratio", "raw",   "testbed", "group",
                                          "low",   "open",  "close", "high"};

/* NAN where the point has none. */
static double field_of(const struct point *point, enum field field) {
    const struct summary *summary = &point->raw.summary;
    const double fields[] = {
        [VALUE] = point->value,         [RATIO] = point->ratio > 0 ? point->ratio : NAN,
        [RAW] = summary->value,         [TESTBED] = (double)point->raw.testbed,
        [GROUP] = (double)point->group, [LOW] = summary->low,
        [OPEN] = summary->open,         [CLOSE] = summary->close,
        [HIGH] = summary->high,
    };
    return fields[field];
}

static void write_changes(struct buffer *out, const struct history *history,
                          const struct series *series, bool drifts) {
    json_begin_array(out, drifts ? "drifts" : "changes");
    for (size_t i = 0; i < series->change_count; i++) {
        if (series->changes[i].is_drift != drifts)
            continue;
        json_begin_object(out, NULL);
        history_write_change(out, history, &series->changes[i]);
        json_end_object(out);
    }
    json_end_array(out);
}

static void write_points(struct buffer *out, const char *key, const struct history *history,
                         const struct point *points, size_t count) {
    json_begin_array(out, key);
    for (const struct point *point = points; point < points + count; point++) {
        const struct commit *commit = &history->commits[point->raw.commit].commit;
        json_begin_object(out, NULL);
        json_text(out, "commit", commit->sha);
        write_tag(out, "tag", commit);
        json_number(out, FIELD_NAMES[VALUE], point->value);
        if (point->ratio > 0)
            json_number(out, FIELD_NAMES[RATIO], point->ratio);
        json_number(out, FIELD_NAMES[RAW], point->raw.summary.value);
        json_number(out, FIELD_NAMES[TESTBED], (double)point->raw.testbed);
        json_number(out, FIELD_NAMES[GROUP], (double)point->group);
        if (point->raw.library)
            json_text(out, "library", point->raw.library);
        json_end_object(out);
    }
    json_end_array(out);
}

void history_write_series(struct buffer *out, const struct history *history,
                          const struct series *series) {
    json_begin_object(out, NULL);
    history_write_key(out, &series->key);
    write_points(out, "points", history, series->points, series->point_count);
    if (series->machine_point_count > 0)
        write_points(out, "machine_points", history, series->machine_points,
                     series->machine_point_count);
    write_changes(out, history, series, false);
    write_changes(out, history, series, true);
    json_end_object(out);
}

/* Points without a result are skipped. */
static void write_column(struct buffer *out, const struct point *points, size_t count,
                         enum field field) {
    json_begin_array(out, FIELD_NAMES[field]);
    for (const struct point *point = points; point < points + count; point++) {
        size_t samples = point->raw.summary.count;
        if (samples == 0)
            continue;
        /* Indices, sizes and counts keep every digit. */
        if (field == TESTBED || field == GROUP || (field == RAW && samples == 1))
            json_number(out, NULL, field_of(point, field));
        else
            history_write_rounded(out, NULL, field_of(point, field));
    }
    json_end_array(out);
}

static void write_columns(struct buffer *out, const struct point *points, size_t count,
                          bool of_releases) {
    bool has_candles = false, has_ratios = false;
    json_begin_object(out, of_releases ? "releases" : "commits");
    json_begin_array(out, "at");
    for (size_t i = 0; i < count; i++) {
        has_candles |= points[i].raw.summary.count > 1;
        has_ratios |= points[i].ratio > 0;
        if (points[i].raw.summary.count > 0)
            json_number(out, NULL, (double)(of_releases ? i : points[i].raw.commit));
    }
    json_end_array(out);
    for (enum field field = has_ratios ? RATIO : RAW; field <= (has_candles ? HIGH : GROUP);
         field++)
        write_column(out, points, count, field);
    json_end_object(out);
}

void history_write_columns(struct buffer *out, const struct history *history,
                           const struct series *series) {
    write_columns(out, series->points, series->point_count, false);
    write_columns(out, series->releases, history->release_count, true);
}

void history_write_failures(struct buffer *out, const struct history *history,
                            const struct failures *failures) {
    json_begin_array(out, "failures");
    for (size_t i = 0; i < failures->count; i++) {
        const struct failure *failure = &failures->items[i];
        json_begin_object(out, NULL);
        json_text(out, "name", failure->name);
        json_text(out, "verdict", verdict_name(VERDICT_FAILED));
        json_text(out, "since", history->commits[failure->since].commit.sha);
        json_text(out, "reason", failure->message);
        json_end_object(out);
    }
    json_end_array(out);
}

static void begin(struct history_page *page) {
    json_begin_document(page->out, REPORT_SCHEMA);
    history_write_context(page->out, page->history);
    json_begin_array(page->out, "benchmarks");
}

static void add(struct history_page *page, const struct series *series) {
    history_write_series(page->out, page->history, series);
}

static void end(struct history_page *page) {
    json_end_array(page->out);
    history_write_failures(page->out, page->history, page->failures);
    json_end_document(page->out);
}

const struct history_writer history_json_writer = {begin, add, end};
