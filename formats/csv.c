/* CSV with one sample a row, typed by hand, saved by a spreadsheet, or from `wick export`. */
#include "core/base/csv_cell.h"
#include "core/model/json.h"
#include "formats/common/csv_table.h"
#include "formats/common/importer.h"
#include "formats/common/reader.h"

#include <math.h>
#include <string.h>

struct table {
    struct reader *reader;
    struct csv_header header;
    struct csv_rows titles;
    struct csv_rows rows;
    char decimal_mark; /* 0: no value tells */
    bool warned_of_date;
};

static const char *cell(const struct table *table, enum column column) {
    return csv_unguard(csv_cell_at(&table->rows, table->header.places[column]));
}

static bool has_column(const struct table *table, enum column column) {
    return table->header.places[column] != COLUMN_ABSENT;
}

/* The first value that can be read only one way decides for the whole file. */
static char find_decimal_mark(struct table table) {
    char mark = table.reader->options->decimal_mark;
    table.rows.cells = (struct buffer){0};
    while (!mark && csv_next_row(&table.rows))
        mark = local_number_mark(cell(&table, COLUMN_VALUE));
    buffer_release(&table.rows.cells);
    return mark;
}

/* Where no value tells, as in "1,234", only the mark that goes with the separator is trusted. */
static char mark_for(struct table *table, const char *text) {
    if (table->decimal_mark)
        return table->decimal_mark;
    char usual = table->header.separator == ';' ? ',' : '.';
    double as_usual;
    double otherwise;
    const char *rest;
    if (strchr(text, usual == '.' ? ',' : '.') &&
        local_number_parse(text, usual, &as_usual, &rest) &&
        local_number_parse(text, usual == '.' ? ',' : '.', &otherwise, &rest) &&
        as_usual != otherwise)
        reader_refuse(table->reader, "'%s' may be %.15g or %.15g: %s", text, as_usual, otherwise,
                      table->reader->options->reads_suite
                          ? "write it with more or fewer than three decimals"
                          : "pass --decimal with . or ,");
    return usual;
}

/* `*unit` is one that follows the number in its cell, or "". */
static double read_value(struct table *table, const char **unit) {
    const char *text = cell(table, COLUMN_VALUE);
    double value = NAN;
    *unit = "";
    if (!*text || text_is_among(text, strlen(text), CSV_NO_VALUE))
        return value;
    char mark = mark_for(table, text);
    if (local_number_parse(text, mark, &value, unit))
        return value;
    if (local_number_mark(text))
        reader_refuse(table->reader, "the value '%s' does not fit the file's decimal mark, '%c'",
                      text, mark);
    reader_refuse(table->reader, "the value '%s' is not a number", text);
    return NAN;
}

static const char *read_unit(struct table *table, const char *after_value) {
    const char *unit = cell(table, COLUMN_UNIT);
    if (*unit && *after_value && !text_equal(unit, after_value))
        reader_refuse(table->reader, "the value '%s' is not a number in '%s'",
                      cell(table, COLUMN_VALUE), unit);
    const char *choices[] = {unit, after_value, table->header.unit, table->reader->options->unit};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (choices[i] && *choices[i])
            return choices[i];
    return NULL;
}

static enum direction read_direction(struct table *table) {
    const char *text = cell(table, COLUMN_BETTER);
    if (text_is_among(text, strlen(text), "higher|bigger|more|up"))
        return DIRECTION_HIGHER;
    if (text_is_among(text, strlen(text), "lower|smaller|less|down"))
        return DIRECTION_LOWER;
    if (*text)
        reader_refuse(table->reader, "'%s' is no direction: write higher or lower", text);
    return DIRECTION_UNKNOWN;
}

static void read_date(struct table *table, struct commit *commit) {
    const char *text = cell(table, COLUMN_DATE);
    double seconds;
    commit->date = timestamp_parse(text);
    if (!commit->date && text_to_number(text, &seconds) && seconds >= 1e8 && seconds < 1e10)
        commit->date = (int64_t)seconds;
    if (*text && !commit->date && !table->warned_of_date) {
        table->warned_of_date = true;
        reader_warn(table->reader, "dates such as '%s' are left out: write them as 2026-01-31",
                    text);
    }
}

static void select_run(struct table *table) {
    struct reader *reader = table->reader;
    const char *machine = cell(table, COLUMN_MACHINE);
    if (has_column(table, COLUMN_COMMIT)) {
        const char *revision = cell(table, COLUMN_COMMIT);
        const char *id = cell(table, COLUMN_RUN);
        const char *key = *id ? id : *machine ? machine : "-";
        results_select_run(reader, key, *revision ? revision : NULL);
    }
    if (*machine && !text_equal(machine, results_run(reader)->testbed.cpu))
        results_set_machine(reader, machine, 0);
    struct commit *commit = &results_run(reader)->commit;
    if (!commit->date)
        read_date(table, commit);
    if (!commit->subject && *cell(table, COLUMN_SUBJECT))
        commit->subject = reader_copy(reader, cell(table, COLUMN_SUBJECT));
}

/* The cell holds the run as JSON, with this one measurement and none of its samples. */
static void read_details(struct table *table, struct measurement *measurement) {
    struct reader *reader = table->reader;
    const char *text = cell(table, COLUMN_DETAILS);
    struct error problem;
    struct run run;
    cJSON *json = NULL;
    if (!json_parse(text, strlen(text), "its JSON", &json, &problem) ||
        !run_read_json(reader->arena, json, &run, &problem)) {
        reader_refuse(reader, "'wick_details' is damaged: %s", problem.message);
    } else if (run.measurements.count == 1) {
        const struct measurement *details = run.measurements.items;
        measurement->was_skipped = details->was_skipped;
        measurement->former_name = details->former_name;
        measurement->cold = details->cold;
        measurement->items = details->items;
        measurement->bytes = details->bytes;
        measurement->label = details->label;
        if (!*cell(table, COLUMN_BETTER)) {
            measurement->higher_is_better = details->higher_is_better;
            measurement->lacks_direction = details->lacks_direction;
        }
        measurement->library = details->library;
        measurement->input = details->input;
        measurement->reference_ratio = details->reference_ratio;
        measurement->rounds = details->rounds;
        measurement->reference_rounds = details->reference_rounds;
        measurement->heat_rounds = details->heat_rounds;
        measurement->heat = details->heat;
        measurement->placement = details->placement;
        run.measurements = (struct measurements){0};
        *results_run(reader) = run;
    }
    cJSON_Delete(json);
}

/* A spreadsheet's "Time" is wick's "time". */
static const char *metric_name(const char *text) {
    if (text_is_among(text, strlen(text), METRIC_TIME))
        return METRIC_TIME;
    return *text ? text : NULL;
}

/* Columns titled "param", "parameters", "Param: size", "parameter_size" and the like. */
static const char *add_parameters(struct table *table, const char *name) {
    for (size_t place = 0; *name && place < table->titles.count; place++) {
        const char *title = csv_cell_at(&table->titles, place);
        size_t length = strcspn(title, " :_");
        if (!text_is_among(title, length, "param|params|parameter|parameters"))
            continue;
        const char *key = title + length + strspn(title + length, " :_");
        const char *value = csv_cell_at(&table->rows, place);
        if (*value && strlen(name) <= IMPORT_NAME_LIMIT)
            name = reader_format(table->reader, "%s/%s%s%s", name, key, *key ? "=" : "", value);
    }
    return name;
}

static void read_result(struct table *table) {
    struct reader *reader = table->reader;
    const char *after_value;
    double value = read_value(table, &after_value);
    const char *unit = read_unit(table, after_value);
    const char *failure = cell(table, COLUMN_FAILURE);
    if (!unit && !isnan(value))
        reader_refuse(reader, "the value has no unit: fill in a column 'unit', or %s",
                      reader->options->reads_suite ? "give the suite a 'unit'" : "pass --unit");
    struct metric metric = {metric_name(cell(table, COLUMN_METRIC)), unit ? unit : UNIT_NS,
                            read_direction(table)};
    select_run(table);
    const char *name = cell(table, COLUMN_BENCHMARK);
    results_select(reader, (struct benchmark_name){.name = add_parameters(table, name),
                                                   .former = name,
                                                   .is_exact = *cell(table, COLUMN_RUN)});
    struct samples *samples = results_metric(reader, metric);
    samples_add(reader, samples, value);
    if (reader->ok && *failure)
        samples->measurement.failure = reader_copy(reader, failure);
    if (reader->ok && *cell(table, COLUMN_DETAILS))
        read_details(table, &samples->measurement);
}

static bool repeats_header(const struct table *table) {
    const char *value = cell(table, COLUMN_VALUE);
    return text_is_among(value, strcspn(value, " ("), csv_column_title(COLUMN_VALUE));
}

static void read_row(struct table *table) {
    struct reader *reader = table->reader;
    const struct csv_rows *rows = &table->rows;
    reader->line = rows->line;
    if (rows->filled_count == 0 || repeats_header(table))
        return;
    if (rows->has_open_quote && rows->next_line > rows->line + 1)
        reader_refuse(reader, "a quote is opened and never closed");
    else if (rows->is_cut && rows->filled_count > 1 &&
             (rows->has_open_quote || rows->width < table->header.width))
        reader_warn_cut_off(reader);
    else if (rows->count > table->header.width)
        reader_refuse(reader,
                      "the row has %zu cells and the header %zu: put quotes around a name or a "
                      "number with a '%c' in it",
                      rows->count, table->header.width, rows->separator);
    else if (rows->filled_count == 1 && !*cell(table, COLUMN_VALUE))
        reader_warn(reader, "skipped a row that holds no result");
    else
        read_result(table);
}

static void read_text(struct reader *reader) {
    struct table table = {.reader = reader};
    char *line;
    while ((line = reader_next_line(reader)) && !csv_header_parse(line, &table.header))
        continue;
    table.titles =
        (struct csv_rows){.cursor = line ? line : "", .separator = table.header.separator};
    csv_next_row(&table.titles);
    if (reader->ok && table.header.ambiguous != COLUMN_COUNT)
        reader_refuse(reader, "two columns may be the %s: give only one of them that title",
                      csv_column_title(table.header.ambiguous));
    if (table.header.width > CSV_COLUMN_LIMIT)
        reader_refuse(reader, "over the limit of %d columns", CSV_COLUMN_LIMIT);
    table.rows = (struct csv_rows){.cursor = reader->cursor,
                                   .separator = table.header.separator,
                                   .next_line = reader->line + 1};
    if (reader->ok)
        table.decimal_mark = find_decimal_mark(table);
    while (reader->ok && csv_next_row(&table.rows))
        read_row(&table);
    if (table.rows.cells.failed || table.titles.cells.failed)
        reader_allocated(reader, NULL);
    buffer_release(&table.titles.cells);
    buffer_release(&table.rows.cells);
}

static bool recognises_line(char *line) {
    struct csv_header header;
    return csv_header_parse(line, &header);
}

const struct importer csv_importer = {
    .name = "csv",
    .stands_alone = true,
    .line_limit = CSV_TITLE_LINE_LIMIT,
    .recognises_line = recognises_line,
    .read_text = read_text,
};
