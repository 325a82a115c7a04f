/* hyperfine's --export-json. Times are always in seconds. */
#include "formats/common/importer.h"

#include <math.h>
#include <string.h>

/* Parameters are usually written into the command, but one may appear only in --prepare. */
static const char *name_of(struct reader *reader, const cJSON *result) {
    const char *name = json_require_text(reader, result, "command");
    const cJSON *parameters = json_get(result, "parameters");
    const cJSON *parameter;
    cJSON_ArrayForEach (parameter, parameters) {
        const char *value = cJSON_GetStringValue(parameter);
        if (strlen(name) > IMPORT_NAME_LIMIT)
            break;
        if (value && parameter->string && !strstr(name, value))
            name = reader_format(reader, "%s (%s = %s)", name, parameter->string, value);
    }
    return name;
}

/* With --ignore-failure, a command that failed has times like any other. */
static void check_exit_codes(struct reader *reader, const cJSON *codes) {
    const cJSON *code;
    cJSON_ArrayForEach (code, codes) {
        double status = json_value(code);
        if (status == 0)
            continue;
        results_fail(reader, isnan(status)
                                 ? "ended by a signal"
                                 : reader_format(reader, "exited with status %g", status));
        return;
    }
}

static void read_result(struct reader *reader, const cJSON *result) {
    results_select_new(reader, (struct benchmark_name){.name = name_of(reader, result)});
    check_exit_codes(reader, json_get(result, "exit_codes"));
    const cJSON *median = json_get(result, "median");
    results_add_list(reader, (struct metric){.unit = "s"}, json_get(result, "times"),
                     median ? median : json_get(result, "mean"));
    double cpu = json_value(json_get(result, "user")) + json_value(json_get(result, "system"));
    if (!isnan(cpu))
        results_add(reader, (struct metric){.name = METRIC_CPU_TIME, .unit = "s"}, cpu);
    const cJSON *memory = json_get(result, "memory_usage_byte");
    if (cJSON_IsArray(memory))
        results_add_list(reader, (struct metric){"peak_rss", UNIT_BYTES, DIRECTION_LOWER}, memory,
                         NULL);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *results = json_get(document, "results");
    const cJSON *result;
    cJSON_ArrayForEach (result, results)
        read_result(reader, result);
}

static bool recognises_json(const cJSON *document) {
    const cJSON *results = json_get(document, "results");
    return json_entries_have(results, "command") || json_entries_have(results, "exit_codes");
}

const struct importer hyperfine_importer = {
    .name = "hyperfine",
    .recognises_json = recognises_json,
    .read_json = read_json,
};
