#include "runner/instructions/call_graph.h"

#include "core/base/text.h"

enum { DEEPEST_SEARCH = 2000 };

static bool cut_cycles(struct arena *arena, struct call_graph *graph, size_t index,
                       unsigned depth) {
    const struct context *context = &graph->profile->contexts[index];
    struct call_node *node = &graph->nodes[index];
    node->state = NODE_OPEN;
    if (!(node->follows = arena_alloc(arena, context->call_count + 1, sizeof(bool))))
        return false;
    for (size_t i = 0; i < context->call_count && depth < DEEPEST_SEARCH; i++) {
        const struct call *call = &context->calls[i];
        struct call_node *callee = &graph->nodes[call->callee];
        if (callee->state == NODE_OPEN || call->cost <= 0)
            continue;
        node->follows[i] = true;
        callee->incoming += call->cost;
        if (callee->state == NODE_UNSEEN && !cut_cycles(arena, graph, call->callee, depth + 1))
            return false;
    }
    node->state = NODE_CLOSED;
    graph->order[graph->ordered_count++] = index;
    return true;
}

/* Entry points first, so that a cycle is cut where it closes and not where it is entered. */
static bool cut_all_cycles(struct arena *arena, struct call_graph *graph) {
    const struct profile *profile = graph->profile;
    for (size_t i = 0; i < profile->context_count; i++)
        for (size_t j = 0; j < profile->contexts[i].call_count; j++)
            graph->nodes[profile->contexts[i].calls[j].callee].has_caller = true;
    for (int called = 0; called < 2; called++)
        for (size_t i = 0; i < profile->context_count; i++)
            if (graph->nodes[i].state == NODE_UNSEEN && graph->nodes[i].has_caller == called &&
                !cut_cycles(arena, graph, i, 0))
                return false;
    return true;
}

double call_graph_share(const struct call_graph *graph, size_t caller, size_t call_index) {
    const struct call *call = &graph->profile->contexts[caller].calls[call_index];
    bool follows = graph->nodes[caller].follows[call_index];
    return follows ? call->cost / graph->nodes[call->callee].incoming : 0;
}

static void add_up(struct call_graph *graph) {
    for (size_t i = 0; i < graph->ordered_count; i++) {
        size_t index = graph->order[i];
        const struct context *context = &graph->profile->contexts[index];
        double total = context->own;
        for (size_t j = 0; j < context->call_count; j++)
            total +=
                call_graph_share(graph, index, j) * graph->nodes[context->calls[j].callee].total;
        graph->nodes[index].total = total;
    }
}

bool call_graph_build(struct arena *arena, const struct profile *profile, struct call_graph *graph,
                      struct error *err) {
    *graph = (struct call_graph){
        .profile = profile,
        .nodes = arena_alloc(arena, profile->context_count + 1, sizeof *graph->nodes),
        .order = arena_alloc(arena, profile->context_count + 1, sizeof *graph->order)};
    if (!graph->nodes || !graph->order || !cut_all_cycles(arena, graph))
        return fail_memory(err);
    add_up(graph);
    return true;
}

bool call_graph_find_callers(struct arena *arena, const struct call_graph *graph,
                             const char *function, struct line_cost **lines, size_t *count,
                             struct error *err) {
    /* The function's cost at or under each context that no line has taken yet. */
    double *unclaimed = arena_alloc(arena, graph->ordered_count + 1, sizeof *unclaimed);
    if (!unclaimed)
        return fail_memory(err);
    for (size_t i = 0; i < graph->ordered_count; i++) {
        size_t index = graph->order[i];
        const struct context *context = &graph->profile->contexts[index];
        unclaimed[index] = text_equal(context->function, function) ? context->own : 0;
        for (size_t j = 0; j < context->call_count; j++) {
            const struct call *call = &context->calls[j];
            double cost = call_graph_share(graph, index, j) * unclaimed[call->callee];
            if (!call->file || cost == 0) {
                unclaimed[index] += cost;
                continue;
            }
            struct line_cost *line = ARENA_APPEND(arena, *lines, *count);
            if (!line)
                return fail_memory(err);
            *line = (struct line_cost){call->file, call->line, cost};
        }
    }
    return true;
}
