/* Results as text, JSON, Markdown or CSV. docs/architecture.md says how to add a format. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/checkup.h"

enum format { FORMAT_TEXT, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_CSV };

/* How much of a run is shown. Its circumstances and its failures always are. */
enum scope {
    SCOPE_ALL,
    SCOPE_RANKINGS,
    SCOPE_WINNERS, /* a line for each ranking; JSON and CSV have the whole of it */
};

struct render_options {
    enum format format;
    enum scope scope;
    bool colour;        /* text only */
    bool omits_reasons; /* text only: errors, and why benchmarks failed, were logged already */
    /* The rest are for a comparison in Markdown. With a limit, the least important results are
     * left out, and counted, until it fits. */
    size_t byte_limit; /* 0: none */
    const char *title; /* names the configuration; may be NULL */
    const char *link;  /* the URL of the full report; may be NULL */
    /* Shell text around the command that reproduces the comparison; either may be NULL. */
    const char *reproduce_setup; /* lines before it, such as a git fetch */
    const char *reproduce_flags; /* "--config ci/wick.yml" */
};

/* NULL past the last format. */
const char *format_name(size_t index);
bool format_parse(const char *name, enum format *format, struct error *err);

/* Both append to `out`. */
bool render_run(struct buffer *out, const struct run *run, struct render_options options,
                struct error *err);
bool render_comparison(struct buffer *out, const struct comparison *comparison,
                       struct render_options options, struct error *err);

/* The output of `wick doctor`. */
bool render_checkup(struct buffer *out, const struct checkup *checkup,
                    struct render_options options, struct error *err);

/* A short list of records whose fields are all text, in any format: what a command has done.
 * Set the first two fields and zero the rest. Running out of memory is sticky. */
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

/* What `wick explain` prints: each benchmark's cost, and the functions that changed. */

struct explanation {
    const struct comparison *comparison; /* with rows of instructions and time alone */
    const char **flame_graph_files;      /* one for each row; NULL where it has none */
};

bool render_explanation(struct buffer *out, const struct explanation *explanation,
                        struct render_options options, struct error *err);

/* Writes each row's flame graph into `folder`, under a name made from the benchmark's, and sets
 * flame_graph_files. */
bool explanation_save_graphs(struct arena *arena, struct explanation *explanation,
                             const char *folder, struct error *err);
