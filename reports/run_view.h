/* A run laid out for people: the tables that the text and Markdown formats both show. */
#pragma once

#include "core/model/run.h"
#include "reports/table.h"

struct run_section {
    const char *title; /* unescaped */
    struct table table;
};

struct run_view {
    struct arena arena;
    struct run_section *sections;
    size_t section_count;
    struct strings libraries; /* each once */
};

/* The caller releases the view, also after a failure. Failed measurements are not in it. */
bool run_view_build(const struct run *run, struct run_view *view, struct error *err);
void run_view_release(struct run_view *view);
