/* Splits CSV into rows and cells, as RFC 4180 describes and with any separator. */
#pragma once

#include "core/base/buffer.h"

enum { CSV_COLUMN_LIMIT = 256 };

struct csv_rows {
    const char *cursor;
    char separator;
    unsigned next_line; /* starts as the number of the line at the cursor */

    /* The row last read. */
    unsigned line;
    size_t count;        /* of its cells, without empty ones at its end */
    size_t filled_count; /* of those that are not empty */
    size_t width;        /* with the empty ones */
    bool is_cut;         /* the text ends in it, with no line break */
    bool has_open_quote; /* the text ends inside a quoted cell */
    size_t starts[CSV_COLUMN_LIMIT];
    struct buffer cells; /* the caller checks and releases it */
};

/* False at the end of the text. */
bool csv_next_row(struct csv_rows *rows);
/* Lends a cell, without the blanks around it unless it is quoted. "" beyond the row or the limit.
 */
char *csv_cell_at(const struct csv_rows *rows, size_t column);
