#include "reports/table.h"

#include "core/base/text.h"
#include "core/base/units.h"
#include "reports/markdown.h"
#include "reports/phrases.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

/* A wider cell does not widen its column: the rest of its row moves to the next line. */
enum { WIDEST_CELL = 64, COLUMN_GAP = 2 };

struct table_column {
    enum column_kind kind;
    const char *title;
    size_t width;
    bool used;
};

struct table_cell {
    const char *text; /* printable; NULL when empty */
    enum style style;
};

enum line_kind { LINE_ROW, LINE_HEADING, LINE_REMARK };

struct table_line {
    enum line_kind kind;
    struct table_cell *cells; /* one for each column, or one in all */
    size_t cell_count;
};

static const char *keep_printable(struct table *table, const char *text) {
    struct buffer shortened = {0};
    struct buffer printable = {0};
    phrase_shorten(&shortened, text, table->longest_cell ? table->longest_cell : SIZE_MAX);
    text_add_printable(&printable, buffer_text(&shortened));
    buffer_release_part(&shortened, &printable);
    const char *kept = buffer_finish(&printable, &table->arena);
    table->failed |= !kept;
    return kept ? kept : "";
}

void table_column(struct table *table, enum column_kind kind, const char *title) {
    struct table_column *column = ARENA_APPEND(&table->arena, table->columns, table->column_count);
    if (!column) {
        table->failed = true;
        return;
    }
    column->kind = kind;
    column->title = keep_printable(table, title);
    column->width = terminal_width(column->title);
}

static void add_line(struct table *table, enum line_kind kind) {
    struct table_line *line = ARENA_APPEND(&table->arena, table->lines, table->line_count);
    if (line) {
        line->kind = kind;
        line->cells = arena_alloc(&table->arena, table->column_count + 1, sizeof *line->cells);
    }
    table->failed |= !line || !line->cells;
}

void table_row(struct table *table) {
    add_line(table, LINE_ROW);
}

void table_cell(struct table *table, enum style style, const char *text) {
    if (table->failed || table->line_count == 0)
        return;
    struct table_line *line = &table->lines[table->line_count - 1];
    if (line->cell_count >= table->column_count)
        return;
    size_t index = line->cell_count++;
    if (!text || !*text)
        return;
    line->cells[index] = (struct table_cell){keep_printable(table, text), style};
    if (line->kind != LINE_ROW)
        return;
    struct table_column *column = &table->columns[index];
    size_t width = terminal_width(line->cells[index].text);
    column->used = true;
    if (width > column->width && width <= WIDEST_CELL)
        column->width = width;
}

void table_quantity(struct table *table, enum style style, bool known, double value,
                    const char *unit) {
    table_cell(table, style, known ? units_format(value, unit).text : NULL);
}

PRINTF_LIKE(3, 0)
static void add_formatted(struct table *table, enum style style, const char *format, va_list list) {
    char *text;
    if (vasprintf(&text, format, list) < 0) {
        table->failed = true;
        return;
    }
    table_cell(table, style, text);
    free(text);
}

void table_cell_format(struct table *table, enum style style, const char *format, ...) {
    va_list list;
    va_start(list, format);
    add_formatted(table, style, format, list);
    va_end(list);
}

void table_heading(struct table *table, enum style style, const char *format, ...) {
    add_line(table, LINE_HEADING);
    va_list list;
    va_start(list, format);
    add_formatted(table, style, format, list);
    va_end(list);
}

void table_remark(struct table *table, const char *format, ...) {
    add_line(table, LINE_REMARK);
    va_list list;
    va_start(list, format);
    add_formatted(table, STYLE_DIM, format, list);
    va_end(list);
}

/* NULL cells stand for the titles. */
static struct table_cell cell_at(const struct table *table, const struct table_cell *cells,
                                 size_t index) {
    return cells ? cells[index] : (struct table_cell){table->columns[index].title, STYLE_DIM};
}

static void write_text_row(struct buffer *out, const struct table *table,
                           const struct table_cell *cells, const char *indent, bool colour) {
    size_t written = 0; /* how far the line has got */
    size_t start = 0;   /* where the column starts */
    bool blank = true;
    for (size_t i = 0; i < table->column_count; i++) {
        const struct table_column *column = &table->columns[i];
        struct table_cell cell = cell_at(table, cells, i);
        if (!column->used)
            continue;
        if (cell.text && *cell.text) {
            size_t width = terminal_width(cell.text);
            bool to_right = column->kind == COLUMN_NUMBER && width < column->width;
            size_t position = start + (to_right ? column->width - width : 0);
            bool overflows = !blank && written >= position;
            if (overflows) {
                buffer_add_char(out, '\n');
                written = 0;
            }
            buffer_add_text(out, blank || overflows ? indent : "");
            buffer_repeat(out, " ", position - written);
            terminal_add(out, colour, cell.style, cell.text);
            written = position + width;
            blank = false;
        }
        start += column->width + COLUMN_GAP;
    }
    buffer_add_text(out, blank ? "" : "\n");
}

void table_write_text(struct buffer *out, const struct table *table, const char *indent,
                      bool colour) {
    out->failed |= table->failed;
    if (table->failed || table->line_count == 0)
        return;
    write_text_row(out, table, NULL, indent, colour);
    for (size_t i = 0; i < table->line_count; i++) {
        const struct table_line *line = &table->lines[i];
        if (line->kind == LINE_ROW) {
            write_text_row(out, table, line->cells, indent, colour);
            continue;
        }
        if (line->kind == LINE_HEADING && i > 0)
            buffer_add_char(out, '\n');
        if (!line->cells[0].text)
            continue;
        if (line->kind == LINE_REMARK)
            buffer_format(out, "%s    ", indent);
        terminal_add(out, colour, line->cells[0].style, line->cells[0].text);
        buffer_add_char(out, '\n');
    }
}

/* A warning is of something that may be noise. */
static bool is_bold(enum style style) {
    return style == STYLE_BOLD || style == STYLE_BAD || style == STYLE_GOOD;
}

static void write_markdown_row(struct buffer *out, const struct table *table,
                               const struct table_cell *cells) {
    for (size_t i = 0; i < table->column_count; i++) {
        struct table_cell cell = cell_at(table, cells, i);
        if (!table->columns[i].used)
            continue;
        buffer_add_text(out, "| ");
        if (cell.text && cells && table->columns[i].kind == COLUMN_CODE) {
            markdown_add_code_cell(out, cell.text);
        } else if (cell.text) {
            const char *emphasis = is_bold(cell.style) ? "**" : "";
            buffer_add_text(out, emphasis);
            markdown_add_text(out, cell.text);
            buffer_add_text(out, emphasis);
        }
        buffer_add_char(out, ' ');
    }
    buffer_add_text(out, "|\n");
}

void table_write_markdown(struct buffer *out, const struct table *table) {
    out->failed |= table->failed;
    if (table->failed || table->line_count == 0)
        return;
    write_markdown_row(out, table, NULL);
    for (size_t i = 0; i < table->column_count; i++)
        if (table->columns[i].used)
            buffer_add_text(out, table->columns[i].kind == COLUMN_NUMBER ? "|--:" : "|:--");
    buffer_add_text(out, "|\n");
    for (size_t i = 0; i < table->line_count; i++)
        if (table->lines[i].kind == LINE_ROW)
            write_markdown_row(out, table, table->lines[i].cells);
}

void table_release(struct table *table) {
    arena_release(&table->arena);
    *table = (struct table){0};
}
