/* BenchmarkDotNet's NAMESPACE.TYPE-report.csv. Its columns are the method, the job and its
 * settings, the parameters, and from "Mean" on the statistics. Each value has its unit: "1,753.9
 * μs". */
#include "formats/common/importer.h"
#include "formats/common/tool_table.h"

#include <math.h>
#include <string.h>

#define SETTINGS                                                                                 \
    "Namespace|Type|Method|Job|Categories|AnalyzeLaunchVariance|EvaluateOverhead|"               \
    "MaxAbsoluteError|MaxRelativeError|MinInvokeCount|MinIterationTime|OutlierMode|"             \
    "RemoveOutliers|Affinity|EnvironmentVariables|Jit|LargeAddressAware|Platform|PowerPlanMode|" \
    "Runtime|AllowVeryLargeObjects|Concurrent|CpuGroups|Force|HeapAffinitizeMask|HeapCount|"     \
    "NoAffinitize|RetainVm|Server|Arguments|BuildConfiguration|Clock|EngineFactory|"             \
    "NuGetReferences|Toolchain|IsMutator|InvocationCount|IterationCount|IterationTime|"          \
    "LaunchCount|MaxIterationCount|MaxWarmupIterationCount|MemoryRandomization|"                 \
    "MinIterationCount|MinWarmupIterationCount|RunStrategy|UnrollFactor|WarmupCount"

/* No parameter is likely to have one of these names. */
#define SPREADS "Error|StdDev|StdErr|RatioSD|Gen0|Gen1|Gen2|Gen 0|Gen 1|Gen 2|Allocated|Alloc Ratio"
#define STATISTICS                                                                              \
    SPREADS "|Mean|Median|Min|Max|Q1|Q3|Op/s|Ratio|Rank|Baseline|Iterations|Kurtosis|Skewness|" \
            "MValue|P0|P25|P50|P67|P80|P85|P90|P95|P100|Code Size|Completed Work Items|"        \
            "Lock Contentions|Exceptions"

static const struct table_layout layout = {.required = "Method|Mean|Error",
                                           .spelled = "UnrollFactor|WarmupCount|StdDev",
                                           .naming = "Method|Job",
                                           .numeric = "Mean|Error|StdDev|Median|Ratio"};

/* The report of one class names it only in the file's name. NULL if the file has been renamed. */
static const char *class_of(struct tool_table *table) {
    struct reader *reader = table->reader;
    const char *space = table_text(table, "Namespace"), *type = table_text(table, "Type");
    if (*type)
        return reader_format(reader, "%s%s%s", space, *space ? "." : "", type);
    const char *path = reader->options->source, *slash = strrchr(path, '/');
    const char *file = slash ? slash + 1 : path, *end = strstr(file, "-report.csv");
    if (!end || text_starts_with(file, "BenchmarkRun-joined"))
        return NULL;
    return reader_format(reader, "%.*s", (int)(end - file), file);
}

/* Whether the columns are not in the tool's order, so that a place says nothing. */
static bool is_rearranged(const struct tool_table *table) {
    size_t mean = table_place(table, "Mean"), last_setting = table_place(table, "WarmupCount");
    size_t method = table_place(table, "Method"), job = table_place(table, "Job");
    return table_place(table, SPREADS) < mean || method > mean || method > last_setting ||
           (job != COLUMN_ABSENT && (job > mean || job > last_setting)) ||
           (last_setting != COLUMN_ABSENT && last_setting > mean);
}

/* Every setting comes before the parameters, which may have a setting's name. "?" is for one that
 * the method does not have. */
static void add_parameters(struct tool_table *table, struct buffer *name) {
    bool by_title = is_rearranged(table), is_first = true;
    size_t last_setting = by_title ? table->header.count : table_place(table, "WarmupCount");
    size_t end = by_title ? table->header.count : table_place(table, "Mean");
    for (size_t place = 0; place < end && end != COLUMN_ABSENT; place++) {
        const char *title = csv_cell_at(&table->header, place);
        const char *value = csv_cell_at(&table->row, place);
        bool is_setting = (place <= last_setting && table_title_is(title, SETTINGS)) ||
                          text_equal(title, "Categories");
        if (is_setting || !*title || text_equal(value, "?") ||
            (by_title && table_title_is(title, STATISTICS)))
            continue;
        if (by_title && !is_first)
            reader_refuse(table->reader,
                          "the columns have been moved, and the order of parameters such as '%s' "
                          "is part of a name: import the file as BenchmarkDotNet wrote it",
                          title);
        buffer_format(name, "%s%s: %s", is_first ? "(" : ", ", table_naming_title(table, place),
                      table_naming_value(table, place));
        is_first = false;
    }
    buffer_add_text(name, is_first ? "" : ")");
}

/* An id such as "Job-QWERTY" is generated, and may differ between runs. Its runtime stays. */
static void add_job(const struct tool_table *table, struct buffer *name) {
    const char *job = table_text(table, "Job");
    if (text_starts_with(job, "Job-"))
        buffer_format(name, "/(Runtime=%s)", table_text(table, "Runtime"));
    else if (*job && !text_equal(job, "DefaultJob") && !text_equal(job, "Default"))
        buffer_format(name, "/%s", job);
}

/* A value's unit follows it, or its title: "Mean [us]". */
static double read_value(struct tool_table *table, const char *title, const char **unit) {
    double value = table_number(table, table_text(table, title), unit);
    const char *bracket = strchr(csv_cell_at(&table->header, table_place(table, title)), '[');
    if (!**unit && bracket)
        *unit = reader_format(table->reader, "%.*s", (int)strcspn(bracket + 1, "]"), bracket + 1);
    return value;
}

/* Its KB is 1024 bytes, and "-" is none. */
static void read_allocated(struct tool_table *table) {
    const char *text = table_text(table, "Allocated"), *unit = "";
    double size = text_equal(text, "-") ? 0 : read_value(table, "Allocated", &unit);
    if (isnan(size))
        return;
    unit = strlen(unit) == 2 ? reader_format(table->reader, "%ciB", *unit) : UNIT_BYTES;
    results_add(table->reader, (struct metric){METRIC_ALLOCATED_BYTES, unit, DIRECTION_LOWER},
                size);
}

static void read_row(struct tool_table *table) {
    struct reader *reader = table->reader;
    const char *class = class_of(table), *unit;
    struct buffer name = {0};
    buffer_format(&name, "%s%s%s", class ? class : "", class ? "." : "",
                  table_text(table, "Method"));
    add_parameters(table, &name);
    add_job(table, &name);
    results_select_new(
        reader, (struct benchmark_name){
                    .name = reader_text_or_empty(reader, buffer_finish(&name, reader->arena))});
    double mean = read_value(table, "Mean", &unit);
    if (isnan(mean)) {
        results_fail(reader, "BenchmarkDotNet has no statistics for it");
        return;
    }
    results_add(reader, (struct metric){METRIC_TIME, text_equal(unit, "m") ? "min" : unit, 0},
                mean);
    read_allocated(table);
}

static void read_text(struct reader *reader) {
    table_read(reader, &layout, read_row);
}

static bool recognises_line(char *line) {
    return table_is_header(line, &layout);
}

const struct importer benchmarkdotnet_csv_importer = {
    .name = "benchmarkdotnet",
    .stands_alone = true,
    .line_limit = CSV_TITLE_LINE_LIMIT,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
