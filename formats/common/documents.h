/* The JSON in a file, found among whatever else was printed. */
#pragma once

#include "core/base/json.h"
#include "formats/common/reader.h"

struct documents {
    cJSON *list; /* an array of them; the caller deletes it */
    /* These count only if the file turns out to be JSON, and not text with some JSON in it. */
    unsigned damaged_line; /* the first that is not valid; 0: none */
    unsigned cut_line;     /* where one ends early; its whole entries are in the list */
    unsigned stray_line;   /* the first with other output between two entries */
};

/* A document starts a line, or follows data.js's assignment. NaN and Infinity are read as null. */
void documents_find(struct reader *reader, struct documents *documents);
