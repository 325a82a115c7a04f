/* Code layouts. Where code lands in memory moves its time by a few percent, and does so stably, so
 * each program is linked several times and every process runs a random one.
 *
 * During the build, scripts/link.sh leaves a folder under $WICK_LAYOUTS for each program linked
 * with $WICK_LIBS: a copy of it named `original`, and the layouts, named by their digits. */
#pragma once

#include "runner/build/walk.h"

enum { LAYOUT_COUNT = 8 };

/* Puts the layouts beside each file of the checkout that equals an original, wherever the build
 * has moved or copied it. `*placed` says whether there was any. */
bool layouts_place(struct arena *arena, const char *store, const struct walk *checkout,
                   bool *placed, struct error *err);
