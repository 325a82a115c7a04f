/* Bencher Metric Format: {"BENCHMARK": {"MEASURE": {"value": 1}}}, or for each benchmark a list of
 * {"parameters": {...}, "measures": {...}}. It has no units, so Bencher's own measures get theirs
 * from a table. The bounds are not samples, and are not read. */
#include "formats/common/importer.h"

#include <string.h>

static const struct {
    const char *measure;
    struct metric metric;
} built_in[] = {
    {"latency", {METRIC_TIME, UNIT_NS, DIRECTION_LOWER}},
    {"throughput", {METRIC_THROUGHPUT, "ops/s", DIRECTION_HIGHER}},
    {"file-size|file size", {METRIC_SIZE, UNIT_BYTES, DIRECTION_LOWER}},
    {"build-time|build time", {"build_time", "s", DIRECTION_LOWER}},
    {"instructions", {METRIC_INSTRUCTIONS, UNIT_COUNT, DIRECTION_LOWER}},
};

static struct metric metric_of(struct reader *reader, const char *measure) {
    const char *unit = reader->options->unit;
    for (size_t i = 0; i < COUNT_OF(built_in); i++)
        if (text_is_among(measure, strlen(measure), built_in[i].measure))
            return built_in[i].metric;
    if (!unit && text_equal(measure, METRIC_TIME))
        reader_refuse(reader, "the measure 'time' has no unit: %s",
                      reader->options->reads_suite ? "give the suite a 'unit'" : "pass --unit");
    return (struct metric){.name = measure, .unit = unit ? unit : measure};
}

static bool has_measures(const cJSON *json) {
    const cJSON *measure;
    cJSON_ArrayForEach (measure, json)
        if (!json_get(measure, "value"))
            return false;
    return cJSON_IsObject(json) && json->child;
}

static void read_measures(struct reader *reader, const char *name, const cJSON *measures) {
    results_select_new(reader, (struct benchmark_name){.name = name});
    const cJSON *measure;
    cJSON_ArrayForEach (measure, measures)
        if (measure->string)
            results_add(reader, metric_of(reader, measure->string),
                        json_value(json_get(measure, "value")));
}

static void read_variant(struct reader *reader, const char *name, const cJSON *variant) {
    const cJSON *parameters = json_get(variant, "parameters");
    read_measures(reader, json_add_parameters(reader, name, parameters),
                  json_get(variant, "measures"));
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *benchmark;
    cJSON_ArrayForEach (benchmark, document) {
        const cJSON *variant;
        if (has_measures(benchmark))
            read_measures(reader, benchmark->string, benchmark);
        else if (json_entries_have(benchmark, "measures"))
            cJSON_ArrayForEach (variant, benchmark)
                read_variant(reader, benchmark->string, variant);
        else
            reader_warn(reader, "'%s' is left out: not every measure of it has a \"value\"",
                        benchmark->string);
    }
}

static bool recognises_json(const cJSON *document) {
    const cJSON *benchmark;
    cJSON_ArrayForEach (benchmark, document)
        if (has_measures(benchmark) || json_entries_have(benchmark, "measures"))
            return cJSON_IsObject(document);
    return false;
}

const struct importer bencher_importer = {
    .name = "bencher",
    .stands_alone = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
