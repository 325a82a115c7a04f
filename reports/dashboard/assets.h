/* The files of the dashboard that are the same for every project. Their sources are in web/. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/embedded.h"

struct asset {
    const char *name;
    const char *preamble;
    const struct embedded_file *parts; /* joined in order */
};

/* Ends with a NULL name. */
extern const struct asset assets[];

/* Appends the file; false if there is none of that name. */
bool asset_write(struct buffer *out, const char *name);
