/* What two profiles say about a change: its causes, and its flame graph. */
#pragma once

#include "core/model/comparison.h"
#include "runner/instructions/profile.h"

/* Compares a function's lines between two commits, in which they may have other numbers.
 * One function on one side. */
struct function_lines {
    const char *checkout;
    struct line_cost *items; /* in any order, with repeats */
    size_t count;
};

/* The line of `head` whose cost changed most in `direction` (1 or -1), preferring the checkout's
 * own files. `*found` is zeroed when no line is known. Reorders and merges both lists. */
bool lines_find_change(struct function_lines base, struct function_lines head, int direction,
                       struct line_cost *found, struct error *err);

/* Which functions, and which of their lines, account for the difference between two profiles. */

enum { MOST_CAUSES = 20 };

/* Largest change of own cost first. Of sampled profiles, only the changes that stand out from the
 * noise. The causes do not point into the profiles. */
bool causes_find(struct arena *arena, const struct profile *base, const struct profile *head,
                 struct cause **causes, size_t *count, struct error *err);

/* Two profiles' call graphs, unfolded into one tree of stacks. */

enum { FRAME_BASE, FRAME_HEAD };

/* Costs are per operation, and indexed by side. */
struct frame {
    const char *function; /* lent by a profile */
    double own[2];
    double total[2];        /* with callees, also those too small to have a frame */
    struct frame *children; /* the first; they are in order of name */
    struct frame *next;
};

/* The root is the deepest frame that every stack passes through, or else one named "all stacks". */
bool stacks_unfold(struct arena *arena, const struct profile *base, const struct profile *head,
                   struct frame **root, struct error *err);

/* A differential flame graph: one SVG document, with no script and no outside reference. */
bool flame_graph_draw(struct arena *arena, const char *title, const struct profile *base,
                      const struct profile *head, const char **svg, struct error *err);
