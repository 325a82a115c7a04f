#include "core/base/arena.h"

#include <stdalign.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation gets a block of its own, so that overruns show. */
#ifdef WICK_SANITIZE
enum { BLOCK_SIZE = 0, ALIGNMENT = 1 };
#else
enum { BLOCK_SIZE = 16 * 1024, ALIGNMENT = alignof(max_align_t) };
#endif

struct arena_block {
    struct arena_block *next;
    size_t used;
    size_t size;
    alignas(max_align_t) char bytes[];
};

void arena_release(struct arena *arena) {
    while (arena->blocks) {
        struct arena_block *next = arena->blocks->next;
        free(arena->blocks);
        arena->blocks = next;
    }
}

size_t arena_size(const struct arena *arena) {
    size_t size = 0;
    for (const struct arena_block *block = arena->blocks; block; block = block->next)
        size += block->size;
    return size;
}

static struct arena_block *add_block(struct arena *arena, size_t needed) {
    bool is_large = needed > BLOCK_SIZE / 4;
    size_t size = is_large ? needed : BLOCK_SIZE;
    struct arena_block *block = calloc(1, sizeof *block + size);
    if (!block)
        return NULL;
    block->size = size;
    /* A large block is full at once, so the one being filled stays in front. */
    struct arena_block **place = is_large && arena->blocks ? &arena->blocks->next : &arena->blocks;
    block->next = *place;
    *place = block;
    return block;
}

void *arena_alloc(struct arena *arena, size_t count, size_t size) {
    if (size && count > SIZE_MAX / 2 / size)
        return NULL;
    size_t needed = (count * size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    struct arena_block *block = arena->blocks;
    if (!block || block->size - block->used < needed)
        block = add_block(arena, needed);
    if (!block)
        return NULL;
    block->used += needed;
    return block->bytes + block->used - needed;
}

void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size) {
    void *copy = arena_alloc(arena, count, size);
    if (copy && count)
        memcpy(copy, items, count * size);
    return copy;
}

char *arena_text(struct arena *arena, const char *text) {
    return arena_slice(arena, text, strlen(text));
}

bool arena_keep_text(struct arena *arena, const char *text, const char **copy, struct error *err) {
    *copy = text ? arena_text(arena, text) : NULL;
    return !text || *copy || fail_memory(err);
}

char *arena_slice(struct arena *arena, const char *text, size_t length) {
    char *copy = arena_alloc(arena, length + 1, 1);
    if (copy && length)
        memcpy(copy, text, length);
    return copy;
}

char *arena_format(struct arena *arena, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *text = length < 0 ? NULL : arena_alloc(arena, (size_t)length + 1, 1);
    if (!text)
        return NULL;
    va_start(arguments, format);
    vsnprintf(text, (size_t)length + 1, format, arguments);
    va_end(arguments);
    return text;
}

/* Capacities are powers of two, plus one zeroed item that ends a list of pointers. */
void *arena_append(struct arena *arena, void *array_address, size_t *count, size_t size) {
    char *items;
    memcpy(&items, array_address, sizeof items);
    bool is_full = (*count & (*count - 1)) == 0;
    if (is_full) {
        char *grown = arena_alloc(arena, (*count ? *count * 2 : 1) + 1, size);
        if (!grown)
            return NULL;
        if (*count)
            memcpy(grown, items, *count * size);
        items = grown;
        memcpy(array_address, &items, sizeof items);
    }
    return memset(items + (*count)++ * size, 0, size);
}

bool strings_add(struct arena *arena, struct strings *list, const char *text, struct error *err) {
    const char **slot = text ? ARENA_APPEND(arena, list->items, list->count) : NULL;
    if (!slot)
        return fail_memory(err);
    *slot = text;
    return true;
}

bool strings_contain(const struct strings *list, const char *text) {
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i], text) == 0)
            return true;
    return false;
}

bool strings_add_all(struct arena *arena, struct strings *list, const char *const *items,
                     struct error *err) {
    for (; items && *items; items++)
        if (!strings_add(arena, list, *items, err))
            return false;
    return true;
}

bool strings_add_once(struct arena *arena, struct strings *list, const char *text,
                      struct error *err) {
    return (text && strings_contain(list, text)) || strings_add(arena, list, text, err);
}

bool strings_merge(struct arena *arena, struct strings *list, const struct strings *others,
                   struct error *err) {
    for (size_t i = 0; i < others->count; i++)
        if (!strings_add_once(arena, list, others->items[i], err))
            return false;
    return true;
}

static int by_text(const void *left, const void *right) {
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void strings_sort(struct strings *list) {
    if (list->count)
        qsort(list->items, list->count, sizeof *list->items, by_text);
}

bool strings_contain_sorted(const struct strings *sorted, const char *text) {
    return sorted->count &&
           bsearch(&text, sorted->items, sorted->count, sizeof *sorted->items, by_text);
}
