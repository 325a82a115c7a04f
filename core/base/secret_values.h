/* Which values of an environment are secrets. For core/base/secrets.c alone. */
#pragma once

#include "core/base/arena.h"

enum {
    SHORTEST_SECRET = 4,
    /* Other text holds this much of a secret by chance only if that part is a plain word... */
    SHORTEST_RANDOM = 8,
    /* ...and this much not even then. */
    SHORTEST_PLAIN = 16,
};

struct secret {
    const char *variable;
    const char *value;
    bool has_public_parts; /* such as a URL's host, so only the whole is secret */
};

struct secrets {
    struct secret *items;
    size_t count;
};

/* False when memory runs out. It makes no error, since errors are masked. */
bool secrets_find(struct arena *arena, char *const *environment, struct secrets *secrets);

/* Whether the bytes have more than one of lower case, digits, and capitals after the first byte. */
bool looks_random(const char *bytes, size_t size);
