/* More that can be done with a `struct strings`. */
#pragma once

#include "core/arena.h"

/* Lends each of `items`, which ends with NULL and may be NULL, to the list. */
bool strings_add_all(struct arena *arena, struct strings *list, const char *const *items,
                     struct error *err);
/* Orders byte by byte. */
void strings_sort(struct strings *list);
bool strings_contain_sorted(const struct strings *sorted, const char *text);
