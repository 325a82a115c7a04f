/* What `wick explain` prints: each benchmark's instructions, and the functions that changed. */
#pragma once

#include "reports/render.h"

struct explanation {
    const struct comparison *comparison; /* with rows of instructions alone */
    const char **flame_graph_files;      /* one for each row; NULL where it has none */
};

bool render_explanation(struct buffer *out, const struct explanation *explanation,
                        struct render_options options, struct error *err);

/* Writes each row's flame graph into `folder`, under a name made from the benchmark's, and sets
 * flame_graph_files. */
bool explanation_save_graphs(struct arena *arena, struct explanation *explanation,
                             const char *folder, struct error *err);
