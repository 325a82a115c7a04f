/* Which files of a folder are opened, by any process on this machine and through any mount. */
#pragma once

#include "core/base/arena.h"

struct openings {
    int events;
    const char **folders; /* by the number of their watch: "", or a path that ends with a slash */
    size_t folder_count;
};

/* Fails where the system allows no more watches. Otherwise the caller has to end it. */
bool openings_begin(struct arena *arena, const char *root, struct openings *openings,
                    struct error *err);
/* Appends their paths from the root. After many thousand opens, the system drops the rest.
 */
bool openings_end(struct arena *arena, struct openings *openings, struct strings *files,
                  struct error *err);
