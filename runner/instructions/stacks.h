/* Two profiles' call graphs, unfolded into one tree of stacks. */
#pragma once

#include "runner/instructions/profile.h"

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
