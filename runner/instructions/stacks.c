/* Callgrind records calls between contexts, not whole stacks. A call that would close a cycle is
 * dropped, which folds recursion into its outermost level, and a context with several callers is
 * shared among them by what each call cost. Every instruction then lies on exactly one stack. */
#include "runner/instructions/stacks.h"

#include <string.h>

enum { DEEPEST_SEARCH = 2000, DEEPEST_STACK = 120 };

/* Far less than a pixel. It also bounds the size of the tree. */
static const double SMALLEST_SHARE = 1e-4;

struct node {
    enum { UNSEEN, OPEN, CLOSED } state;
    bool has_caller;
    bool *follows;   /* for each call */
    double incoming; /* the cost of the calls that are followed to here */
    double total;    /* with its share of its callees */
};

struct graph {
    struct arena *arena;
    const struct profile *profile;
    struct node *nodes;
    int side;
    size_t *closing_order; /* callees come before their callers */
    size_t closed_count;
};

static bool cut_cycles(struct graph *graph, size_t index, unsigned depth) {
    const struct context *context = &graph->profile->contexts[index];
    struct node *node = &graph->nodes[index];
    node->state = OPEN;
    if (!(node->follows = arena_alloc(graph->arena, context->call_count + 1, sizeof(bool))))
        return false;
    for (size_t i = 0; i < context->call_count && depth < DEEPEST_SEARCH; i++) {
        const struct call *call = &context->calls[i];
        struct node *callee = &graph->nodes[call->callee];
        if (callee->state == OPEN || call->cost <= 0)
            continue;
        node->follows[i] = true;
        callee->incoming += call->cost;
        if (callee->state == UNSEEN && !cut_cycles(graph, call->callee, depth + 1))
            return false;
    }
    node->state = CLOSED;
    graph->closing_order[graph->closed_count++] = index;
    return true;
}

/* Entry points first, so that a cycle is cut where it closes and not where it is entered. */
static bool cut_all_cycles(struct graph *graph) {
    const struct profile *profile = graph->profile;
    for (size_t i = 0; i < profile->context_count; i++)
        for (size_t j = 0; j < profile->contexts[i].call_count; j++)
            graph->nodes[profile->contexts[i].calls[j].callee].has_caller = true;
    for (int called = 0; called < 2; called++)
        for (size_t i = 0; i < profile->context_count; i++)
            if (graph->nodes[i].state == UNSEEN && graph->nodes[i].has_caller == called &&
                !cut_cycles(graph, i, 0))
                return false;
    return true;
}

/* The part of its callee that a call stands for. */
static double share_of(const struct graph *graph, size_t caller, size_t call_index) {
    const struct call *call = &graph->profile->contexts[caller].calls[call_index];
    bool follows = graph->nodes[caller].follows[call_index];
    return follows ? call->cost / graph->nodes[call->callee].incoming : 0;
}

static void add_up(struct graph *graph) {
    for (size_t i = 0; i < graph->closed_count; i++) {
        size_t index = graph->closing_order[i];
        const struct context *context = &graph->profile->contexts[index];
        double total = context->own;
        for (size_t j = 0; j < context->call_count; j++)
            total += share_of(graph, index, j) * graph->nodes[context->calls[j].callee].total;
        graph->nodes[index].total = total;
    }
}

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

static bool unfold(const struct graph *graph, size_t index, double share, struct frame *parent,
                   unsigned depth) {
    const struct context *context = &graph->profile->contexts[index];
    double total = share * graph->nodes[index].total;
    if (total <= 0)
        return true;
    struct frame *frame = parent;
    if (strcmp(parent->function, context->function) != 0) {
        if (!(frame = child_named(graph->arena, parent, context->function)))
            return false;
        frame->total[graph->side] += total;
    }
    frame->own[graph->side] += share * context->own;
    if (total < SMALLEST_SHARE * graph->profile->total || depth == DEEPEST_STACK)
        return true;
    for (size_t i = 0; i < context->call_count; i++)
        if (!unfold(graph, context->calls[i].callee, share * share_of(graph, index, i), frame,
                    depth + 1))
            return false;
    return true;
}

static bool add_side(struct arena *arena, const struct profile *profile, int side,
                     struct frame *root) {
    size_t count = profile->context_count;
    struct graph graph = {.arena = arena, .profile = profile, .side = side};
    graph.nodes = arena_alloc(arena, count + 1, sizeof *graph.nodes);
    graph.closing_order = arena_alloc(arena, count + 1, sizeof *graph.closing_order);
    if (!graph.nodes || !graph.closing_order || !cut_all_cycles(&graph))
        return false;
    add_up(&graph);
    root->total[side] = profile->total;
    for (size_t i = 0; i < count; i++)
        if (graph.nodes[i].incoming == 0 && !unfold(&graph, i, 1, root, 0))
            return false;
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
    /* With a space, it is no C function's name. */
    (*root)->function = "all stacks";
    if (!add_side(arena, base, FRAME_BASE, *root) || !add_side(arena, head, FRAME_HEAD, *root))
        return fail_memory(err);
    while (only_passes_through(*root))
        *root = (*root)->children;
    return true;
}
