/* Compares a function's lines between two commits, in which they may have other numbers. */
#pragma once

#include "runner/instructions/profile.h"

/* One function on one side. */
struct function_lines {
    const char *checkout;
    struct line_cost *items; /* in any order, with repeats */
    size_t count;
};

/* The line of `head` whose cost changed most in `direction` (1 or -1), preferring the checkout's
 * own files. `*found` is zeroed when no line is known. Reorders and merges both lists. */
bool lines_find_change(struct function_lines base, struct function_lines head, int direction,
                       struct line_cost *found, struct error *err);
