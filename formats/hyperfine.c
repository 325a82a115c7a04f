/* hyperfine's --export-json or --export-csv. Times are always in seconds. */
#include "formats/common/importer.h"
#include "formats/common/tool_table.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A shell gives these for a command that it cannot run, or that a signal ends. */
enum { FIRST_SHELL_STATUS = 126 };

static bool is_in_word(char character) {
    return isalnum((unsigned char)character);
}

/* As a word of its own, or after a flag as in "-j4". The 1 of "sha1" is none. */
static bool stands_apart(const char *command, const char *start, const char *end) {
    bool follows_flag = start - command >= 3 && text_starts_with(start - 3, " -") &&
                        isalpha((unsigned char)start[-1]);
    return (start == command || !is_in_word(start[-1]) || follows_flag) && !is_in_word(*end);
}

static bool holds_value(const char *command, const char *value) {
    for (const char *at = command; *value && (at = strstr(at, value)); at++)
        if (stands_apart(command, at, at + strlen(value)))
            return true;
    return !*value;
}

/* Parameters are usually written into the command, but one may appear only in --prepare. */
static void select_command(struct reader *reader, const char *command, const cJSON *parameters) {
    struct benchmark_name name = {.name = command, .former = command};
    const cJSON *parameter;
    cJSON_ArrayForEach (parameter, parameters) {
        const char *key = parameter->string, *value = cJSON_GetStringValue(parameter);
        if (!key || !value || strlen(name.name) > IMPORT_NAME_LIMIT)
            continue;
        if (!holds_value(command, value))
            name.name = reader_format(reader, "%s (%s = %s)", name.name, key, value);
        if (!strstr(name.former, value))
            name.former = reader_format(reader, "%s (%s = %s)", name.former, key, value);
    }
    results_select_new(reader, name);
}

/* Only --ignore-failure lets a status through. One that every run has may be the command's answer,
 * as grep's 1 is, and whether it is new shows against the base. A suite has no use for it. */
static void check_exit_codes(struct reader *reader, const cJSON *codes) {
    double usual = json_value(cJSON_GetArrayItem(codes, 0)), bad = 0;
    bool is_steady = !reader->options->reads_suite;
    const cJSON *code;
    cJSON_ArrayForEach (code, codes) {
        is_steady &= json_value(code) == usual;
        bad = bad == 0 ? json_value(code) : bad;
    }
    if (bad == 0)
        return;
    const char *outcome =
        isnan(bad) ? "ended by a signal" : reader_format(reader, INPUT_EXITED "%g", bad);
    struct samples *time = results_metric(reader, (struct metric){.unit = "s"});
    if (!is_steady || bad < 0 || bad >= FIRST_SHELL_STATUS) {
        results_fail(reader, outcome);
    } else if (time) {
        time->measurement.input = outcome;
        reader_warn(reader,
                    "every run of a command %s: its time is kept, and counts as failed "
                    "against a base that did not",
                    outcome);
    }
}

/* hyperfine reports the most that any command has taken so far, which is this one's only if it is
 * not an earlier one's. */
static void read_memory(struct reader *reader, const cJSON *sizes, double *most) {
    double earlier = *most;
    const cJSON *size;
    cJSON_ArrayForEach (size, sizes) {
        if (json_value(size) != earlier)
            results_add(reader, (struct metric){METRIC_PEAK_RSS, UNIT_BYTES, DIRECTION_LOWER},
                        json_value(size));
        *most = fmax(*most, json_value(size));
    }
}

static void add_cpu_time(struct reader *reader, double seconds) {
    if (!isnan(seconds))
        results_add(reader, (struct metric){.name = METRIC_CPU_TIME, .unit = "s"}, seconds);
}

static void read_json(struct reader *reader, const cJSON *document) {
    const cJSON *results = json_get(document, "results");
    double most_memory = 0;
    const cJSON *result;
    cJSON_ArrayForEach (result, results) {
        select_command(reader, json_require_text(reader, result, "command"),
                       json_get(result, "parameters"));
        check_exit_codes(reader, json_get(result, "exit_codes"));
        results_add_list(
            reader, (struct metric){.unit = "s"}, json_get(result, "times"),
            json_choose_average(reader, json_get(result, "median"), json_get(result, "mean")));
        add_cpu_time(reader,
                     json_value(json_get(result, "user")) + json_value(json_get(result, "system")));
        read_memory(reader, json_get(result, "memory_usage_byte"), &most_memory);
    }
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

static const struct table_layout layout = {.required = "command|mean|user|system",
                                           .naming = "command",
                                           .numeric = "mean|median|user|system"};

static double number_in(struct tool_table *table, const char *title) {
    return table_number(table, table_text(table, title), NULL);
}

/* A spreadsheet's last row. A command may have such a name, but then not the sum as its time. */
static bool is_total(struct tool_table *table, double sum) {
    const char *command = table_text(table, "command");
    return text_is_among(command, strlen(command), "total|totals|total:|grand total|sum") &&
           fabs(number_in(table, "mean") - sum) < 0.001 * sum;
}

/* A spreadsheet rewrites a number in a cell of its own, and leaves the one in the command. */
static bool is_in_command(struct tool_table *table, const char *value) {
    const char *command = table_text(table, "command"), *rest;
    double number;
    if (holds_value(command, value))
        return true;
    if (!local_number_parse(value, table->decimal_mark == ',' ? ',' : '.', &number, &rest) || *rest)
        return false;
    char *end;
    for (const char *at = command; (at = strpbrk(at, DIGITS)); at = end)
        if (strtod(at, &end) == fabs(number) && stands_apart(command, at, end))
            return true;
    return false;
}

static void read_row(struct tool_table *table) {
    struct reader *reader = table->reader;
    cJSON *parameters = table_parameters(table, "parameter_", is_in_command);
    select_command(reader, table_text(table, "command"), parameters);
    cJSON_Delete(parameters);
    bool by_median = *table_text(table, "median") && !reader->options->reads_suite;
    results_add(reader, (struct metric){.unit = "s"},
                number_in(table, by_median ? "median" : "mean"));
    add_cpu_time(reader, number_in(table, "user") + number_in(table, "system"));
}

static void read_text(struct reader *reader) {
    struct tool_table table;
    table_open(reader, &layout, &table);
    for (double sum = 0; table_next(&table, &layout);) {
        if (is_total(&table, sum)) {
            reader_warn(reader, "skipped a row that is the total of those above");
            continue;
        }
        sum += number_in(&table, "mean");
        read_row(&table);
    }
    table_close(&table);
}

static bool recognises_line(char *line) {
    return table_is_header(line, &layout);
}

const struct importer hyperfine_csv_importer = {
    .name = "hyperfine",
    .stands_alone = true,
    .line_limit = CSV_TITLE_LINE_LIMIT,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
