#include "reports/history/history.h"

#include "core/base/text.h"
#include "reports/markdown.h"
#include "reports/phrases.h"
#include "reports/table.h"

#include <math.h>
#include <stdlib.h>

enum section { FASTER, SLOWER, SMALLER, LARGER, SECTION_COUNT };
static const char *const TITLES[] = {"Faster", "Slower", "Smaller", "Larger"};

/* SECTION_COUNT for a row that has not changed. */
static enum section section_of(const struct row *row) {
    if (row->verdict != VERDICT_IMPROVED && row->verdict != VERDICT_REGRESSED &&
        row->verdict != VERDICT_ACCEPTED)
        return SECTION_COUNT;
    bool is_speed = text_equal(row->unit, UNIT_NS) || text_ends_with(row->unit, "/s") ||
                    text_ends_with(row->unit, "/sec") ||
                    text_equal(row->metric, METRIC_INSTRUCTIONS);
    if (is_speed && !row->lacks_direction)
        return row->verdict == VERDICT_IMPROVED ? FASTER : SLOWER;
    return row->estimate.change < 0 ? SMALLER : LARGER;
}

static int compare_sizes(const void *left, const void *right) {
    const struct row *a = *(const struct row *const *)left;
    const struct row *b = *(const struct row *const *)right;
    double a_size = fabs(a->estimate.change), b_size = fabs(b->estimate.change);
    return a_size != b_size ? (a_size < b_size) - (a_size > b_size) : (a > b) - (a < b);
}

static void add_row(struct table *table, const struct row *row) {
    table_row(table);
    table_cell(table, STYLE_PLAIN, row->name);
    table_cell(table, STYLE_PLAIN, row->metric);
    table_cell(table, STYLE_PLAIN, units_format(row->base.value, row->unit).text);
    table_cell(table, STYLE_PLAIN, units_format(row->head.value, row->unit).text);
    table_cell(table, STYLE_PLAIN, units_format_change(row->estimate.change).text);
    table_cell(table, STYLE_PLAIN, phrase_interval(&row->estimate).text);
    table_cell(table, STYLE_PLAIN, row->verdict == VERDICT_ACCEPTED ? row->note : NULL);
}

/* Returns the number of rows. */
static size_t write_section(struct buffer *out, enum section section, const struct row **rows,
                            size_t count, const char *from, const char *to) {
    struct table table = {0};
    table_column(&table, COLUMN_CODE, "benchmark");
    table_column(&table, COLUMN_TEXT, "metric");
    table_column(&table, COLUMN_NUMBER, from);
    table_column(&table, COLUMN_NUMBER, to);
    table_column(&table, COLUMN_NUMBER, "change");
    table_column(&table, COLUMN_TEXT, "interval");
    table_column(&table, COLUMN_TEXT, "reason");
    for (size_t i = 0; i < count; i++)
        if (section_of(rows[i]) == section)
            add_row(&table, rows[i]);
    size_t written = table.line_count;
    if (written > 0)
        buffer_format(out, "\n### %s\n\n", TITLES[section]);
    table_write_markdown(out, &table);
    table_release(&table);
    return written;
}

static bool is_first_of_its_name(const struct comparison *comparison, const struct row *row) {
    for (const struct row *earlier = comparison->rows; earlier < row; earlier++)
        if (earlier->verdict == row->verdict && text_equal(earlier->name, row->name))
            return false;
    return true;
}

static void write_names(struct buffer *out, const struct comparison *comparison,
                        enum verdict verdict, const char *label) {
    size_t written = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        if (row->verdict != verdict || !is_first_of_its_name(comparison, row))
            continue;
        if (written++ == 0)
            buffer_format(out, "\n%s: ", label);
        else
            buffer_add_text(out, ", ");
        markdown_add_code(out, row->name);
    }
    buffer_add_text(out, written > 0 ? ".\n" : "");
}

static void write_libraries(struct buffer *out, const char *release,
                            const struct strings *libraries) {
    if (libraries->count == 0)
        return;
    buffer_add_text(out, "\nLibraries in ");
    markdown_add_text(out, release);
    for (size_t i = 0; i < libraries->count; i++) {
        buffer_add_text(out, i ? ", " : ": ");
        markdown_add_text(out, libraries->items[i]);
    }
    buffer_add_text(out, ".\n");
}

static void write_method(struct buffer *out, const struct comparison *comparison) {
    buffer_format(out, "\nUnchanged: %s. ",
                  phrase_count(comparison_count(comparison, VERDICT_UNCHANGED), "result").text);
    struct buffer testbed = {0};
    phrase_testbed(&testbed, &comparison->testbed);
    buffer_add_text(out, comparison->paired ? "Both versions were measured side by side"
                                            : "From recorded results, not measured side by side");
    if (testbed.size > 0) {
        buffer_add_text(out, ", on ");
        markdown_add_text(out, buffer_text(&testbed));
    }
    buffer_add_text(out, ".\n");
    buffer_release_part(&testbed, out);
}

bool render_release_notes(struct buffer *out, const struct comparison *comparison, const char *from,
                          const char *to, struct error *err) {
    const struct row **rows = calloc(comparison->row_count + 1, sizeof *rows);
    if (!rows)
        return fail_memory(err);
    for (size_t i = 0; i < comparison->row_count; i++)
        rows[i] = &comparison->rows[i];
    qsort(rows, comparison->row_count, sizeof *rows, compare_sizes);

    buffer_add_text(out, "## Performance: ");
    markdown_add_text(out, from);
    buffer_add_text(out, " to ");
    markdown_add_text(out, to);
    buffer_add_char(out, '\n');
    size_t changed = 0;
    for (enum section section = FASTER; section < SECTION_COUNT; section++)
        changed += write_section(out, section, rows, comparison->row_count, from, to);
    free(rows);
    if (changed == 0)
        buffer_add_text(out, "\nNo change was established.\n");

    write_names(out, comparison, VERDICT_ADDED, "New benchmarks");
    write_names(out, comparison, VERDICT_REMOVED, "Removed benchmarks");
    write_names(out, comparison, VERDICT_INCONCLUSIVE, "Too close to call");
    write_names(out, comparison, VERDICT_INCOMPARABLE, "Not comparable");
    write_names(out, comparison, VERDICT_FAILED, "Could not be measured");
    write_method(out, comparison);
    write_libraries(out, from, &comparison->base_libraries);
    write_libraries(out, to, &comparison->head_libraries);
    return buffer_check(out, err);
}
