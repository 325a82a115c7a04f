/* More that can be done with a `struct strings`. */
#pragma once

#include "core/base/arena.h"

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
