/* A results file of airspeed velocity: one commit, on one machine, in one environment. A benchmark
 * has a value for each combination of its parameters, of which the last varies fastest. A value of
 * null has failed, and NaN was skipped. The file has no units, so a name's prefix tells them. */
#include "formats/common/importer.h"

#include <math.h>
#include <string.h>

enum { MOST_PARAMETERS = 32 };

static struct metric metric_of(struct reader *reader, const char *name) {
    const char *function = strrchr(name, '.') ? strrchr(name, '.') + 1 : name;
    if (strncasecmp(function, "time", strlen("time")) == 0)
        return (struct metric){METRIC_TIME, "s", DIRECTION_LOWER};
    if (strncasecmp(function, "peakmem", strlen("peakmem")) == 0)
        return (struct metric){METRIC_PEAK_RSS, UNIT_BYTES, DIRECTION_LOWER};
    if (strncasecmp(function, "mem", strlen("mem")) == 0)
        return (struct metric){METRIC_SIZE, UNIT_BYTES, DIRECTION_LOWER};
    return (struct metric){.unit = reader->options->unit ? reader->options->unit : "unit"};
}

/* Version 1 names a benchmark's fields, and version 2 lists them. */
static const cJSON *field(const cJSON *columns, const cJSON *entry, const char *key) {
    if (!columns)
        return cJSON_IsObject(entry)       ? json_get(entry, key)
               : text_equal(key, "result") ? entry
                                           : NULL;
    const cJSON *column, *value = entry->child;
    cJSON_ArrayForEach (column, columns) {
        if (!value || text_equal(cJSON_GetStringValue(column), key))
            break;
        value = value->next;
    }
    return column ? value : NULL;
}

struct combination {
    const cJSON *lists[MOST_PARAMETERS];
    const cJSON *values[MOST_PARAMETERS];
    size_t count;
};

static void advance(struct combination *combination) {
    for (size_t i = combination->count; i-- > 0;) {
        combination->values[i] = combination->values[i]->next;
        if (combination->values[i])
            return;
        combination->values[i] = combination->lists[i]->child;
    }
}

static const char *name_of(struct reader *reader, const char *stem,
                           const struct combination *combination) {
    struct buffer name = {0};
    buffer_add_text(&name, stem);
    for (size_t i = 0; i < combination->count; i++) {
        const char *value = cJSON_GetStringValue(combination->values[i]);
        buffer_format(&name, "%s%s%s", i ? ", " : "(", value ? value : "",
                      i + 1 == combination->count ? ")" : "");
    }
    return reader_text_or_empty(reader, buffer_finish(&name, reader->arena));
}

static void read_value(struct reader *reader, const char *name, struct metric metric,
                       const cJSON *value, const cJSON *samples) {
    bool is_skipped = text_equal(cJSON_GetStringValue(value), NOT_FINITE_TEXT);
    if (is_skipped && !reader->options->keeps_skipped)
        return;
    results_select_new(reader, (struct benchmark_name){.name = name});
    if (is_skipped)
        results_skip(reader, "asv skipped it");
    else if (isnan(json_value(value)))
        results_fail(reader, "asv has no result for it");
    results_add_list(reader, metric, samples, value);
}

static void read_benchmark(struct reader *reader, const cJSON *columns, const cJSON *entry) {
    const cJSON *result = field(columns, entry, "result");
    const cJSON *parameters = field(columns, entry, "params"), *list;
    const cJSON *samples = field(columns, entry, "samples");
    struct metric metric = metric_of(reader, entry->string);
    if (!cJSON_IsArray(result)) {
        read_value(reader, entry->string, metric, result, samples);
        return;
    }
    struct combination combination = {0};
    cJSON_ArrayForEach (list, parameters) {
        if (combination.count == MOST_PARAMETERS || !list->child) {
            reader_refuse(reader, "'%s' has over %d parameters, or one with no values",
                          entry->string, MOST_PARAMETERS);
            return;
        }
        combination.lists[combination.count] = list;
        combination.values[combination.count++] = list->child;
    }
    samples = samples ? samples->child : NULL;
    for (const cJSON *value = result->child; value && reader->ok; value = value->next) {
        read_value(reader, name_of(reader, entry->string, &combination), metric, value, samples);
        samples = samples ? samples->next : NULL;
        advance(&combination);
    }
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *machine = json_get(document, "params");
    const char *cpu = json_get_text(machine, "cpu");
    if (!reader->options->reads_suite)
        results_select_run(reader, NULL, json_get_text(document, "commit_hash"));
    results_set_machine(reader, cpu && *cpu ? cpu : json_get_text(machine, "machine"),
                        json_value(json_get(machine, "num_cpu")));
    struct run *run = results_run(reader);
    run->testbed.compiler = reader_copy(reader, json_get_text(document, "env_name"));
    run->commit.date = timestamp_of_milliseconds(json_value(json_get(document, "date")));

    const cJSON *columns = json_get(document, "result_columns");
    const cJSON *results = json_get(document, "results"), *entry;
    cJSON_ArrayForEach (entry, results) {
        int64_t started =
            timestamp_of_milliseconds(json_value(field(columns, entry, "started_at")));
        run->measured_at = started > run->measured_at ? started : run->measured_at;
        read_benchmark(reader, columns, entry);
    }
}

static bool recognises_json(const cJSON *document) {
    return json_get_text(document, "commit_hash") && cJSON_IsObject(json_get(document, "results"));
}

const struct importer asv_importer = {
    .name = "asv",
    .stands_alone = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
