/* Results as text, JSON, Markdown or CSV. A new format is one file and one row in render.c. */
#pragma once

#include "core/buffer.h"
#include "core/comparison.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_CSV };

struct render_options {
    enum format format;
    bool colour;
};

bool format_parse(const char *name, enum format *format, struct error *err);

/* Both append to `out`. */
bool render_run(struct buffer *out, const struct run *run, struct render_options options,
                struct error *err);
bool render_comparison(struct buffer *out, const struct comparison *comparison,
                       struct render_options options, struct error *err);
