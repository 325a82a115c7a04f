/* A history as CSV: a row for each point. */
#include "core/base/csv_cell.h"
#include "reports/history/writer.h"

#include <math.h>

static void csv_begin(struct history_page *page) {
    csv_header(page->out,
               (const char *const[]){"commit", "benchmark", "metric", "value", "unit", "ratio",
                                     "raw", "cpu", "change", "drift", "tag", "library", NULL});
}

/* The size of the step or drift that ends at this point, or an empty cell. */
static double size_at(const struct history *history, const struct series *series,
                      const struct point *point, bool of_drift) {
    for (size_t i = 0; i < series->change_count; i++) {
        const struct change *change = &series->changes[i];
        if (change->to == point->raw.commit && change->is_drift == of_drift &&
            (!change->machine || change->machine == &history->testbeds[point->raw.testbed]))
            return change->change;
    }
    return NAN;
}

static void csv_add(struct history_page *page, const struct series *series) {
    struct buffer *out = page->out;
    size_t count;
    const struct point *points = series_all_points(series, &count);
    for (const struct point *point = points; point < points + count; point++) {
        const struct commit *commit = &page->history->commits[point->raw.commit].commit;
        csv_text(out, commit->sha);
        csv_text(out, series->key.name);
        csv_text(out, series->key.metric);
        csv_number(out, point->value);
        csv_text(out, series->key.unit);
        csv_number(out, point->ratio > 0 ? point->ratio : NAN);
        csv_number(out, point->raw.summary.value);
        csv_text(out, page->history->testbeds[point->raw.testbed].cpu);
        csv_number(out, size_at(page->history, series, point, false));
        csv_number(out, size_at(page->history, series, point, true));
        csv_text(out, commit->tags.count > 0 ? commit->tags.items[0] : NULL);
        csv_text(out, point->raw.library);
        csv_end_row(out);
    }
}

const struct history_writer history_csv_writer = {csv_begin, csv_add, NULL};
