#include "formats/common/reader.h"

#include <sodium.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CAPACITY = 64 };

struct index_slot {
    uint64_t hash;
    const char *key; /* NULL: free */
    size_t size;
    void *value;
};

/* The slot that holds the wanted key, or the free one where it belongs. */
static struct index_slot *probe(const struct name_index *index, const struct index_slot *wanted) {
    for (uint64_t at = wanted->hash;; at++) {
        struct index_slot *slot = &index->slots[at % index->capacity];
        if (!slot->key || (slot->hash == wanted->hash && slot->size == wanted->size &&
                           memcmp(slot->key, wanted->key, wanted->size) == 0))
            return slot;
    }
}

static bool grow(struct name_index *index) {
    struct index_slot *old = index->slots;
    size_t old_capacity = index->capacity;
    size_t capacity = old_capacity ? old_capacity * 2 : FIRST_CAPACITY;
    struct index_slot *slots = calloc(capacity, sizeof *slots);
    if (!slots)
        return false;
    if (!old)
        randombytes_buf(index->seed, sizeof index->seed);
    index->slots = slots;
    index->capacity = capacity;
    for (size_t i = 0; old && i < old_capacity; i++)
        if (old[i].key)
            *probe(index, &old[i]) = old[i];
    free(old);
    return true;
}

void **name_index_slot(struct name_index *index, struct index_key key) {
    buffer_truncate(&index->key, 0);
    buffer_add(&index->key, &key.owner, sizeof key.owner);
    buffer_add_text(&index->key, key.scope ? key.scope : "");
    buffer_add_char(&index->key, '\0');
    buffer_add_text(&index->key, key.name);
    if (index->key.failed || (index->count * 2 >= index->capacity && !grow(index)))
        return NULL;

    struct index_slot wanted = {.key = index->key.data, .size = index->key.size};
    crypto_shorthash((unsigned char *)&wanted.hash, (const unsigned char *)wanted.key, wanted.size,
                     index->seed);
    struct index_slot *slot = probe(index, &wanted);
    if (!slot->key) {
        wanted.key = arena_copy(&index->arena, wanted.key, wanted.size, 1);
        if (!wanted.key)
            return NULL;
        *slot = wanted;
        index->count++;
    }
    return &slot->value;
}

void name_index_release(struct name_index *index) {
    arena_release(&index->arena);
    buffer_release(&index->key);
    free(index->slots);
    *index = (struct name_index){0};
}
