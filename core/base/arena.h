/* Memory that is freed all at once. A function that takes an arena allocates its results there,
 * and the caller frees nothing but the arena. A zeroed arena is ready for use. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

struct arena {
    struct arena_block *blocks;
};

/* Frees everything, and leaves the arena ready for use. */
void arena_release(struct arena *arena);
/* The bytes that it holds. */
size_t arena_size(const struct arena *arena);

/* These return NULL when memory runs out, and only then. New memory is zeroed. */
void *arena_alloc(struct arena *arena, size_t count, size_t size);
void *arena_copy(struct arena *arena, const void *items, size_t count, size_t size);
char *arena_text(struct arena *arena, const char *text);
char *arena_slice(struct arena *arena, const char *text, size_t length);
char *arena_format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);

#define ARENA_NEW(arena, type) ((type *)arena_alloc(arena, 1, sizeof(type)))

/* Copies text that may be NULL, in which case so is the copy. */
bool arena_keep_text(struct arena *arena, const char *text, const char **copy, struct error *err);

/* Grows `array` by one zeroed item and returns it, or NULL. The capacity is implied by `count`,
 * so the array must have been grown from empty by this macro alone. Items may move. */
#define ARENA_APPEND(arena, array, count) \
    ((__typeof__(array))arena_append(arena, &(array), &(count), sizeof *(array)))
void *arena_append(struct arena *arena, void *array_address, size_t *count, size_t size);

/* A growing list of strings, always ended by a NULL once it has an item. */
struct strings {
    const char **items;
    size_t count;
};

/* Lends `text` to the list. A NULL text fails, so the result of arena_format can be passed. */
bool strings_add(struct arena *arena, struct strings *list, const char *text, struct error *err);
bool strings_contain(const struct strings *list, const char *text);

/* Lends each of `items`, which ends with NULL and may be NULL, to the list. */
bool strings_add_all(struct arena *arena, struct strings *list, const char *const *items,
                     struct error *err);
/* As strings_add, unless the list has that text already. */
bool strings_add_once(struct arena *arena, struct strings *list, const char *text,
                      struct error *err);
/* Lends the list each of the `others` that it lacks. */
bool strings_merge(struct arena *arena, struct strings *list, const struct strings *others,
                   struct error *err);
/* Orders byte by byte. */
void strings_sort(struct strings *list);
bool strings_contain_sorted(const struct strings *sorted, const char *text);
