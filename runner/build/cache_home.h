/* Where the cache is, and how large it may grow. */
#pragma once

#include "core/base/arena.h"

#include <stdint.h>

struct cache_home {
    const char *directory; /* exists; absolute, with no link, and safe to use unquoted */
    uint64_t limit;        /* bytes */
};

bool cache_home_find(struct arena *arena, struct cache_home *home, struct error *err);
