#include "runner/instructions/explain.h"

#include "runner/instructions/call_graph.h"

#include <string.h>

enum { DEEPEST_STACK = 120 };

/* Far less than a pixel. It also bounds the size of the tree. */
static const double SMALLEST_SHARE = 1e-4;

struct unfolding {
    struct arena *arena;
    struct call_graph graph;
    int side;
};

static struct frame *child_named(struct arena *arena, struct frame *parent, const char *function) {
    struct frame **link = &parent->children;
    while (*link && strcmp((*link)->function, function) < 0)
        link = &(*link)->next;
    if (*link && strcmp((*link)->function, function) == 0)
        return *link;
    struct frame *child = ARENA_NEW(arena, struct frame);
    if (child) {
        *child = (struct frame){.function = function, .next = *link};
        *link = child;
    }
    return child;
}

static bool unfold(const struct unfolding *unfolding, size_t index, double share,
                   struct frame *parent, unsigned depth) {
    const struct call_graph *graph = &unfolding->graph;
    const struct context *context = &graph->profile->contexts[index];
    double total = share * graph->nodes[index].total;
    if (total <= 0)
        return true;
    struct frame *frame = parent;
    if (strcmp(parent->function, context->function) != 0) {
        if (!(frame = child_named(unfolding->arena, parent, context->function)))
            return false;
        frame->total[unfolding->side] += total;
    }
    frame->own[unfolding->side] += share * context->own;
    if (total < SMALLEST_SHARE * graph->profile->total || depth == DEEPEST_STACK)
        return true;
    for (size_t i = 0; i < context->call_count; i++)
        if (!unfold(unfolding, context->calls[i].callee, share * call_graph_share(graph, index, i),
                    frame, depth + 1))
            return false;
    return true;
}

static bool add_side(struct arena *arena, const struct profile *profile, int side,
                     struct frame *root, struct error *err) {
    struct unfolding unfolding = {.arena = arena, .side = side};
    if (!call_graph_build(arena, profile, &unfolding.graph, err))
        return false;
    root->total[side] = profile->total;
    for (size_t i = 0; i < profile->context_count; i++)
        if (unfolding.graph.nodes[i].incoming == 0 && !unfold(&unfolding, i, 1, root, 0))
            return fail_memory(err);
    return true;
}

static bool only_passes_through(const struct frame *frame) {
    return frame->children && !frame->children->next &&
           frame->own[FRAME_BASE] + frame->own[FRAME_HEAD] == 0;
}

bool stacks_unfold(struct arena *arena, const struct profile *base, const struct profile *head,
                   struct frame **root, struct error *err) {
    if (!(*root = ARENA_NEW(arena, struct frame)))
        return fail_memory(err);
    (*root)->function = ALL_STACKS;
    if (!add_side(arena, base, FRAME_BASE, *root, err) ||
        !add_side(arena, head, FRAME_HEAD, *root, err))
        return false;
    while (only_passes_through(*root))
        *root = (*root)->children;
    return true;
}
