#include "core/model/json.h"
#include "reports/formats/formats.h"
#include "reports/rankings.h"

static bool add_measurement(struct buffer *out, const struct measurement *measurement,
                            struct error *err) {
    struct summary summary;
    if (!measurement_summarise(measurement, &summary, err))
        return false;
    json_begin_object(out, NULL);
    json_text(out, "name", measurement->name);
    json_text(out, "metric", measurement->metric);
    json_text(out, "unit", measurement->unit);
    summary_write_json(out, &summary);
    direction_write_json(out, measurement->higher_is_better, measurement->lacks_direction);
    if (measurement->label)
        json_text(out, "label", measurement->label);
    if (measurement->cold > 0)
        json_number(out, "cold", measurement->cold);
    work_write_json(out, (struct work){measurement->bytes, measurement->items}, measurement->metric,
                    summary.value);
    if (measurement->items > 0 && summary.count > 0 && !measurement->higher_is_better &&
        !measurement->lacks_direction)
        json_number(out, "per_item", summary.value / measurement->items);
    if (measurement->library)
        json_text(out, "library", measurement->library);
    if (measurement->input)
        json_text(out, "input", measurement->input);
    if (measurement->failure)
        json_text(out, "failure", measurement->failure);
    if (measurement->failure && measurement->was_skipped)
        json_bool(out, "skipped", true);
    json_end_object(out);
    return true;
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    json_begin_document(out, REPORT_SCHEMA);
    json_text(out, "commit", run->commit.sha);
    commit_write_json(out, "commit_details", &run->commit);
    json_number(out, "measured_at", (double)run->measured_at);
    testbed_write_json(out, "testbed", &run->testbed);
    json_begin_array(out, "benchmarks");
    for (size_t i = 0; i < run->measurements.count; i++)
        if ((options->scope == SCOPE_ALL || run->measurements.items[i].failure) &&
            !add_measurement(out, &run->measurements.items[i], err))
            return false;
    json_end_array(out);
    if (!rankings_write_json(out, run, err))
        return false;
    json_end_document(out);
    return true;
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    (void)options, (void)err;
    comparison_write_json(out, NULL, comparison);
    buffer_add_char(out, '\n');
    return true;
}

const struct renderer json_renderer = {"json", write_run, write_comparison};
