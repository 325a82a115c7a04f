/* A profile's calls without their cycles.
 *
 * Callgrind records calls between contexts, not whole stacks. Here a call that would close a cycle
 * is dropped, which folds recursion into its outermost level, and a context with several callers
 * is shared among them by what each call cost. Every instruction then lies on exactly one stack. */
#pragma once

#include "runner/instructions/profile.h"

/* One for each context. */
struct call_node {
    enum { NODE_UNSEEN, NODE_OPEN, NODE_CLOSED } state;
    bool has_caller;
    bool *follows;   /* for each call */
    double incoming; /* the cost of the calls that are followed to here; 0 for a root */
    double total;    /* with its share of its callees */
};

struct call_graph {
    const struct profile *profile;
    struct call_node *nodes;
    size_t *order; /* of the contexts: callees come before their callers */
    size_t ordered_count;
};

bool call_graph_build(struct arena *arena, const struct profile *profile, struct call_graph *graph,
                      struct error *err);
/* The part of its callee that a call stands for. */
double call_graph_share(const struct call_graph *graph, size_t caller, size_t call_index);

/* For a function outside the checkout: appends the checkout's lines that lead to it, each with the
 * part of the function's own cost that it causes. */
bool call_graph_find_callers(struct arena *arena, const struct call_graph *graph,
                             const char *function, struct line_cost **lines, size_t *count,
                             struct error *err);
