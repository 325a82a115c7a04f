#include "reports/render.h"

#include "core/base/csv_cell.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "core/model/json.h"
#include "reports/markdown.h"
#include "reports/phrases.h"
#include "reports/table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { LONGEST_STEM = 100 };

static bool is_taken(const struct explanation *explanation, size_t before, const char *path) {
    for (size_t i = 0; i < before; i++)
        if (text_equal(explanation->flame_graph_files[i], path))
            return true;
    return false;
}

static const char *choose_path(struct arena *arena, const struct explanation *explanation,
                               size_t index, const char *folder) {
    char *stem =
        arena_format(arena, "%.*s", LONGEST_STEM, explanation->comparison->rows[index].name);
    if (!stem)
        return NULL;
    for (char *at = stem; *at; at++)
        if (!isalnum((unsigned char)*at) && !strchr("_+@", *at))
            *at = '-';
    const char *path = arena_format(arena, "%s/%s.svg", folder, stem);
    for (unsigned copy = 2; path && is_taken(explanation, index, path); copy++)
        path = arena_format(arena, "%s/%s.%u.svg", folder, stem, copy);
    return path;
}

bool explanation_save_graphs(struct arena *arena, struct explanation *explanation,
                             const char *folder, struct error *err) {
    const struct comparison *comparison = explanation->comparison;
    explanation->flame_graph_files = arena_alloc(arena, comparison->row_count + 1, sizeof(char *));
    if (!explanation->flame_graph_files)
        return fail_memory(err);
    for (size_t i = 0; i < comparison->row_count; i++) {
        const char *svg = comparison->rows[i].flame_graph;
        if (!svg)
            continue;
        const char *path = choose_path(arena, explanation, i, folder);
        if (!path)
            return fail_memory(err);
        if (!directory_create(folder, err) || !file_write(path, svg, strlen(svg), err))
            return false;
        explanation->flame_graph_files[i] = path;
    }
    return true;
}

/* Text and Markdown say the same things. */
struct page {
    struct buffer *out;
    bool is_markdown;
    bool colour;
    const char *indent;
    const char *paragraph_end;
    text_writer *add_name;
    text_writer *add_text;
};

static void add_cause(struct table *table, const struct cause *cause, double base_total) {
    double change = cause->head - cause->base;
    const char *unit = cause_unit(cause);
    table_row(table);
    table_cell_format(table, change > 0 ? STYLE_BAD : STYLE_GOOD, "%c%s", change > 0 ? '+' : '-',
                      units_format(fabs(change), unit).text);
    table_cell(table, STYLE_PLAIN, units_format_change(change / base_total).text);
    table_cell(table, STYLE_PLAIN, units_format(cause->base, unit).text);
    table_cell(table, STYLE_PLAIN, units_format(cause->head, unit).text);
    table_cell(table, STYLE_PLAIN, cause->function);
    if (cause->file && cause->line)
        table_cell_format(table, STYLE_DIM, "%s:%u", cause->file, cause->line);
    else
        table_cell(table, STYLE_DIM, cause->file);
}

static void write_causes(const struct page *page, const struct row *row) {
    static const char *const numbers[] = {"change", "of total", "base", "head"};
    struct table table = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        table_column(&table, COLUMN_NUMBER, numbers[i]);
    table_column(&table, COLUMN_CODE, "function");
    table_column(&table, COLUMN_CODE, "where");
    for (size_t i = 0; i < row->cause_count; i++)
        add_cause(&table, &row->causes[i], row->base.value);
    if (page->is_markdown) {
        table_write_markdown(page->out, &table);
        buffer_add_char(page->out, '\n');
    } else {
        table_write_text(page->out, &table, page->indent, page->colour);
    }
    table_release(&table);
}

static void write_remark(const struct page *page, const char *label, text_writer *add,
                         const char *text) {
    buffer_format(page->out, "%s%s", page->indent, label);
    add(page->out, text);
    buffer_add_text(page->out, page->paragraph_end);
}

static void write_row(const struct page *page, const struct row *row, const char *file) {
    struct buffer *out = page->out;
    bool is_time = text_equal(row->metric, METRIC_TIME);
    if (page->is_markdown) {
        buffer_add_text(out, "### ");
        markdown_add_code(out, row->name);
    } else {
        buffer_add_char(out, '\n');
        terminal_add(out, page->colour, STYLE_BOLD, row->name);
    }
    if (row->estimate.known)
        buffer_format(out, ": %s → %s%s (%s)", units_format(row->base.value, row->unit).text,
                      units_format(row->head.value, row->unit).text, is_time ? "" : " instructions",
                      units_format_change(row->estimate.change).text);
    else
        buffer_format(out, ": %s", verdict_name(row->verdict));
    buffer_add_text(out, page->paragraph_end);

    if (row->cause_count)
        write_causes(page, row);
    else if (file)
        write_remark(page, "", page->add_text,
                     is_time ? "No function changed by more than the noise."
                             : "No function changed.");
    if (row->note)
        write_remark(page, "", page->add_text, row->note);
    if (file)
        write_remark(page, "Flame graph: ", page->add_name, file);
}

static void write_page(struct page page, const struct explanation *explanation) {
    const struct comparison *comparison = explanation->comparison;
    buffer_format(page.out, "%sCost per operation, from %s to %s%s", page.is_markdown ? "## " : "",
                  sha_shorten(comparison->base.sha).text,
                  comparison->head_is_dirty ? "the working tree"
                                            : sha_shorten(comparison->head.sha).text,
                  page.paragraph_end);
    for (size_t i = 0; i < comparison->row_count; i++)
        write_row(&page, &comparison->rows[i], explanation->flame_graph_files[i]);
    page.indent = "";
    if (comparison->notes.count && !page.is_markdown)
        buffer_add_char(page.out, '\n');
    for (size_t i = 0; i < comparison->notes.count; i++)
        write_remark(&page, "Note: ", page.add_text, comparison->notes.items[i]);
}

static void write_json(struct buffer *out, const struct explanation *explanation) {
    const struct comparison *comparison = explanation->comparison;
    json_begin_document(out, REPORT_SCHEMA);
    json_text(out, "base", comparison->base.sha);
    json_text(out, "head", comparison->head.sha);
    json_bool(out, "head_is_dirty", comparison->head_is_dirty);
    json_begin_array(out, "benchmarks");
    for (size_t i = 0; i < comparison->row_count; i++) {
        struct row row = comparison->rows[i];
        row.flame_graph = NULL;
        row_write_json(out, &row);
    }
    json_end_array(out);
    json_begin_object(out, "flame_graphs");
    for (size_t i = 0; i < comparison->row_count; i++)
        if (explanation->flame_graph_files[i])
            json_text(out, comparison->rows[i].name, explanation->flame_graph_files[i]);
    json_end_object(out);
    json_strings(out, "notes", &comparison->notes);
    json_strings(out, "errors", &comparison->errors);
    json_end_document(out);
}

static void write_csv_row(struct buffer *out, const char *name, const struct cause *cause,
                          const char *file) {
    csv_text(out, name);
    csv_text(out, cause->function);
    csv_text(out, cause->file);
    csv_number(out, cause->line ? (double)cause->line : NAN);
    csv_number(out, cause->base);
    csv_number(out, cause->head);
    csv_number(out, cause->head - cause->base);
    csv_text(out, file);
    csv_text(out, cause_unit(cause));
    csv_end_row(out);
}

/* A benchmark's total is the row with no function. */
static void write_csv(struct buffer *out, const struct explanation *explanation) {
    csv_header(out, (const char *[]){"benchmark", "function", "file", "line", "base", "head",
                                     "difference", "flame_graph", "unit", NULL});
    for (size_t i = 0; i < explanation->comparison->row_count; i++) {
        const struct row *row = &explanation->comparison->rows[i];
        struct cause total = {.base = row->estimate.known ? row->base.value : NAN,
                              .head = row->estimate.known ? row->head.value : NAN,
                              .is_time = text_equal(row->metric, METRIC_TIME)};
        write_csv_row(out, row->name, &total, explanation->flame_graph_files[i]);
        for (size_t j = 0; j < row->cause_count; j++)
            write_csv_row(out, row->name, &row->causes[j], NULL);
    }
}

bool render_explanation(struct buffer *out, const struct explanation *explanation,
                        struct render_options options, struct error *err) {
    const struct page text = {.out = out,
                              .colour = options.colour,
                              .indent = "  ",
                              .paragraph_end = "\n",
                              .add_name = text_add_printable,
                              .add_text = text_add_printable};
    const struct page markdown = {.out = out,
                                  .is_markdown = true,
                                  .indent = "",
                                  .paragraph_end = "\n\n",
                                  .add_name = markdown_add_code,
                                  .add_text = markdown_add_text};
    if (options.format == FORMAT_JSON)
        write_json(out, explanation);
    else if (options.format == FORMAT_CSV)
        write_csv(out, explanation);
    else
        write_page(options.format == FORMAT_MARKDOWN ? markdown : text, explanation);
    return buffer_check(out, err);
}
