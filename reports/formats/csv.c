#include "core/base/csv_cell.h"
#include "reports/formats/formats.h"
#include "reports/rankings.h"

#include <math.h>

static void add_known(struct buffer *out, bool known, double number) {
    csv_number(out, known ? number : NAN);
}

static void add_flag(struct buffer *out, bool flag) {
    csv_text(out, flag ? "true" : "false");
}

static void add_ohlc(struct buffer *out, const struct summary *summary) {
    const double values[] = {summary->low, summary->open, summary->close, summary->high};
    for (size_t i = 0; i < COUNT_OF(values); i++)
        add_known(out, summary->count > 0, values[i]);
    csv_number(out, (double)summary->count);
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    if (options->scope != SCOPE_ALL)
        return rankings_write_csv(out, run, err);
    buffer_add_text(out, "commit,benchmark,metric,value,unit,low,open,close,high,samples,"
                         "cold,items,library,failure,higher_is_better\n");
    for (size_t i = 0; i < run->measurements.count; i++) {
        const struct measurement *measurement = &run->measurements.items[i];
        struct summary summary;
        if (!measurement_summarise(measurement, &summary, err))
            return false;
        csv_text(out, run->commit.sha);
        csv_text(out, measurement->name);
        csv_text(out, measurement->metric);
        add_known(out, summary.count > 0, summary.value);
        csv_text(out, measurement->unit);
        add_ohlc(out, &summary);
        add_known(out, measurement->cold > 0, measurement->cold);
        add_known(out, measurement->items > 0, measurement->items);
        csv_text(out, measurement->library);
        csv_text(out, measurement->failure);
        if (measurement->lacks_direction)
            csv_text(out, NULL);
        else
            add_flag(out, measurement->higher_is_better);
        csv_end_row(out);
    }
    return true;
}

static void add_row(struct buffer *out, const struct comparison *comparison, const struct row *row,
                    const char *against) {
    csv_text(out, row->name);
    csv_text(out, row->metric);
    csv_text(out, row->unit);
    csv_text(out, verdict_name(row->verdict));
    add_known(out, row->estimate.known, row->estimate.change);
    add_known(out, row->estimate.known, row->estimate.low);
    add_known(out, row->estimate.known, row->estimate.high);
    csv_number(out, row->rounds);
    add_known(out, row->base.count > 0, row->base.value);
    add_ohlc(out, &row->base);
    add_known(out, row->head.count > 0, row->head.value);
    add_ohlc(out, &row->head);
    csv_number(out, row->threshold);
    add_flag(out, row->gates);
    add_known(out, row->has_tail, row->estimate.change);
    csv_text(out, row->cause_count > 0 ? row->causes[0].function : NULL);
    csv_text(out, row->note);
    csv_text(out, against);
    add_flag(out, comparison->paired);
    csv_text(out, comparison->base.sha);
    csv_text(out, comparison->head.sha);
    csv_end_row(out);
}

static void add_rows(struct buffer *out, const struct comparison *comparison, const char *against) {
    for (size_t i = 0; i < comparison->errors.count; i++) {
        struct row error = {
            .verdict = VERDICT_FAILED, .gates = true, .note = comparison->errors.items[i]};
        add_row(out, comparison, &error, against);
    }
    for (size_t i = 0; i < comparison->row_count; i++)
        add_row(out, comparison, &comparison->rows[i], against);
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    (void)options, (void)err;
    buffer_add_text(out, "benchmark,metric,unit,verdict,change,interval_low,interval_high,rounds,"
                         "base_value,base_low,base_open,base_close,base_high,base_samples,"
                         "head_value,head_low,head_open,head_close,head_high,head_samples,"
                         "threshold,gates,tail_change,cause,note,against,paired,base,head\n");
    add_rows(out, comparison, "base");
    if (comparison->anchored)
        add_rows(out, comparison->anchored, "anchor");
    return true;
}

const struct renderer csv_renderer = {"csv", write_run, write_comparison};
