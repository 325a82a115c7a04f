#include "core/base/arena.h"

#include <stdlib.h>
#include <string.h>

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
