/* A static site's results by commit, with which a page sets any two commits side by side. They are
 * gathered one series at a time. */
#pragma once

#include "reports/dashboard/data.h"

enum { COMMITS_PER_FILE = 64 };

struct values {
    const struct history *history;
    struct buffer *files; /* for each, the items of a JSON array */
    size_t file_count;
};

/* Release them even after a failure. */
bool values_begin(struct values *values, const struct history *history, struct error *err);
/* Running out of memory shows in the buffers that are written later. */
void values_add_series(struct values *values, const struct series *series);
void values_release(struct values *values);

/* Appends one whole file. */
void values_write(struct buffer *out, const struct values *values, size_t file);
