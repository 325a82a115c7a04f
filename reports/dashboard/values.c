#include "reports/dashboard/values.h"

#include <stdlib.h>

bool values_begin(struct values *values, const struct history *history, struct error *err) {
    size_t count = (history->commit_count + COMMITS_PER_FILE - 1) / COMMITS_PER_FILE;
    *values =
        (struct values){.history = history, .files = calloc(count + 1, sizeof(struct buffer))};
    values->file_count = values->files ? count : 0;
    return values->files || fail_memory(err);
}

/* The points are all for one file. */
static void add_points(struct values *values, const char *id, const struct point *first,
                       const struct point *end) {
    struct buffer *out = &values->files[first->raw.commit / COMMITS_PER_FILE];
    json_begin_object(out, NULL);
    json_text(out, "id", id);
    json_begin_array(out, "points");
    for (const struct point *point = first; point < end; point++) {
        buffer_format(out, "%s[%zu,%zu", point > first ? "," : "", point->raw.commit, point->group);
        history_write_rounded(out, NULL, point->value);
        json_end_array(out);
    }
    json_end_array(out);
    json_end_object(out);
}

void values_add_series(struct values *values, const struct series *series) {
    const struct history *history = values->history;
    struct series_id id = series_id(&series->key);
    const struct point *points = series->points;
    for (size_t first = 0, end = 0; first < series->point_count; first = end) {
        size_t file = points[first].raw.commit / COMMITS_PER_FILE;
        while (end < series->point_count && points[end].raw.commit / COMMITS_PER_FILE == file)
            end++;
        add_points(values, id.text, points + first, points + end);
    }
    for (size_t i = 0; i < history->release_count; i++) {
        const struct point *point = &series->releases[i];
        if (point->raw.summary.count && history->commits[point->raw.commit].place == PLACE_RELEASE)
            add_points(values, id.text, point, point + 1);
    }
}

void values_release(struct values *values) {
    for (size_t i = 0; i < values->file_count; i++)
        buffer_release(&values->files[i]);
    free(values->files);
}

void values_write(struct buffer *out, const struct values *values, size_t file) {
    data_begin(out);
    data_add_array(out, "series", &values->files[file]);
    data_end(out);
}
