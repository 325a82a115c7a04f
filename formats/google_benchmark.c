/* Google Benchmark's JSON or CSV. Each repetition is a sample. Aggregates are used only where the
 * file has no repetitions, and then only the median, or failing that the mean; for a suite, the
 * mean first. */
#include "formats/google_benchmark.h"

#include "core/model/clocks.h"
#include "formats/common/importer.h"
#include "formats/common/tool_table.h"

#include <math.h>
#include <stdlib.h>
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
    {"items_per_second", {METRIC_ITEMS_PER_SECOND, "items/s", DIRECTION_HIGHER}},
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
        bool is_number = !isnan(json_value(field)) || cJSON_IsNull(field) ||
                         text_equal(cJSON_GetStringValue(field), NOT_FINITE_TEXT);
        if (!key || !is_number || text_is_among(key, strlen(key), BOOKKEEPING))
            continue;
        if (text_is_among(key, strlen(key), METRIC_TIME "|" METRIC_THROUGHPUT))
            key = reader_format(reader, "counter_%s", key);
        results_add(reader, counter_metric(key), json_value(field));
    }
    /* Rates are over the CPU time unless the name says otherwise. With threads, it depends on the
     * library's version. */
    const char *name = json_get_text(row, "name");
    if (!name || (strstr(name, "/threads:") && !text_ends_with(name, "/threads:1")))
        return;
    bool is_real = strstr(name, "/real_time") || strstr(name, "/manual_time");
    results_derive_work(reader, METRIC_THROUGHPUT, is_real ? METRIC_TIME : METRIC_CPU_TIME);
    results_derive_work(reader, METRIC_ITEMS_PER_SECOND, is_real ? METRIC_TIME : METRIC_CPU_TIME);
}

const char *google_benchmark_aggregate(const char *name) {
    const char *end = strrchr(name, '_');
    return end && text_is_among(end, strlen(end), "_mean|_median|_stddev|_cv|_BigO|_RMS") ? end
                                                                                          : NULL;
}

size_t google_benchmark_stem_length(const char *name) {
    const char *aggregate = google_benchmark_aggregate(name);
    return aggregate ? (size_t)(aggregate - name) : strlen(name);
}

bool google_benchmark_share_stem(const char *name, const char *other) {
    size_t length = google_benchmark_stem_length(name);
    return length == google_benchmark_stem_length(other) && strncmp(name, other, length) == 0;
}

/* The aggregate's name, such as "mean"; NULL for a repetition. Fills the benchmark's name. */
static const char *identify(struct reader *reader, const cJSON *row, const char **name) {
    const char *printed = json_require_text(reader, row, "name");
    const char *run_name = json_get_text(row, "run_name");
    const char *run_type = json_get_text(row, "run_type");
    const char *underscore = strrchr(printed, '_');
    const char *suffix = underscore ? underscore + 1 : "";
    /* In CSV, and before version 1.5, only the end of its name marks an aggregate. */
    bool is_aggregate =
        run_type ? text_equal(run_type, "aggregate") : google_benchmark_aggregate(printed) != NULL;
    *name = run_name ? run_name : printed;
    if (!is_aggregate)
        return NULL;
    if (!run_name && underscore)
        *name = reader_format(reader, "%.*s", (int)(underscore - printed), printed);
    const char *aggregate = json_get_text(row, "aggregate_name");
    return aggregate ? aggregate : suffix;
}

/* A row, and which of the program's benchmarks it is from: two may have one name. */
struct listed {
    const cJSON *row;
    double family;
    double member;
    size_t place;
};

static int by_benchmark(const void *left, const void *right) {
    const struct listed *one = left, *other = right;
    if (one->family != other->family)
        return one->family < other->family ? -1 : 1;
    if (one->member != other->member)
        return one->member < other->member ? -1 : 1;
    return (one->place > other->place) - (one->place < other->place);
}

static void read_row(struct reader *reader, const cJSON *row, struct benchmark_name name) {
    if (json_get_bool(row, "skipped") && !reader->options->keeps_skipped) {
        reader_warn(reader, "'%s' was skipped, and is left out", name.name);
        return;
    }
    results_select_new(reader, name);
    if (json_get_bool(row, "skipped"))
        results_skip(reader, json_get_text(row, "skip_message"));
    else if (json_get_bool(row, "error_occurred"))
        results_fail(reader, json_get_text(row, "error_message"));
    else
        read_values(reader, row);
}

/* The rows are of one benchmark, or of all where the file does not number them. */
static void read_instance(struct reader *reader, const struct listed *first,
                          const struct listed *end, struct benchmark_name name) {
    const char *const kinds[] = {NULL, reader->options->reads_suite ? "mean" : "median", "median",
                                 "mean"};
    struct name_index taken = {0}; /* by name, to the kind of row that speaks for it */
    for (size_t kind = 0; kind < COUNT_OF(kinds); kind++) {
        for (const struct listed *listed = first; listed < end && reader->ok; listed++) {
            if (!text_equal(identify(reader, listed->row, &name.name), kinds[kind]))
                continue;
            void **slot = reader_allocated(
                reader, name_index_slot(&taken, (struct index_key){.name = name.name}));
            if (slot && !*slot)
                *slot = (void *)&kinds[kind];
            if (slot && *slot == &kinds[kind])
                read_row(reader, listed->row, name);
        }
    }
    name_index_release(&taken);
}

/* In the program's order, since repetitions may be interleaved at random. */
static void read_rows(struct reader *reader, const cJSON *rows, const char *program) {
    size_t count = 0;
    struct listed *all =
        arena_alloc(reader->arena, (size_t)cJSON_GetArraySize(rows) + 1, sizeof *all);
    if (!reader_allocated(reader, all))
        return;
    for (const cJSON *row = rows->child; row; row = row->next, count++)
        all[count] = (struct listed){row, json_get_number(row, "family_index", 0),
                                     json_get_number(row, "per_family_instance_index", 0), count};
    qsort(all, count, sizeof *all, by_benchmark);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && all[end].family == all[first].family &&
               all[end].member == all[first].member)
            end++;
        read_instance(reader, all + first, all + end,
                      (struct benchmark_name){.path = program, .instance = end});
    }
}

/* The file does not name the CPU, so its clock and its caches stand for it. A clock that is scaled
 * says nothing. Host names differ on every runner. */
static void start_cpu(struct buffer *cpu, double megahertz, bool is_scaled) {
    if (megahertz >= 100 && megahertz < MOST_MEGAHERTZ && !is_scaled)
        buffer_format(cpu, "%.0f" CLOCK_UNIT, megahertz);
}

static void add_cache(struct buffer *cpu, double level, double kibibytes) {
    if (level >= 2)
        buffer_format(cpu, "%sL%g %g KiB", cpu->size ? ", " : "", level, kibibytes);
}

static void set_machine(struct reader *reader, struct buffer *cpu, double cores) {
    if (cpu->failed)
        reader_allocated(reader, NULL);
    results_set_machine(reader, cpu->size ? buffer_text(cpu) : NULL, cores);
    buffer_release(cpu);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *context = json_get(document, "context");
    const cJSON *caches = json_get(context, "caches"), *cache;
    struct buffer cpu = {0};
    start_cpu(&cpu, json_get_number(context, "mhz_per_cpu", 0),
              json_get_bool(context, "cpu_scaling_enabled"));
    cJSON_ArrayForEach (cache, caches)
        add_cache(&cpu, json_get_number(cache, "level", 0),
                  json_get_number(cache, "size", 0) / 1024);
    set_machine(reader, &cpu, json_value(json_get(context, "num_cpus")));
    results_run(reader)->measured_at = timestamp_parse(json_get_text(context, "date"));
    read_rows(reader, json_get(document, "benchmarks"), json_get_text(context, "executable"));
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

/* The CSV has the JSON's fields. In a file, the console's banner precedes it:
 *
 *     Running ./bench
 *     Run on (2 X 2000 MHz CPU s)
 *       L2 Unified 2048 KiB (x2) */

static const struct table_layout layout = {
    .required = "name|iterations|real_time|cpu_time",
    .numeric = "real_time|cpu_time|bytes_per_second|items_per_second",
    .naming = "name",
    .last_of_short_row = "error_message",
};

/* Returns the program, or NULL. */
static const char *read_banner(struct reader *reader) {
    const char *text = reader->cursor, *program = NULL;
    unsigned first_line = reader->line;
    double cores = 0;
    struct buffer cpu = {0};
    bool is_scaled = strstr(text, "CPU scaling is enabled");
    for (char *line; (line = reader_next_line(reader)) && !table_is_header(line, &layout);) {
        line += *line == '"'; /* a spreadsheet makes a cell of each line */
        line[strcspn(line, "\"" CSV_SEPARATORS)] = '\0';
        line = text_trim(line);
        char *rest, *run_on = text_after(line, "Run on ("), *cache = text_after(line, "L");
        if (text_starts_with(line, "Running ")) {
            program = reader_copy(reader, line + strlen("Running "));
        } else if (run_on) {
            cores = strtod(run_on, &rest);
            start_cpu(&cpu, strtod(rest + strspn(rest, " X"), NULL), is_scaled);
        } else if (cache) {
            double level = strtod(cache, &rest);
            add_cache(&cpu, level, strtod(rest + strcspn(rest, DIGITS), NULL));
        }
    }
    set_machine(reader, &cpu, cores);
    reader_start(reader, text);
    reader->line = first_line;
    return program;
}

static void add_cell(struct tool_table *table, cJSON *row, const char *title, const char *text) {
    size_t length = strlen(title);
    const cJSON *added;
    if (text_is_among(title, length, "name|time_unit|label|error_message"))
        added = cJSON_AddStringToObject(row, title, text);
    else if (text_is_among(title, length, "error_occurred"))
        added = cJSON_AddBoolToObject(row, title, text_is_among(text, strlen(text), "true"));
    else
        added = cJSON_AddNumberToObject(row, title, table_number(table, text, NULL));
    reader_allocated(table->reader, (void *)added);
}

static const char *name_in(const cJSON *row) {
    const char *name = json_get_text(row, "name");
    return name ? name : "";
}

/* The count that the library chose, which a benchmark's repetitions share. 0 where it is one that
 * any two benchmarks may have, or an aggregate's number of repetitions. */
static double own_iterations(const cJSON *row) {
    double count = json_get_number(row, "iterations", 0);
    return count > 1000 && count < 1e9 && !strstr(name_in(row), "/iterations:") ? count : 0;
}

/* A benchmark's rows are together: its repetitions, and if it has several, their aggregates. */
static bool is_continued(const cJSON *row, bool aggregates_follow) {
    const char *name = name_in(row), *next = name_in(row->next);
    if (!google_benchmark_share_stem(name, next))
        return false;
    if (google_benchmark_aggregate(name) && !text_equal(name, next))
        return google_benchmark_aggregate(next) && !text_ends_with(next, "_mean");
    return aggregates_follow || json_get_bool(row, "error_occurred") ||
           json_get_bool(row->next, "error_occurred") ||
           (own_iterations(row) > 0 && own_iterations(row) == own_iterations(row->next));
}

/* Gives the rows what the JSON has and the CSV lacks: their benchmark's number, and for one that is
 * merely called like an aggregate, its type. */
static void describe_rows(struct reader *reader, cJSON *rows) {
    int family = cJSON_GetArraySize(rows);
    bool aggregates_follow = false;
    for (cJSON *row = rows->child ? rows->child->prev : NULL; row;
         row = row == rows->child ? NULL : row->prev) {
        bool continues = is_continued(row, aggregates_follow);
        family -= !continues;
        aggregates_follow =
            google_benchmark_aggregate(name_in(row)) || (continues && aggregates_follow);
        reader_allocated(reader, cJSON_AddNumberToObject(row, "family_index", family));
        if (!continues && own_iterations(row) > 0 &&
            (row == rows->child || !google_benchmark_share_stem(name_in(row->prev), name_in(row))))
            reader_allocated(reader, cJSON_AddStringToObject(row, "run_type", "iteration"));
    }
}

/* The rows up to the next header. Returns whether one follows, and the table is then at its first
 * row. */
static bool read_listing(struct tool_table *table, const char *program) {
    struct reader *reader = table->reader;
    cJSON *rows = reader_allocated(reader, cJSON_CreateArray());
    const char *header = table->header.cursor;
    bool has_row;
    do {
        cJSON *row = reader_allocated(reader, cJSON_CreateObject());
        cJSON_AddItemToArray(rows, row);
        for (size_t place = 0; row && place < table->row.count; place++)
            if (*csv_cell_at(&table->row, place))
                add_cell(table, row, csv_cell_at(&table->header, place),
                         csv_cell_at(&table->row, place));
        has_row = table_next(table, &layout);
    } while (has_row && table->header.cursor == header);
    unsigned line = reader->line;
    reader->line = 0;
    results_start_listing(reader);
    if (reader->ok) {
        describe_rows(reader, rows);
        read_rows(reader, rows, program);
    }
    reader->line = line;
    cJSON_Delete(rows);
    return has_row && reader->ok;
}

static void read_table(struct reader *reader) {
    const char *program = read_banner(reader);
    struct tool_table table;
    table_open(reader, &layout, &table);
    for (bool has_row = table_next(&table, &layout); has_row;)
        has_row = read_listing(&table, program);
    table_close(&table);
}

/* In files that were joined, each program's table has its own banner. */
static void read_text(struct reader *reader) {
    struct buffer part = {0};
    unsigned lines = 0;
    for (const char *text = reader->cursor, *end; reader->ok && *text; text = end) {
        end = strstr(text, "\nRunning ");
        end = end ? end + 1 : text + strlen(text);
        buffer_truncate(&part, 0);
        buffer_add(&part, text, (size_t)(end - text));
        if (part.failed)
            reader_allocated(reader, NULL);
        reader_start(reader, buffer_text(&part));
        reader->line = lines;
        read_table(reader);
        for (; text < end; text++)
            lines += *text == '\n';
    }
    reader_start(reader, "");
    buffer_release(&part);
}

static bool recognises_line(char *line) {
    return table_is_header(line, &layout);
}

const struct importer google_benchmark_csv_importer = {
    .name = IMPORT_GOOGLE_BENCHMARK,
    .stands_alone = true,
    .line_limit = CSV_TITLE_LINE_LIMIT,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
