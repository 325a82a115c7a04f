#include "formats/common/tool_table.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

bool table_title_is(const char *title, const char *titles) {
    while (*titles) {
        const char *own = title;
        for (;; own++, titles++) {
            own += strspn(own, " _");
            titles += strspn(titles, " _");
            if (!*own || *titles == '|' ||
                tolower((unsigned char)*own) != tolower((unsigned char)*titles))
                break;
        }
        if ((!*own || *own == '[') && (!*titles || *titles == '|'))
            return true;
        titles += strcspn(titles, "|");
        titles += *titles == '|';
    }
    return false;
}

static size_t place_in(const struct csv_rows *header, const char *titles) {
    for (size_t place = 0; place < header->count && place < CSV_COLUMN_LIMIT; place++) {
        const char *title = csv_cell_at(header, place);
        if (table_title_is(title, titles))
            return place;
    }
    return COLUMN_ABSENT;
}

static bool has_titles(const struct csv_rows *row, const char *titles) {
    for (char title[32]; *titles; titles += *titles == '|') {
        size_t length = strcspn(titles, "|");
        *(char *)mempcpy(title, titles, length) = '\0';
        if (place_in(row, title) == COLUMN_ABSENT)
            return false;
        titles += length;
    }
    return true;
}

/* The caller releases the cells either way. */
static bool parse_header(const char *line, const struct table_layout *layout,
                         struct csv_rows *header) {
    for (const char *separator = CSV_SEPARATORS; *separator; separator++) {
        *header =
            (struct csv_rows){.cursor = line, .separator = *separator, .cells = header->cells};
        if (strchr(line, *separator) && csv_next_row(header) &&
            has_titles(header, layout->required))
            return true;
    }
    return false;
}

bool table_is_header(const char *line, const struct table_layout *layout) {
    struct csv_rows header = {0};
    bool found = strlen(line) <= CSV_HEADER_SIZE_LIMIT && parse_header(line, layout, &header);
    buffer_release(&header.cells);
    return found;
}

static char find_decimal_mark(const struct tool_table *table, const char *numeric) {
    char mark = table->reader->options->decimal_mark;
    struct csv_rows row = table->row;
    row.cells = (struct buffer){0};
    while (!mark && csv_next_row(&row)) {
        for (size_t place = 0; !mark && place < row.count; place++) {
            const char *title = csv_cell_at(&table->header, place);
            if (table_title_is(title, numeric))
                mark = local_number_mark(csv_cell_at(&row, place));
        }
    }
    buffer_release(&row.cells);
    return mark;
}

static bool is_spelled_as(const char *title, const char *titles) {
    for (size_t length; *titles; titles += length + (titles[length] == '|')) {
        length = strcspn(titles, "|");
        if (strncmp(title, titles, length) == 0 &&
            (!title[length] || text_starts_with(title + length, " [")))
            return true;
    }
    return false;
}

static void note_retitling(struct tool_table *table, const struct table_layout *layout) {
    const char *const known[] = {layout->required, layout->spelled ? layout->spelled : ""};
    table->retitled = NULL;
    for (size_t place = 0; place < table->header.count && !table->retitled; place++) {
        const char *title = csv_cell_at(&table->header, place);
        for (size_t i = 0; i < COUNT_OF(known); i++)
            if (table_title_is(title, known[i]) && !is_spelled_as(title, known[i]))
                table->retitled = title;
    }
}

void table_open(struct reader *reader, const struct table_layout *layout,
                struct tool_table *table) {
    *table = (struct tool_table){.reader = reader};
    for (char *line; (line = reader_next_line(reader));)
        if (parse_header(line, layout, &table->header))
            break;
    if (table->header.width > CSV_COLUMN_LIMIT)
        reader_refuse(reader, "over the limit of %d columns", CSV_COLUMN_LIMIT);
    table->row = (struct csv_rows){.cursor = reader->cursor,
                                   .separator = table->header.separator,
                                   .next_line = reader->line + 1};
    note_retitling(table, layout);
    if (reader->ok)
        table->decimal_mark = find_decimal_mark(table, layout->numeric);
}

static bool lacks_name(const struct tool_table *table, const struct table_layout *layout) {
    for (size_t place = 0; place < table->header.count; place++) {
        const char *title = csv_cell_at(&table->header, place);
        if (!*csv_cell_at(&table->row, place) && table_title_is(title, layout->naming))
            return true;
    }
    return false;
}

bool table_next(struct tool_table *table, const struct table_layout *layout) {
    struct reader *reader = table->reader;
    struct csv_rows *row = &table->row;
    for (const char *start = row->cursor; reader->ok && csv_next_row(row); start = row->cursor) {
        reader->line = row->line;
        bool is_short =
            row->width < table->header.count &&
            !(layout->last_of_short_row && *table_text(table, layout->last_of_short_row));
        if (row->has_open_quote && row->next_line > row->line + 1) {
            reader_refuse(reader, "a quote is opened and never closed");
        } else if (has_titles(row, layout->required)) {
            table->header.cursor = start;
            csv_next_row(&table->header);
            note_retitling(table, layout);
            results_start_listing(reader);
        } else if (row->filled_count < 2) {
            continue;
        } else if (row->is_cut && (row->has_open_quote || is_short)) {
            reader_warn_cut_off(reader);
        } else if (row->count > table->header.width) {
            reader_refuse(reader, "the row has %zu cells and the header %zu", row->count,
                          table->header.width);
        } else if (lacks_name(table, layout)) {
            reader_warn(reader, "skipped a row that holds no result");
        } else {
            return true;
        }
    }
    return false;
}

void table_close(struct tool_table *table) {
    if (table->header.cells.failed || table->row.cells.failed)
        reader_allocated(table->reader, NULL);
    buffer_release(&table->header.cells);
    buffer_release(&table->row.cells);
}

void table_read(struct reader *reader, const struct table_layout *layout,
                void (*read_row)(struct tool_table *table)) {
    struct tool_table table;
    table_open(reader, layout, &table);
    while (table_next(&table, layout))
        read_row(&table);
    table_close(&table);
}

#define SPELLING_ADVICE \
    "it is spelled as in the stored history, or else as here; the tool's own file leaves no doubt"

const char *table_naming_title(struct tool_table *table, size_t place) {
    const char *title = csv_cell_at(&table->header, place);
    table->reader->import->may_be_respelled = true;
    if (table->retitled && !table->warned_of_title)
        reader_warn(table->reader,
                    "the tool does not write the title '%s' so, and '%s' is part of a "
                    "name: " SPELLING_ADVICE,
                    table->retitled, title);
    table->warned_of_title |= table->retitled != NULL;
    return title;
}

/* "1,024" is one number, while "128,256" may be two. */
static bool has_padded_group(const char *text) {
    for (const char *zero = text; (zero = strchr(zero + 1, '0'));)
        if (!isdigit((unsigned char)zero[-1]))
            return true;
    return false;
}

const char *table_naming_value(struct tool_table *table, size_t place) {
    const char *value = csv_cell_at(&table->row, place), *rest;
    char mark = table->decimal_mark == ',' ? ',' : '.';
    double number;
    if (!isdigit((unsigned char)*value) || text_consists_of(value, DIGITS) ||
        !local_number_parse(value, mark, &number, &rest) || *rest)
        return value;
    bool is_grouped = !strchr(value, mark) && !strpbrk(value, "eE");
    if (is_grouped && number < 1e15 && has_padded_group(value))
        return reader_format(table->reader, "%.0f", number);
    bool is_doubtful =
        is_grouped || strpbrk(value, ",+") || (number == floor(number) && !table->keeps_numbers);
    if (is_doubtful && !table->warned_of_number)
        reader_warn(table->reader,
                    "a spreadsheet may have rewritten the parameter '%s', which is part of a "
                    "name: " SPELLING_ADVICE,
                    value);
    table->warned_of_number |= is_doubtful;
    return value;
}

size_t table_place(const struct tool_table *table, const char *titles) {
    return place_in(&table->header, titles);
}

const char *table_text(const struct tool_table *table, const char *titles) {
    return csv_cell_at(&table->row, table_place(table, titles));
}

double table_number(struct tool_table *table, const char *text, const char **unit) {
    struct reader *reader = table->reader;
    const char *rest = "";
    double number = NAN;
    if (!table->decimal_mark && table->row.separator == ';' && strchr(text, ','))
        reader_refuse(reader, "the comma in '%s' may be a decimal mark: pass --decimal with . or ,",
                      text);
    if (*text && !text_is_among(text, strlen(text), CSV_NO_VALUE) &&
        (!local_number_parse(text, table->decimal_mark == ',' ? ',' : '.', &number, &rest) ||
         (*rest && !unit)))
        reader_refuse(reader, "the value '%s' is not a number", text);
    if (unit)
        *unit = rest;
    return number;
}

cJSON *table_parameters(struct tool_table *table, const char *prefix,
                        bool (*is_told)(struct tool_table *table, const char *value)) {
    cJSON *parameters = reader_allocated(table->reader, cJSON_CreateObject());
    for (size_t place = 0; parameters && place < table->header.count; place++) {
        const char *value = csv_cell_at(&table->row, place);
        if (!*value ||
            strncasecmp(csv_cell_at(&table->header, place), prefix, strlen(prefix)) != 0 ||
            (is_told && is_told(table, value)))
            continue;
        const char *title = csv_cell_at(&table->header, place);
        if (strchr(title + strlen(prefix), ' ')) /* it was an identifier */
            table->retitled = title;
        const char *key = table_naming_title(table, place) + strlen(prefix);
        reader_allocated(table->reader, cJSON_AddStringToObject(parameters, key,
                                                                table_naming_value(table, place)));
    }
    return parameters;
}
