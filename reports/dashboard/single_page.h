/* One comparison as one HTML file that needs nothing else, to keep with a CI run. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/comparison.h"

/* Appends the page to `out`. `repository_url` ("https://github.com/owner/name") gives the links
 * to commits, and may be NULL. */
bool dashboard_single_page(struct buffer *out, const struct comparison *comparison,
                           const char *repository_url, struct error *err);
