/* The formats behind reports/render.h. Each function appends to `out`, which the caller checks. */
#pragma once

#include "reports/render.h"

struct renderer {
    const char *name;
    bool (*run)(struct buffer *out, const struct run *run, const struct render_options *options,
                struct error *err);
    bool (*comparison)(struct buffer *out, const struct comparison *comparison,
                       const struct render_options *options, struct error *err);
};

extern const struct renderer text_renderer;
extern const struct renderer json_renderer;
extern const struct renderer markdown_renderer;
extern const struct renderer csv_renderer;
