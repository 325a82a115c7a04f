#include "formats/common/csv_table.h"

#include <string.h>

static bool is_blank(const struct csv_rows *rows, char character) {
    return character == ' ' || (character == '\t' && rows->separator != '\t');
}

static void read_quoted(struct csv_rows *rows) {
    for (rows->cursor++; *rows->cursor; rows->cursor++) {
        if (*rows->cursor == '"' && *++rows->cursor != '"')
            return;
        rows->next_line += *rows->cursor == '\n';
        buffer_add_char(&rows->cells, *rows->cursor);
    }
    rows->has_open_quote = true;
}

static void read_cell(struct csv_rows *rows) {
    size_t start = rows->cells.size;
    while (is_blank(rows, *rows->cursor))
        rows->cursor++;
    if (*rows->cursor == '"')
        read_quoted(rows);
    size_t length = strcspn(rows->cursor, (const char[]){rows->separator, '\n', '\0'});
    size_t kept = length;
    while (kept && is_blank(rows, rows->cursor[kept - 1]))
        kept--;
    buffer_add(&rows->cells, rows->cursor, kept);
    rows->cursor += length;

    if (rows->width < CSV_COLUMN_LIMIT)
        rows->starts[rows->width] = start;
    rows->width++;
    if (rows->cells.size > start) {
        rows->count = rows->width;
        rows->filled_count++;
    }
    buffer_add_char(&rows->cells, '\0');
}

bool csv_next_row(struct csv_rows *rows) {
    if (!*rows->cursor || rows->cells.failed)
        return false;
    buffer_truncate(&rows->cells, 0);
    rows->count = rows->filled_count = rows->width = 0;
    rows->line = rows->next_line++;
    for (read_cell(rows); *rows->cursor == rows->separator; read_cell(rows))
        rows->cursor++;
    rows->is_cut = !*rows->cursor;
    rows->cursor += !rows->is_cut;
    return !rows->cells.failed;
}

char *csv_cell_at(const struct csv_rows *rows, size_t column) {
    bool is_there = column < rows->count && column < CSV_COLUMN_LIMIT;
    return rows->cells.data + (is_there ? rows->starts[column] : rows->cells.size);
}
