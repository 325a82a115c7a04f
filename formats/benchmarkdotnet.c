/* BenchmarkDotNet's JSON exporters, brief or full. Times are always in ns. */
#include "formats/common/importer.h"

#include "core/stats/summary.h"

#include <math.h>
#include <string.h>

static const char *full_name(struct reader *reader, const cJSON *benchmark) {
    const char *name = json_get_text(benchmark, "FullName");
    if (name)
        return name;
    const char *space = json_get_text(benchmark, "Namespace");
    const char *parameters = json_get_text(benchmark, "Parameters");
    name = reader_format(reader, "%s%s%s.%s", space ? space : "", space ? "." : "",
                         json_require_text(reader, benchmark, "Type"),
                         json_require_text(reader, benchmark, "Method"));
    return parameters && *parameters ? reader_format(reader, "%s(%s)", name, parameters) : name;
}

/* DisplayInfo is "Type.Title: JOB [parameters]", and nothing else names the job. Adds it, unless
 * it is the default. */
static const char *add_job(struct reader *reader, const char *name, const cJSON *benchmark) {
    const char *display = json_get_text(benchmark, "DisplayInfo");
    const char *title = json_get_text(benchmark, "MethodTitle");
    const char *job = display && title ? strstr(display, title) : NULL;
    job = display ? strstr(job ? job + strlen(title) : display, ": ") : NULL;
    if (!job || text_starts_with(job + 2, "DefaultJob"))
        return name;
    job += 2;
    const char *end = strstr(job, " [");
    if (!end)
        end = job + strlen(job);
    /* An id such as "Job-QWERTY" is generated, and may differ between runs. Its settings stay. */
    if (text_starts_with(job, "Job-") && end - job > 10 && job[10] == '(')
        job += 10;
    return reader_format(reader, "%s/%.*s", name, (int)(end - job), job);
}

struct iterations {
    double *times; /* of one operation */
    size_t count;
};

static struct iterations list_iterations(struct reader *reader, const cJSON *benchmark,
                                         const char *mode) {
    const cJSON *all = json_get(benchmark, "Measurements"), *one;
    size_t room = (size_t)cJSON_GetArraySize(all) + 1;
    struct iterations found = {
        .times = reader_allocated(reader, arena_alloc(reader->arena, room, sizeof *found.times))};
    cJSON_ArrayForEach (one, all)
        if (found.times && text_equal(json_get_text(one, "IterationMode"), mode) &&
            text_equal(json_get_text(one, "IterationStage"), "Actual"))
            found.times[found.count++] =
                json_value(json_get(one, "Nanoseconds")) / json_value(json_get(one, "Operations"));
    return found;
}

/* The statistics leave out the slow outliers, and with them a rare slow call. */
static bool add_all_iterations(struct reader *reader, const cJSON *benchmark) {
    struct iterations work = list_iterations(reader, benchmark, "Workload");
    struct iterations idle = list_iterations(reader, benchmark, "Overhead");
    double overhead = stats_median(idle.times, idle.count);
    for (size_t i = 0; i < work.count; i++)
        results_add(reader, (struct metric){.unit = UNIT_NS}, fmax(work.times[i] - overhead, 0));
    return work.count;
}

static void read_benchmark(struct reader *reader, const cJSON *benchmark) {
    const char *name = full_name(reader, benchmark);
    results_select_new(reader, (struct benchmark_name){.name = add_job(reader, name, benchmark),
                                                       .selector = name});
    const cJSON *statistics = json_get(benchmark, "Statistics");
    if (!cJSON_IsObject(statistics)) {
        results_fail(reader, "BenchmarkDotNet has no statistics for it");
        return;
    }
    if (!reader->options->reads_suite || !add_all_iterations(reader, benchmark))
        results_add_list(reader, (struct metric){.unit = UNIT_NS},
                         json_get(statistics, "OriginalValues"),
                         json_choose_average(reader, json_get(statistics, "Median"),
                                             json_get(statistics, "Mean")));
    const cJSON *allocated = json_get(json_get(benchmark, "Memory"), "BytesAllocatedPerOperation");
    if (!isnan(json_value(allocated)))
        results_add(reader, (struct metric){METRIC_ALLOCATED_BYTES, UNIT_BYTES, DIRECTION_LOWER},
                    json_value(allocated));
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *host = json_get(document, "HostEnvironmentInfo");
    results_set_machine(reader, json_get_text(host, "ProcessorName"),
                        json_value(json_get(host, "LogicalCoreCount")));
    const cJSON *benchmarks = json_get(document, "Benchmarks");
    const cJSON *benchmark;
    cJSON_ArrayForEach (benchmark, benchmarks)
        read_benchmark(reader, benchmark);
}

static bool recognises_json(const cJSON *document) {
    return cJSON_IsArray(json_get(document, "Benchmarks"));
}

const struct importer benchmarkdotnet_importer = {
    .name = "benchmarkdotnet",
    .recognises_json = recognises_json,
    .read_json = read_json,
};
