/* A short list of records whose fields are all text, in any format: what a command has done. */
#pragma once

#include "reports/render.h"

/* Set the first two fields and zero the rest. Running out of memory is sticky. */
struct listing {
    const char *name;           /* the array's key in JSON */
    const char *const *columns; /* ends with NULL */
    struct arena arena;
    struct strings cells;
    bool failed;
};

/* Copies the next cell; rows fill from the left. */
void listing_add(struct listing *listing, const char *text);
/* Appends the listing to `out`, and releases it. */
bool listing_finish(struct buffer *out, struct listing *listing, struct render_options options,
                    struct error *err);
