/* JMH's `-rf json`, where each measured iteration of each fork is a sample, or `-rf csv`. */
#include "formats/common/importer.h"
#include "formats/common/tool_table.h"

#include <math.h>
#include <string.h>

static struct benchmark_name name_of(struct reader *reader, const char *method, const char *mode,
                                     const cJSON *parameters, double threads) {
    const char *name =
        json_add_parameters(reader, reader_format(reader, "%s/%s", method, mode), parameters);
    if (threads > 1)
        name = reader_format(reader, "%s/threads:%g", name, threads);
    return (struct benchmark_name){.name = name, .selector = method};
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

static struct metric secondary_metric(struct reader *reader, const char *label, const char *unit) {
    /* Before JMH 1.37, a profiler's metrics start with a middle dot. */
    const char *name = text_after(label, "\u00B7");
    struct metric metric = {.name = name ? name : label, .unit = unit};
    if (text_starts_with(metric.name, "gc."))
        metric.better = DIRECTION_LOWER;
    if (text_equal(metric.name, "gc.alloc.rate.norm"))
        metric.name = METRIC_ALLOCATED_BYTES;
    else if (text_is_among(metric.name, strlen(metric.name), METRIC_TIME "|" METRIC_THROUGHPUT))
        metric.name = reader_format(reader, "secondary_%s", metric.name);
    return metric;
}

/* A profiler that only prints, such as `stack`, has "NaN" for a score. */
static void read_secondary(struct reader *reader, const cJSON *json) {
    const char *unit = json_get_text(json, "scoreUnit");
    if (json->string && unit && *unit && !isnan(json_value(json_get(json, "score"))))
        read_metric(reader, json, secondary_metric(reader, json->string, unit));
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *entry;
    cJSON_ArrayForEach (entry, document) {
        const char *method = json_require_text(reader, entry, "benchmark");
        results_select_new(reader, name_of(reader, method, json_require_text(reader, entry, "mode"),
                                           json_get(entry, "params"),
                                           json_value(json_get(entry, "threads"))));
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

static const struct table_layout layout = {.required = "Benchmark|Mode|Threads|Score|Unit",
                                           .naming = "Benchmark|Mode",
                                           .numeric = "Score|Score Error (99.9%)"};

/* In JMH's letter case. */
static const char *mode_of(const char *text) {
    static const char *const modes[] = {"thrpt", "avgt", "sample", "ss"};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (strcasecmp(text, modes[i]) == 0)
            return modes[i];
    return text;
}

/* A secondary metric has a row of its own, as "METHOD:LABEL". */
static void read_row(struct tool_table *table) {
    struct reader *reader = table->reader;
    const char *title = table_text(table, "Benchmark"), *label = strchrnul(title, ':');
    const char *mode = mode_of(table_text(table, "Mode")), *unit = table_text(table, "Unit");
    double score = table_number(table, table_text(table, "Score"), NULL);
    const char *decimals = strpbrk(table_text(table, "Score"), ".,");
    table->keeps_numbers = decimals && strspn(decimals + 1, DIGITS) == 6 &&
                           text_consists_of(table_text(table, "Threads"), DIGITS);
    cJSON *parameters = table_parameters(table, "Param: ", NULL);
    struct benchmark_name name =
        name_of(reader, reader_format(reader, "%.*s", (int)(label - title), title), mode,
                parameters, table_number(table, table_text(table, "Threads"), NULL));
    cJSON_Delete(parameters);
    name.former = name.selector;
    results_select(reader, name);
    if (!*label)
        add_value(reader,
                  (struct metric){NULL, unit, text_equal(mode, "thrpt") ? DIRECTION_HIGHER : 0},
                  score);
    else if (*unit && !isnan(score))
        add_value(reader, secondary_metric(reader, label + 1, unit), score);
}

static void read_text(struct reader *reader) {
    table_read(reader, &layout, read_row);
}

static bool recognises_line(char *line) {
    return table_is_header(line, &layout);
}

const struct importer jmh_csv_importer = {
    .name = "jmh",
    .stands_alone = true,
    .line_limit = CSV_TITLE_LINE_LIMIT,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
