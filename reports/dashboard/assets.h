/* The files of the dashboard that are the same for every project. Their sources are in web/. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/embedded.h"
#include "core/model/comparison.h"

struct asset {
    const char *name;
    const char *preamble;
    const struct embedded_file *parts; /* joined in order */
};

/* Ends with a NULL name. */
extern const struct asset assets[];

/* Appends the file; false if there is none of that name. */
bool asset_write(struct buffer *out, const char *name);

/* One comparison as one HTML file that needs nothing else, to keep with a CI run.
 * Appends the page to `out`. `repository_url` ("https://github.com/owner/name") gives the links
 * to commits, and may be NULL. */
bool dashboard_single_page(struct buffer *out, const struct comparison *comparison,
                           const char *repository_url, struct error *err);
