#include "core/stats/links.h"

#include "core/stats/summary.h"

/* A link, seen from one of its ends. */
struct neighbour {
    size_t item;
    double ratio; /* the end that looks, over `item` */
    struct neighbour *next;
};

struct graph {
    struct neighbour **neighbours; /* a list for each item */
    struct linked_level *levels;
    bool *queued;
    size_t *queue;
    double *opinions;
};

/* Breadth first, so that each level rests on as few links as it can. */
static void resolve_chain(struct graph *graph, size_t root, size_t chain) {
    size_t length = 0;
    graph->queue[length++] = root;
    graph->queued[root] = true;
    for (size_t done = 0; done < length; done++) {
        size_t item = graph->queue[done];
        size_t count = 0;
        for (const struct neighbour *other = graph->neighbours[item]; other; other = other->next) {
            if (graph->levels[other->item].level > 0)
                graph->opinions[count++] = graph->levels[other->item].level * other->ratio;
            if (!graph->queued[other->item])
                graph->queue[length++] = other->item;
            graph->queued[other->item] = true;
        }
        double level = item == root ? 1 : stats_median(graph->opinions, count);
        graph->levels[item] = (struct linked_level){level, chain};
    }
}

struct linked_level *links_resolve(struct arena *arena, const struct link *links, size_t link_count,
                                   size_t item_count, size_t *chain_count) {
    struct neighbour *ends = arena_alloc(arena, 2 * link_count, sizeof *ends);
    struct graph graph = {
        .neighbours = arena_alloc(arena, item_count, sizeof *graph.neighbours),
        .levels = arena_alloc(arena, item_count, sizeof *graph.levels),
        .queued = arena_alloc(arena, item_count, sizeof *graph.queued),
        .queue = arena_alloc(arena, item_count, sizeof *graph.queue),
        .opinions = arena_alloc(arena, link_count, sizeof *graph.opinions),
    };
    if (!ends || !graph.neighbours || !graph.levels || !graph.queued || !graph.queue ||
        !graph.opinions)
        return NULL;

    for (size_t i = link_count; i-- > 0;) {
        struct link link = links[i];
        *ends = (struct neighbour){link.reference, link.ratio, graph.neighbours[link.item]};
        graph.neighbours[link.item] = ends++;
        *ends = (struct neighbour){link.item, 1 / link.ratio, graph.neighbours[link.reference]};
        graph.neighbours[link.reference] = ends++;
    }
    *chain_count = 0;
    for (size_t i = 0; i < link_count; i++)
        if (!graph.queued[links[i].reference])
            resolve_chain(&graph, links[i].reference, (*chain_count)++);
    return graph.levels;
}
