/* JMH's `-rf json`. Each measured iteration of each fork is a sample. */
#include "formats/common/importer.h"

#include <math.h>
#include <string.h>

static void select_benchmark(struct reader *reader, const cJSON *entry) {
    const char *method = json_require_text(reader, entry, "benchmark");
    const char *name =
        reader_format(reader, "%s/%s", method, json_require_text(reader, entry, "mode"));
    name = json_add_parameters(reader, name, json_get(entry, "params"));
    double threads = json_value(json_get(entry, "threads"));
    if (threads > 1)
        name = reader_format(reader, "%s/threads:%g", name, threads);
    results_select_new(reader, (struct benchmark_name){.name = name, .selector = method});
}

static void add_value(struct reader *reader, struct metric metric, double value) {
    if (!metric.name && metric.better == DIRECTION_HIGHER)
        results_add_rate_and_time(reader, metric.unit, value);
    else
        results_add(reader, metric, value);
}

/* An iteration in `sample` mode is a list of [time, count]; its sample is their mean. */
static double histogram_mean(const cJSON *histogram) {
    double total = 0;
    double count = 0;
    const cJSON *bin;
    cJSON_ArrayForEach (bin, histogram) {
        double calls = json_value(cJSON_GetArrayItem(bin, 1));
        total += json_value(cJSON_GetArrayItem(bin, 0)) * calls;
        count += calls;
    }
    return total / count;
}

static void read_metric(struct reader *reader, const cJSON *json, struct metric metric) {
    const cJSON *histograms = json_get(json, "rawDataHistogram");
    const cJSON *forks = histograms ? histograms : json_get(json, "rawData");
    size_t count = 0;
    const cJSON *fork;
    cJSON_ArrayForEach (fork, forks) {
        const cJSON *iteration;
        cJSON_ArrayForEach (iteration, fork) {
            add_value(reader, metric,
                      histograms ? histogram_mean(iteration) : json_value(iteration));
            count++;
        }
    }
    if (count == 0)
        add_value(reader, metric, json_value(json_get(json, "score")));
}

static void read_secondary(struct reader *reader, const cJSON *json) {
    const char *unit = json_get_text(json, "scoreUnit");
    if (!json->string || !unit || !*unit)
        return;
    /* Before JMH 1.37, a profiler's metrics start with a middle dot. */
    const char *name = text_after(json->string, "\u00B7");
    struct metric metric = {.name = name ? name : json->string, .unit = unit};
    if (text_starts_with(metric.name, "gc."))
        metric.better = DIRECTION_LOWER;
    if (text_equal(metric.name, "gc.alloc.rate.norm"))
        metric.name = METRIC_ALLOCATED_BYTES;
    else if (text_is_among(metric.name, strlen(metric.name), METRIC_TIME "|" METRIC_THROUGHPUT))
        metric.name = reader_format(reader, "secondary_%s", metric.name);
    /* A profiler that only prints, such as `stack`, has "NaN" for a score. */
    if (!isnan(json_value(json_get(json, "score"))))
        read_metric(reader, json, metric);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *entry;
    cJSON_ArrayForEach (entry, document) {
        select_benchmark(reader, entry);
        const cJSON *primary = json_get(entry, "primaryMetric");
        struct metric metric = {.unit = json_require_text(reader, primary, "scoreUnit")};
        if (text_equal(json_get_text(entry, "mode"), "thrpt"))
            metric.better = DIRECTION_HIGHER;
        read_metric(reader, primary, metric);
        const cJSON *secondaries = json_get(entry, "secondaryMetrics");
        const cJSON *secondary;
        cJSON_ArrayForEach (secondary, secondaries)
            read_secondary(reader, secondary);
    }
}

static bool recognises_json(const cJSON *document) {
    return json_entries_have(document, "primaryMetric");
}

const struct importer jmh_importer = {
    .name = "jmh",
    .recognises_json = recognises_json,
    .read_json = read_json,
};
