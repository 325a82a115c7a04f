#include "formats/common/csv_table.h"

#include "formats/common/reader.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* A title is compared by its letters and digits alone. A column's own wins over the others. */
static const struct {
    const char *title;
    const char *others;
} columns[COLUMN_COUNT] = {
    [COLUMN_COMMIT] = {"commit", "commits|sha|rev|revision|hash|commitid|commitsha|commithash|"
                                 "gitsha|gitcommit"},
    [COLUMN_BENCHMARK] = {"benchmark", "benchmarks|benchmarkname|bench|name|test"},
    [COLUMN_VALUE] = {"value", "values|result|median|mean|score"},
    [COLUMN_UNIT] = {"unit", "units"},
    [COLUMN_METRIC] = {"metric", "measure"},
    [COLUMN_BETTER] = {"better", "direction"},
    [COLUMN_FAILURE] = {"failure", ""},
    [COLUMN_DATE] = {"date", "commitdate|timestamp"},
    [COLUMN_RUN] = {"run_id", "runid"},
    [COLUMN_DETAILS] = {"wick_details", "wickdetails"},
    [COLUMN_SUBJECT] = {"subject", "message|commitmessage"},
    [COLUMN_MACHINE] = {"machine", "testbed"},
};

const char *csv_column_title(enum column column) {
    return columns[column].title;
}

enum fit { FIT_NONE, FIT_OTHER_TITLE, FIT_OWN_TITLE };

static enum fit fit_of(const char *title, enum column column) {
    char letters[32];
    size_t length = 0;
    for (; *title && !strchr("([", *title) && length < sizeof letters; title++)
        if (isalnum((unsigned char)*title))
            letters[length++] = *title;
    if (text_is_among(letters, length, columns[column].title))
        return FIT_OWN_TITLE;
    return text_is_among(letters, length, columns[column].others) ? FIT_OTHER_TITLE : FIT_NONE;
}

static void place_column(const struct csv_rows *row, enum column column,
                         struct csv_header *header) {
    enum fit best = FIT_NONE;
    bool is_tied = false;
    header->places[column] = COLUMN_ABSENT;
    for (size_t place = 0; place < row->count; place++) {
        enum fit fit = fit_of(csv_cell_at(row, place), column);
        if (fit > best)
            header->places[column] = place;
        if (fit && fit >= best) {
            is_tied = fit == best;
            best = fit;
        }
    }
    if (is_tied)
        header->ambiguous = column;
}

static bool read_titles(const struct csv_rows *row, struct csv_header *header) {
    *header = (struct csv_header){
        .separator = row->separator, .width = row->width, .ambiguous = COLUMN_COUNT};
    for (enum column column = 0; column < COLUMN_COUNT; column++)
        place_column(row, column, header);
    const char *unit = strpbrk(csv_cell_at(row, header->places[COLUMN_VALUE]), "([");
    if (unit)
        (void)snprintf(header->unit, sizeof header->unit, "%.*s", (int)strcspn(unit + 1, ")]"),
                       unit + 1);
    return header->places[COLUMN_BENCHMARK] != COLUMN_ABSENT &&
           header->places[COLUMN_VALUE] != COLUMN_ABSENT;
}

bool csv_header_parse(const char *line, struct csv_header *header) {
    bool found = false;
    if (strlen(line) > CSV_HEADER_SIZE_LIMIT)
        return false;
    for (const char *separator = CSV_SEPARATORS; *separator && !found; separator++) {
        if (!strchr(line, *separator))
            continue;
        struct csv_rows row = {.cursor = line, .separator = *separator};
        found = csv_next_row(&row) && read_titles(&row, header);
        buffer_release(&row.cells);
    }
    return found;
}
