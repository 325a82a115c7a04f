/* The header row of a CSV of results. */
#pragma once

#include "formats/common/csv_rows.h"

#include <stdint.h>

/* In the order that `wick export` writes them; it leaves out the subject. */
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
