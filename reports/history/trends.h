/* `wick history`: trends and change points in each format. */
#pragma once

#include "core/model/history.h"
#include "reports/render.h"

/* Appends every series that has points; with a `metric`, only those of that metric. */
bool render_history(struct buffer *out, const struct history *history, const char *metric,
                    struct render_options options, struct error *err);
