#include "formats/common/import.h"

#include "core/base/clock.h"
#include "core/base/csv_cell.h"
#include "core/model/json.h"
#include "formats/common/csv_table.h"

#include <math.h>

void export_csv_header(struct buffer *out) {
    for (enum column column = 0; column <= COLUMN_DETAILS; column++)
        csv_text(out, csv_column_title(column));
    csv_end_row(out);
}

/* What has no column of its own: the run as JSON, with one measurement and none of its samples. */
static void write_details(struct buffer *out, struct run run, struct measurement measurement) {
    measurement.sample_count = 0;
    measurement.failure = NULL;
    run.measurements = (struct measurements){&measurement, 1};
    struct buffer json = {0};
    run_write_json(&json, NULL, &run);
    csv_text(out, buffer_text(&json));
    buffer_release_part(&json, out);
}

static void write_measurement(struct buffer *out, const struct run *run,
                              const struct measurement *measurement) {
    struct date_text date = clock_format(run->commit.date);
    for (size_t i = 0; i == 0 || i < measurement->sample_count; i++) {
        csv_text(out, run->commit.sha);
        csv_text(out, measurement->name);
        csv_number(out, measurement->sample_count ? measurement->samples[i] : NAN);
        csv_text(out, measurement->unit);
        csv_text(out, measurement->metric);
        const char *better = measurement->higher_is_better ? "higher" : "lower";
        csv_text(out, measurement->lacks_direction ? NULL : better);
        csv_text(out, measurement->failure);
        csv_text(out, run->commit.date ? date.text : NULL);
        csv_text(out, run->id.hex);
        if (i == 0)
            write_details(out, *run, *measurement);
        else
            csv_text(out, NULL);
        csv_end_row(out);
    }
}

void export_csv_run(struct buffer *out, const struct run *run) {
    for (size_t i = 0; i < run->measurements.count; i++)
        write_measurement(out, run, &run->measurements.items[i]);
}
