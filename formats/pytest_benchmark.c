/* pytest-benchmark's JSON, from --benchmark-json or a saved run. Times are always in seconds. */
#include "formats/common/importer.h"
#include "formats/common/reader.h"

static void read_context(struct reader *reader, const cJSON *document) {
    const cJSON *cpu = json_get(json_get(document, "machine_info"), "cpu");
    const char *brand = json_get_text(cpu, "brand_raw");
    results_set_machine(reader, brand ? brand : json_get_text(cpu, "brand"),
                        json_value(json_get(cpu, "count")));

    struct run *run = results_run(reader);
    run->measured_at = timestamp_parse(json_get_text(document, "datetime"));
    const cJSON *commit = json_get(document, "commit_info");
    const char *sha = json_get_text(commit, "id");
    if (reader->ok && sha && sha_is_valid(sha)) {
        results_set_revision(reader, sha);
        run->commit.date = timestamp_parse(json_get_text(commit, "time"));
    }
}

static void read_json(struct reader *reader, const cJSON *document) {
    read_context(reader, document);
    const cJSON *benchmarks = json_get(document, "benchmarks");
    const cJSON *benchmark;
    cJSON_ArrayForEach (benchmark, benchmarks) {
        const char *name = json_get_text(benchmark, "fullname");
        if (!name)
            name = json_require_text(reader, benchmark, "name");
        results_select_new(reader, (struct benchmark_name){.name = name});
        const cJSON *stats = json_get(benchmark, "stats");
        /* People shorten the list of rounds by hand, and then only the statistics are right. */
        const cJSON *data = json_get(stats, "data");
        bool is_abridged = cJSON_GetArraySize(data) < json_value(json_get(stats, "rounds"));
        results_add_list(
            reader, (struct metric){.unit = "s"}, is_abridged ? NULL : data,
            json_choose_average(reader, json_get(stats, "median"), json_get(stats, "mean")));
    }
}

static bool recognises_json(const cJSON *document) {
    const cJSON *benchmarks = json_get(document, "benchmarks");
    return cJSON_IsArray(benchmarks) &&
           (json_get(document, "machine_info") || json_entries_have(benchmarks, "stats"));
}

const struct importer pytest_benchmark_importer = {
    .name = IMPORT_PYTEST_BENCHMARK,
    .recognises_json = recognises_json,
    .read_json = read_json,
};
