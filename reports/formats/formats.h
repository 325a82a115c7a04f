/* The formats behind reports/render.h. Each function appends to `out`, which the caller checks. */
#pragma once

#include "reports/failures.h"
#include "reports/render.h"
#include "reports/table.h"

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

/* A run laid out for people: the tables that the text and Markdown formats both show. */

struct run_section {
    const char *title; /* unescaped */
    struct table table;
};

struct run_view {
    struct arena arena;
    struct run_section *sections;
    size_t section_count;
    struct strings libraries; /* each once */
    struct strings notes;     /* how to read the rankings; unescaped */
    struct shared_failures skipped;
    struct shared_failures failed;
};

/* The caller releases the view, also after a failure. */
bool run_view_build(const struct run *run, enum scope scope, struct run_view *view,
                    struct error *err);
void run_view_release(struct run_view *view);
