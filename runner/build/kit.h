/* What wick lends to a build: libwick compiled for its toolchain, the linker wrapper that makes
 * code layouts, the sources of the codec matrix, and the launcher of commands. */
#pragma once

#include "runner/build/cache.h"
#include "runner/build/toolchain.h"

struct kit {
    struct cache_lease *lease; /* the caller closes it */
    const char *heap_counter;  /* may be NULL */
    const char *problem;       /* why libwick is missing, if it was wanted; else NULL */
};

/* A toolchain that cannot compile libwick is no error, since the build may not need it. */
bool kit_open(struct arena *arena, const struct toolchain *toolchain, const struct variant *variant,
              bool wants_libwick, struct kit *kit, struct error *err);
/* Adds WICK_CFLAGS, WICK_LIBS and WICK_CODECS. */
bool kit_add_variables(struct arena *arena, const struct kit *kit, struct strings *environment,
                       struct error *err);
