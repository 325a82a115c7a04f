/* Headers that a checkout has, while its build took an installed copy, and that may be either the
 * project's own or a fallback for a dependency's. Between commits in which they are the same, they
 * hide nothing. */
#pragma once

#include "runner/survey/inventory.h"

struct spare_headers {
    struct spare_header {
        const char *own;       /* from the checkout's root */
        const char *installed; /* what was taken for it, or for one that includes it */
    } * items;
    size_t count;
    bool are_all_code; /* the build compiled nothing else of the checkout's but benchmarks */
};

/* Adds one, unless it is there. */
bool spare_headers_add(struct arena *arena, struct spare_headers *headers,
                       struct spare_header header, struct error *err);
/* Adds the headers that they include, but for those `used` (sorted, from the root), and writes them
 * all down beside the checkout. */
bool spare_headers_list(struct arena *arena, struct spare_headers *headers,
                        const struct inventory *inventory, const struct strings *used,
                        const char *cache, struct error *err);

/* Fails if a spare header of the `head` checkout is one of the `older` too, with other contents. A
 * head that `stands_alone` also fails if they are all the code that there is to measure. `older`
 * may be NULL. */
bool spare_headers_check(const char *older, const char *head, bool stands_alone, struct error *err);
