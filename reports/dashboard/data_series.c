/* The file of one series: its points in columns, over commits and over releases. */
#include "core/model/run_json.h"
#include "reports/dashboard/data.h"

#include <math.h>

/* Points to write; those without a result are skipped. */
struct track {
    const struct point *points;
    size_t count;
    bool of_releases;
};

enum column { AT, TESTBED, GROUP, VALUE, LOW, OPEN, CLOSE, HIGH, RATIO };

static double cell(const struct track *track, size_t index, enum column column) {
    const struct point *point = &track->points[index];
    const struct summary *summary = &point->raw.summary;
    const double cells[] = {
        [AT] = (double)(track->of_releases ? index : point->raw.commit),
        [TESTBED] = (double)point->raw.testbed,
        [GROUP] = (double)point->group,
        [VALUE] = summary->value,
        [LOW] = summary->low,
        [OPEN] = summary->open,
        [CLOSE] = summary->close,
        [HIGH] = summary->high,
        [RATIO] = point->ratio > 0 ? point->ratio : NAN,
    };
    return cells[column];
}

static void add_column(struct buffer *out, const char *key, const struct track *track,
                       enum column column) {
    json_begin_array(out, key);
    for (size_t i = 0; i < track->count; i++) {
        const struct summary *summary = &track->points[i].raw.summary;
        if (!summary->count)
            continue;
        /* Indices, sizes and counts keep every digit. */
        if (column < VALUE || (column == VALUE && summary->count == 1))
            json_number(out, NULL, cell(track, i, column));
        else
            data_add_rounded(out, NULL, cell(track, i, column));
    }
    json_end_array(out);
}

static void add_track(struct buffer *out, const char *key, const struct track *track) {
    bool has_candles = false, has_ratios = false;
    for (size_t i = 0; i < track->count; i++) {
        has_candles |= track->points[i].raw.summary.count > 1;
        has_ratios |= track->points[i].ratio > 0;
    }
    json_begin_object(out, key);
    add_column(out, "at", track, AT);
    add_column(out, "testbed", track, TESTBED);
    add_column(out, "group", track, GROUP);
    add_column(out, "value", track, VALUE);
    if (has_candles) {
        add_column(out, "low", track, LOW);
        add_column(out, "open", track, OPEN);
        add_column(out, "close", track, CLOSE);
        add_column(out, "high", track, HIGH);
    }
    if (has_ratios)
        add_column(out, "ratio", track, RATIO);
    json_end_object(out);
}

void data_series(struct buffer *out, const struct history *history, const struct series *series) {
    data_begin(out);
    data_add_key(out, &series->key);
    json_number(out, "runs", (double)history->run_count);
    json_begin_array(out, "testbeds");
    for (size_t i = 0; i < history->testbed_count; i++)
        testbed_write_json(out, NULL, &history->testbeds[i]);
    json_end_array(out);

    struct sampled_points sampled = data_sampled_points(history, series);
    json_begin_array(out, "sampled");
    for (size_t i = 0; i < sampled.count; i++)
        json_text(out, NULL, history->commits[sampled.items[i]->raw.commit].commit.sha);
    json_end_array(out);

    data_add_changes(out, history, series, SIZE_MAX);
    add_track(out, "commits", &(struct track){series->points, series->point_count, false});
    add_track(out, "releases", &(struct track){series->releases, history->release_count, true});
    data_end(out);
}
