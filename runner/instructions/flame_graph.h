/* A differential flame graph: one SVG document, with no script and no outside reference. */
#pragma once

#include "runner/instructions/profile.h"

bool flame_graph_draw(struct arena *arena, const char *title, const struct profile *base,
                      const struct profile *head, const char **svg, struct error *err);
