/* The CSV that a tool writes: it is known by its titles, and its cells are found by them. */
#pragma once

#include "formats/common/csv_table.h"
#include "formats/common/results.h"

/* Lists of titles are separated by '|', and are spelled as the tool does. */
struct table_layout {
    const char *required;
    const char *spelled; /* others whose spelling shows that the header was changed; may be NULL */
    const char *numeric; /* the columns whose values may tell the decimal mark */
    const char
        *naming; /* a row that leaves one of these empty is no result, but a total or the like */
    const char *last_of_short_row; /* a row that fills this column may end with it; may be NULL */
};

struct tool_table {
    struct reader *reader;
    struct csv_rows header;
    struct csv_rows row;
    char decimal_mark;    /* 0: no value tells */
    const char *retitled; /* a title that the tool spells otherwise; may be NULL */
    bool keeps_numbers;   /* the row's values show that nothing has rewritten "1" as "1.0" */
    bool warned_of_title;
    bool warned_of_number;
};

/* In any letter case, with any blanks and underscores, and before a unit in brackets. */
bool table_title_is(const char *title, const char *titles);

bool table_is_header(const char *line, const struct table_layout *layout);

/* Reads up to the header. The table must be closed. */
void table_open(struct reader *reader, const struct table_layout *layout, struct tool_table *table);
/* Moves to the next row that holds a result. A header that comes again, as in files that were
 * joined, is taken in passing. */
bool table_next(struct tool_table *table, const struct table_layout *layout);
void table_close(struct tool_table *table);
/* All three. */
void table_read(struct reader *reader, const struct table_layout *layout,
                void (*read_row)(struct tool_table *table));

/* A parameter's title and its value, which become part of a name. Each warns where a spreadsheet
 * may have spelled it otherwise than the tool. */
const char *table_naming_title(struct tool_table *table, size_t place);
const char *table_naming_value(struct tool_table *table, size_t place);
/* COLUMN_ABSENT if there is none. */
size_t table_place(const struct tool_table *table, const char *titles);
/* Lends the cell of the first column with one of the titles; "" if there is none. */
const char *table_text(const struct tool_table *table, const char *titles);
/* NAN for a cell that says that it has no value. `unit` gets what follows the number; without it,
 * nothing may. */
double table_number(struct tool_table *table, const char *text, const char **unit);
/* The row's filled cells under titles that start with `prefix`, as an object that the caller
 * deletes. Those that `is_told` finds elsewhere in the row are left out; it may be NULL. */
cJSON *table_parameters(struct tool_table *table, const char *prefix,
                        bool (*is_told)(struct tool_table *table, const char *value));
