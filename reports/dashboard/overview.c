#include "reports/dashboard/overview.h"

#include "reports/dashboard/images.h"

#include <math.h>
#include <stdio.h>

enum { SHORTEST_SPARKLINE = 10, LONGEST_SPARKLINE = 40 };
/* Shared out among the series, so that the first page stays light in a large project. */
enum { ALL_SPARKLINE_POINTS = 16000, ALL_OLDER_CHANGES = 600 };

static size_t sparkline_length(const struct history *history) {
    size_t length = SHORTEST_SPARKLINE + ALL_SPARKLINE_POINTS / history->key_count;
    return length < LONGEST_SPARKLINE ? length : LONGEST_SPARKLINE;
}

static void add_summary(struct buffer *out, const struct project_facts *facts,
                        const struct series *series) {
    const struct history *history = facts->history;
    const struct point *points[LONGEST_SPARKLINE];
    size_t count = series_recent(history, series, points, sparkline_length(history));
    const struct raw_point *latest = &series_latest(history, series)->raw;

    json_begin_object(out, NULL);
    data_add_key(out, &series->key);
    history_write_rounded(out, "value", points[count - 1]->value);
    if (history->commits[latest->commit].place == PLACE_MAIN &&
        latest->commit != history_head(history))
        json_text(out, "last_seen", history->commits[latest->commit].commit.sha);
    json_begin_array(out, "recent");
    for (size_t i = 0; i < count; i++)
        history_write_rounded(out, NULL, points[i]->value);
    json_end_array(out);
    const struct failure *failure = failure_find(&facts->failures, series->key.name);
    if (failure)
        json_text(out, "failing", failure->name);
    data_add_changes(out, facts, series, 1 + ALL_OLDER_CHANGES / history->key_count);
    json_end_object(out);
}

static void add_release_row(struct buffer *out, const struct history *history,
                            const struct series *series) {
    bool has_any = false;
    size_t start = out->size;
    json_begin_object(out, NULL);
    data_add_key(out, &series->key);
    json_begin_array(out, "cells");
    for (size_t i = 0; i < history->release_count; i++) {
        const struct point *point = &series->releases[i];
        bool measured = point->raw.summary.count > 0;
        const struct row *row = &series->release_rows[i];
        json_begin_array(out, NULL);
        history_write_rounded(out, NULL, measured ? point->value : NAN);
        if (row->estimate.known) {
            history_write_rounded(out, NULL, row->estimate.change);
            json_text(out, NULL, verdict_name(row->verdict));
        }
        json_end_array(out);
        has_any |= measured;
    }
    json_end_array(out);
    json_end_object(out);
    if (!has_any)
        buffer_truncate(out, start);
}

/* The matrix is offered at the sampled commits of whichever codec benchmark was measured last. */
static void note_matrix_commits(struct overview *overview, const struct series *series) {
    struct sampled_points sampled = data_sampled_points(overview->facts.history, series);
    if (overview->matrix_commit_count &&
        overview->matrix_commits[0] >= sampled.items[0]->raw.commit)
        return;
    overview->matrix_commit_count = sampled.count;
    for (size_t i = 0; i < sampled.count; i++)
        overview->matrix_commits[i] = sampled.items[i]->raw.commit;
}

void overview_add_series(struct overview *overview, const struct series *series) {
    const struct history *history = overview->facts.history;
    add_summary(&overview->series, &overview->facts, series);
    add_release_row(&overview->release_rows, history, series);
    if (series_recent_change(&overview->facts, series).verdict == VERDICT_REGRESSED)
        overview->recently_worse++;
    if (is_matrix_name(series->key.name))
        note_matrix_commits(overview, series);
}

bool overview_check(const struct overview *overview, struct error *err) {
    return buffer_check(&overview->series, err) && buffer_check(&overview->release_rows, err);
}

void overview_release(struct overview *overview) {
    buffer_release(&overview->series);
    buffer_release(&overview->release_rows);
}

static void add_failures(struct buffer *out, const struct project_facts *facts) {
    json_begin_array(out, "failures");
    for (size_t i = 0; i < facts->failures.count; i++) {
        const struct failure *failure = &facts->failures.items[i];
        json_begin_object(out, NULL);
        json_text(out, "name", failure->name);
        json_text(out, "message", failure->message);
        data_add_commit(out, "since", &facts->history->commits[failure->since].commit);
        json_number(out, "commits", (double)failure->commit_count);
        json_end_object(out);
    }
    json_end_array(out);
}

static size_t count_open_regressions(const struct alerts *alerts) {
    size_t count = 0;
    for (size_t i = 0; i < alerts->count; i++)
        count +=
            alerts->items[i].state == ALERT_OPEN && alerts->items[i].verdict == VERDICT_REGRESSED;
    return count;
}

void overview_write(struct buffer *out, const struct overview *overview) {
    const struct history *history = overview->facts.history;
    data_begin(out);
    json_text(out, "project", overview->project);
    json_text(out, "repository", overview->repository_url);
    json_number(out, "generated", (double)overview->generated);
    json_text(out, "stamp", overview->stamp);
    json_number(out, "recent_commits", RECENT_COMMITS);
    json_number(out, "commit_count", (double)history->commit_count);
    json_number(out, "release_count", (double)history->release_count);
    if (history->commit_count)
        data_add_commit(out, "head", &history->commits[history_head(history)].commit);
    json_begin_array(out, "matrix_commits");
    for (size_t i = 0; i < overview->matrix_commit_count; i++)
        data_add_commit(out, NULL, &history->commits[overview->matrix_commits[i]].commit);
    json_end_array(out);
    json_number(out, "open_alerts", (double)count_open_regressions(overview->facts.alerts));
    add_failures(out, &overview->facts);
    data_add_array(out, "series", &overview->series);
    data_end(out);
}

void overview_write_releases(struct buffer *out, const struct overview *overview,
                             const size_t *bases) {
    data_begin(out);
    data_add_releases(out, overview->facts.history);
    json_begin_array(out, "bases");
    for (size_t i = 0; i < overview->facts.history->release_count; i++)
        json_number(out, NULL, (double)bases[i]);
    json_end_array(out);
    data_add_array(out, "series", &overview->release_rows);
    data_end(out);
}

void overview_write_alerts(struct buffer *out, const struct overview *overview) {
    data_alerts(out, &overview->facts);
}

void overview_write_badge(struct buffer *out, const struct overview *overview) {
    size_t failing = overview->facts.failures.count, worse = overview->recently_worse;
    char message[80];
    int length = failing ? snprintf(message, sizeof message, "%zu failing", failing) : 0;
    if (worse)
        snprintf(message + length, sizeof message - (size_t)length, "%s%zu worse",
                 failing ? ", " : "", worse);
    if (failing || worse)
        image_badge(out, "performance", message, TONE_WORSE);
    else if (overview->series.size)
        image_badge(out, "performance", "none worse", TONE_BETTER);
    else
        image_badge(out, "performance", "no results", TONE_NEUTRAL);
}
