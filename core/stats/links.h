/* Chains of ratios: from "B is 1.1 times A" and "C is 0.9 times B" to one level for each. */
#pragma once

#include "core/base/arena.h"

struct link {
    size_t item;
    size_t reference;
    double ratio; /* item over reference; positive */
};

struct linked_level {
    double level; /* over the first reference of its chain; 0: no link mentions the item */
    size_t chain; /* levels compare within a chain; numbered from 0 */
};

/* Gives one level for each of `item_count` items. An item takes the median of what its links to
 * items nearer the first reference say. NULL when memory runs out. */
struct linked_level *links_resolve(struct arena *arena, const struct link *links, size_t link_count,
                                   size_t item_count, size_t *chain_count);
