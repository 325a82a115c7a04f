/* github-action-benchmark's history, data.js or its external JSON file: for each suite, a list of
 * entries. Each entry is one run, so a commit may have several. */
#include "formats/common/importer.h"
#include "formats/common/reader.h"

#include <string.h>

static enum direction direction_of(const char *tool) {
    if (text_equal(tool, "customBiggerIsBetter"))
        return DIRECTION_HIGHER;
    return text_equal(tool, "customSmallerIsBetter") ? DIRECTION_LOWER : DIRECTION_UNKNOWN;
}

static void read_bench(struct reader *reader, const char *suite, const char *tool,
                       const cJSON *bench) {
    const char *name = json_require_text(reader, bench, "name");
    results_select_new(reader, (struct benchmark_name){
                                   .name = reader_format(reader, "%s/%s", suite, name),
                                   .selector = name,
                               });
    const char *unit = json_get_text(bench, "unit");
    if (!unit || !*unit)
        unit = UNIT_COUNT;
    /* For Go, the rest of the printed line follows the unit. */
    if (text_equal(tool, "go"))
        unit = reader_format(reader, "%.*s", (int)strcspn(unit, BLANKS), unit);
    double value = json_value(json_get(bench, "value"));
    /* With the time, the history continues into these tools' own files. */
    if (text_starts_with(unit, text_equal(tool, "jmh") ? "ops/" : "iter/sec"))
        results_add_rate_and_time(reader, unit, value);
    else
        results_add(reader, (struct metric){NULL, unit, direction_of(tool)}, value);
}

static void read_entry(struct reader *reader, const char *suite, const cJSON *entry) {
    const cJSON *commit = json_get(entry, "commit");
    results_select_run(reader, NULL, json_require_text(reader, commit, "id"));
    struct run *run = results_run(reader);
    const char *message = json_get_text(commit, "message");
    if (message)
        run->commit.subject = reader_format(reader, "%.*s", (int)strcspn(message, "\r\n"), message);
    run->commit.date = timestamp_parse(json_get_text(commit, "timestamp"));
    double milliseconds = json_value(json_get(entry, "date"));
    if (milliseconds > 0 && milliseconds < 1e15)
        run->measured_at = (int64_t)(milliseconds / 1000);

    const char *tool = json_get_text(entry, "tool");
    const cJSON *benches = json_get(entry, "benches");
    for (const cJSON *bench = benches ? benches->child : NULL; bench && reader->ok;
         bench = bench->next)
        read_bench(reader, suite, tool, bench);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *suites = json_get(document, "entries");
    const cJSON *suite;
    cJSON_ArrayForEach (suite, suites) {
        const cJSON *entry;
        cJSON_ArrayForEach (entry, suite)
            read_entry(reader, suite->string, entry);
    }
}

static bool recognises_json(const cJSON *document) {
    const cJSON *suites = json_get(document, "entries");
    return cJSON_IsObject(suites) &&
           (json_get(document, "lastUpdate") || json_entries_have(suites->child, "benches"));
}

const struct importer action_history_importer = {
    .name = "github-action-benchmark-history",
    .stands_alone = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
