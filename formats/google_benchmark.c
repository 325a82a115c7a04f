/* Google Benchmark's JSON. Each repetition is a sample. Aggregates are used only where the file
 * has no repetitions, and then only the median, or failing that the mean. */
#include "formats/common/importer.h"
#include "formats/common/reader.h"

#include <math.h>
#include <string.h>

/* Fields of a row that may look like numbers, and are no counters. */
#define BOOKKEEPING                                                                           \
    "family_index|per_family_instance_index|repetitions|repetition_index|threads|iterations|" \
    "real_time|cpu_time|name|run_name|label"

static const struct {
    const char *key;
    struct metric metric;
} known_counters[] = {
    {"bytes_per_second", {METRIC_THROUGHPUT, "bytes/s", DIRECTION_HIGHER}},
    {"items_per_second", {"items_per_second", "items/s", DIRECTION_HIGHER}},
    {"allocs_per_iter", {METRIC_ALLOCATIONS, UNIT_COUNT, DIRECTION_LOWER}},
    {"max_bytes_used", {METRIC_PEAK_HEAP, UNIT_BYTES, DIRECTION_LOWER}},
    {"total_allocated_bytes", {"total_allocated_bytes", UNIT_BYTES, DIRECTION_LOWER}},
    {"net_heap_growth", {"net_heap_growth", UNIT_BYTES, DIRECTION_LOWER}},
};

static struct metric counter_metric(const char *key) {
    for (size_t i = 0; i < COUNT_OF(known_counters); i++)
        if (text_equal(key, known_counters[i].key))
            return known_counters[i].metric;
    return (struct metric){.name = key, .unit = UNIT_COUNT};
}

static void read_values(struct reader *reader, const cJSON *row) {
    const char *unit = json_get_text(row, "time_unit");
    if (!unit)
        unit = UNIT_NS;
    struct samples *time =
        results_metric(reader, (struct metric){.name = METRIC_TIME, .unit = unit});
    samples_add(reader, time, json_value(json_get(row, "real_time")));
    const char *label = json_get_text(row, "label");
    if (reader->ok && label && *label && !time->measurement.label)
        time->measurement.label = reader_copy(reader, label);
    if (json_get(row, "cpu_time"))
        results_add(reader, (struct metric){.name = METRIC_CPU_TIME, .unit = unit},
                    json_value(json_get(row, "cpu_time")));
    const cJSON *field;
    cJSON_ArrayForEach (field, row) {
        const char *key = field->string;
        if (!key || (isnan(json_value(field)) && !cJSON_IsNull(field)) ||
            text_is_among(key, strlen(key), BOOKKEEPING))
            continue;
        if (text_is_among(key, strlen(key), METRIC_TIME "|" METRIC_THROUGHPUT))
            key = reader_format(reader, "counter_%s", key);
        results_add(reader, counter_metric(key), json_value(field));
    }
}

/* The aggregate's name, such as "mean"; NULL for a repetition. Fills the benchmark's name. */
static const char *identify(struct reader *reader, const cJSON *row, const char **name) {
    const char *printed = json_require_text(reader, row, "name");
    const char *run_name = json_get_text(row, "run_name");
    const char *run_type = json_get_text(row, "run_type");
    const char *underscore = strrchr(printed, '_');
    const char *suffix = underscore ? underscore + 1 : "";
    /* Before version 1.5, only the end of its name marks an aggregate. */
    bool is_aggregate = run_type
                            ? text_equal(run_type, "aggregate")
                            : text_is_among(suffix, strlen(suffix), "mean|median|stddev|BigO|RMS");
    *name = run_name ? run_name : printed;
    if (!is_aggregate)
        return NULL;
    if (!run_name && underscore)
        *name = reader_format(reader, "%.*s", (int)(underscore - printed), printed);
    const char *aggregate = json_get_text(row, "aggregate_name");
    return aggregate ? aggregate : suffix;
}

static void read_rows(struct reader *reader, const cJSON *rows, const char *program,
                      const char *aggregate) {
    const cJSON *row;
    cJSON_ArrayForEach (row, rows) {
        struct benchmark_name name = {.scope = program};
        if (!text_equal(identify(reader, row, &name.name), aggregate) ||
            (aggregate && results_has(reader, name)))
            continue;
        if (json_get_bool(row, "skipped") && !reader->options->keeps_skipped) {
            reader_warn(reader, "'%s' was skipped, and is left out", name.name);
            continue;
        }
        results_select(reader, name);
        if (json_get_bool(row, "skipped"))
            results_skip(reader, json_get_text(row, "skip_message"));
        else if (json_get_bool(row, "error_occurred"))
            results_fail(reader, json_get_text(row, "error_message"));
        else
            read_values(reader, row);
    }
}

static const char *program_name(const char *path) {
    const char *name = path;
    for (; path && *path; path++)
        if (*path == '/' || *path == '\\')
            name = path + 1;
    return name;
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *context = json_get(document, "context");
    const cJSON *rows = json_get(document, "benchmarks");
    const char *program = program_name(json_get_text(context, "executable"));
    results_run(reader)->measured_at = timestamp_parse(json_get_text(context, "date"));
    results_set_machine(reader, NULL, json_get(context, "num_cpus"));
    read_rows(reader, rows, program, NULL);
    read_rows(reader, rows, program, "median");
    read_rows(reader, rows, program, "mean");
}

static bool recognises_json(const cJSON *document) {
    const cJSON *rows = json_get(document, "benchmarks");
    return cJSON_IsArray(rows) &&
           (json_get(document, "context") || json_entries_have(rows, "real_time"));
}

const struct importer google_benchmark_importer = {
    .name = IMPORT_GOOGLE_BENCHMARK,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
