/* The parts of a CSV of results: its rows, its header and its numbers. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

enum { CSV_COLUMN_LIMIT = 256, CSV_HEADER_SIZE_LIMIT = 16384, CSV_TITLE_LINE_LIMIT = 1000 };

#define CSV_SEPARATORS ",;\t|"
#define CSV_NO_VALUE "nan|-nan|inf|-inf|+inf|infinity|-infinity|n/a|#n/a|na|null|none|-|failed"

/* Splits text into rows and cells, as RFC 4180 describes and with any separator. */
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

/* In the order that `wick export` writes them; it leaves out the last two. */
enum column {
    COLUMN_COMMIT,
    COLUMN_BENCHMARK,
    COLUMN_VALUE,
    COLUMN_UNIT,
    COLUMN_METRIC,
    COLUMN_BETTER,
    COLUMN_FAILURE,
    COLUMN_DATE,
    COLUMN_RUN,
    COLUMN_DETAILS,
    COLUMN_SUBJECT,
    COLUMN_MACHINE,
    COLUMN_COUNT
};

#define COLUMN_ABSENT SIZE_MAX

struct csv_header {
    char separator;
    size_t width;
    size_t places[COLUMN_COUNT];
    char unit[32];         /* from a title such as "value (ms)"; may be empty */
    enum column ambiguous; /* one that two titles name equally well; COLUMN_COUNT: none */
};

const char *csv_column_title(enum column column);
/* Whether the line is a header: one with at least a benchmark and a value, by any separator. */
bool csv_header_parse(const char *line, struct csv_header *header);

/* Reads a number as spreadsheets write it in any country: "1,234.5", "1.234,5", "1 234,5". Its
 * decimal mark is `mark`, '.' or ','. Digits may be grouped, in threes, by the other mark, a space
 * or an apostrophe. `*rest` is what follows, which may be a unit: it is never more of a number. */
bool local_number_parse(const char *text, char mark, double *number, const char **rest);
/* The one decimal mark with which the text is a number; 0 when both or neither will do. */
char local_number_mark(const char *text);
