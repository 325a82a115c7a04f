/* wick's own JSON export, or one run of it alone. */
#include "core/model/json.h"
#include "formats/common/import.h"
#include "formats/common/importer.h"

static void read_run(struct reader *reader, const cJSON *json) {
    struct import *import = reader->import;
    struct error problem;
    struct run run;
    if (!run_read_json(reader->arena, json, &run, &problem)) {
        reader_refuse(reader, "run %zu: %s", import->run_count + 1, problem.message);
        return;
    }
    results_select_run(reader, NULL, run.commit.sha);
    *results_run(reader) = run;
    for (size_t i = 0; reader->ok && i < run.measurements.count; i++)
        reader->ok = strings_add(reader->arena, &import->runs[import->run_count - 1].selectors,
                                 run.measurements.items[i].name, reader->err);
}

static void read_comparison(struct reader *reader, const cJSON *json) {
    struct import *import = reader->import;
    struct error problem;
    struct comparison *comparison =
        ARENA_APPEND(reader->arena, import->comparisons, import->comparison_count);
    if (reader_allocated(reader, comparison) &&
        !comparison_read_json(reader->arena, json, comparison, &problem))
        reader_refuse(reader, "comparison %zu: %s", import->comparison_count, problem.message);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *runs = json_get(document, "runs");
    const cJSON *comparisons = json_get(document, "comparisons");
    if (json_value(json_get(document, "schema")) > EXPORT_SCHEMA)
        reader_refuse(reader, "the export is from a newer wick: upgrade to read it");
    if (!runs)
        read_run(reader, document);
    const cJSON *item;
    cJSON_ArrayForEach (item, runs)
        read_run(reader, item);
    cJSON_ArrayForEach (item, comparisons)
        read_comparison(reader, item);
}

static bool recognises_json(const cJSON *document) {
    return json_get(document, "schema") &&
           (cJSON_IsArray(json_get(document, "runs")) || json_get(document, "measurements"));
}

const struct importer wick_importer = {
    .name = "wick",
    .stands_alone = true,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
