/* A hash table from names to pointers, so that reading a file takes linear time. */
#pragma once

#include "core/base/buffer.h"

/* A zeroed index is empty. */
struct name_index {
    struct arena arena;
    struct index_slot *slots;
    size_t capacity;
    size_t count;
    unsigned char seed[16]; /* random, so that no file can be made to collide */
    struct buffer key;
};

/* A name within a group. `owner` is only compared, and a NULL `scope` equals "". */
struct index_key {
    const void *owner;
    const char *scope;
    const char *name;
};

/* Where the key's value is kept: it holds NULL for a new key, and stays valid until the next call.
 * NULL when memory runs out. */
void **name_index_slot(struct name_index *index, struct index_key key);
void name_index_release(struct name_index *index);
