/* A table that is written as aligned text or as Markdown. A zeroed table is empty.
 *
 * Add the columns, then for each row call table_row and add its cells from the left. Cells take
 * anyone's text: it is made safe when written. A column whose cells are all empty is left out.
 * Running out of memory is sticky, and passes to the buffer that the table is written to. */
#pragma once

#include "core/base/buffer.h"

/* Text for a terminal or a job's log. */

enum style { STYLE_PLAIN, STYLE_BOLD, STYLE_DIM, STYLE_BAD, STYLE_GOOD, STYLE_WARNING };

/* Appends printable text on one line, in the style if `colour` is set. */
void terminal_add(struct buffer *out, bool colour, enum style style, const char *text);
/* Appends each line of the text, made printable, after `indent`. */
void terminal_add_lines(struct buffer *out, const char *indent, const char *text);
/* The columns that printable text takes. */
size_t terminal_width(const char *text);

enum column_kind {
    COLUMN_TEXT,
    COLUMN_NUMBER, /* aligned to the right */
    COLUMN_CODE,   /* a name or a drawing; a code span in Markdown */
};

struct table {
    struct arena arena;
    struct table_column *columns;
    size_t column_count;
    struct table_line *lines;
    size_t line_count;
    size_t longest_cell; /* bytes; longer text loses its middle. 0: no limit */
    bool failed;
};

void table_column(struct table *table, enum column_kind kind, const char *title);
void table_row(struct table *table);
/* Copies the text. NULL is an empty cell. */
void table_cell(struct table *table, enum style style, const char *text);
/* A cell as units_format writes it; empty unless `known`. */
void table_quantity(struct table *table, enum style style, bool known, double value,
                    const char *unit);
void table_cell_format(struct table *table, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* Lines that span the columns, for text only. A heading opens a group of rows after a blank line
 * (an empty one gives just that line); a remark is indented under the row before it. */
void table_heading(struct table *table, enum style style, const char *format, ...)
    PRINTF_LIKE(3, 4);
void table_remark(struct table *table, const char *format, ...) PRINTF_LIKE(2, 3);

/* A table with no lines writes nothing. Each line of text starts with `indent`. */
void table_write_text(struct buffer *out, const struct table *table, const char *indent,
                      bool colour);
void table_write_markdown(struct buffer *out, const struct table *table);
void table_release(struct table *table);
