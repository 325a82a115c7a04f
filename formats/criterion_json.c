/* `cargo criterion --message-format=json`: one message for each benchmark. */
#include "formats/common/importer.h"

#include <math.h>

static void add_throughput(struct reader *reader, const cJSON *throughput, double nanoseconds) {
    const char *what = json_get_text(throughput, "unit");
    if (!what)
        return;
    results_add(
        reader,
        (struct metric){METRIC_THROUGHPUT, reader_format(reader, "%s/s", what), DIRECTION_HIGHER},
        json_value(json_get(throughput, "per_iteration")) * 1e9 / nanoseconds);
    struct samples *time = results_metric(reader, (struct metric){.unit = UNIT_NS});
    double work = json_value(json_get(throughput, "per_iteration"));
    if (time && isfinite(work) && work > 0 && !reader->options->reads_suite)
        *(text_equal(what, "bytes") ? &time->measurement.bytes : &time->measurement.items) = work;
}

static void read_message(struct reader *reader, const cJSON *message) {
    results_select_new(reader,
                       (struct benchmark_name){.name = json_require_text(reader, message, "id")});
    const cJSON *typical = json_get(message, "typical");
    const cJSON *values = json_get(message, "measured_values");
    const cJSON *counts = json_get(message, "iteration_count");
    const cJSON *value = cJSON_IsArray(values) ? values->child : NULL;
    const cJSON *count = cJSON_IsArray(counts) ? counts->child : NULL;
    const char *unit = json_require_text(reader, value && count ? message : typical, "unit");
    double estimate = json_value(json_get(typical, "estimate"));

    struct samples *samples = results_metric(reader, (struct metric){NULL, unit, DIRECTION_LOWER});
    if (!value || !count)
        samples_add(reader, samples, estimate);
    /* A measured value is the total of its iterations. */
    for (; value && count; value = value->next, count = count->next)
        samples_add(reader, samples, json_value(value) / json_value(count));
    if (reader->ok && samples->conversion.dimension == DIMENSION_TIME && isfinite(estimate))
        add_throughput(reader, cJSON_GetArrayItem(json_get(message, "throughput"), 0),
                       conversion_apply(&samples->conversion, estimate));
}

static bool is_result(const cJSON *message) {
    return text_equal(json_get_text(message, "reason"), "benchmark-complete");
}

/* `jq --slurp` makes one array of the messages. */
static void read_json(struct reader *reader, const cJSON *document) {
    if (is_result(document)) {
        read_message(reader, document);
        return;
    }
    const cJSON *message;
    cJSON_ArrayForEach (message, document)
        if (is_result(message))
            read_message(reader, message);
}

static bool recognises_json(const cJSON *document) {
    return is_result(document) || json_entries_have(document, "reason");
}

const struct importer criterion_json_importer = {
    .name = IMPORT_CRITERION,
    .is_streamed = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
