/* Folders that are filled once and then found by a key, shared by every wick process of a user. */
#pragma once

#include "core/base/arena.h"
#include "core/base/hash.h"

#include <stdint.h>

/* Where the cache is, and how large it may grow. */

struct cache_home {
    const char *directory; /* exists; absolute, with no link, and safe to use unquoted */
    uint64_t limit;        /* bytes */
};

bool cache_home_find(struct arena *arena, struct cache_home *home, struct error *err);

struct cache_order {
    struct digest key;
    bool refill; /* ignore what the cache holds */
    /* Fills an empty folder. If it fails, or the process dies, nothing is kept. It clears
     * `*reusable` when the contents do not answer to the key: they then serve this lease alone. */
    bool (*fill)(void *context, const char *directory, bool *reusable, struct error *err);
    void *context;
};

/* The right to use one folder, which is neither evicted nor refilled meanwhile. */
struct cache_lease {
    const char *directory; /* of the same length for every key */
    bool was_cached;

    struct arena arena;
    struct cache_home home;
    int locks;
};

/* Waits while another process fills the same key. The caller closes the lease. */
bool cache_open(const struct cache_order *order, struct cache_lease **lease, struct error *err);
/* Removes files that were added to the folder, and drops it with a warning if any were changed.
 * Closing NULL is allowed. */
void cache_close(struct cache_lease *lease);
