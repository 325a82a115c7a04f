/* First parents join the eligible commits into trees. One path of each tree is taken for a
 * stretch of the main line, and the stretches are merged by date. It is the longest through the
 * commit that was last seen at the end of the main branch, or the longest of all if none was. */
#include "core/base/clock.h"
#include "engine/history/source.h"

#include <stdlib.h>

/* In seconds: by how much sound clocks may differ. */
enum { CLOCK_SLACK = 3600 };

struct vertex {
    struct node *node;
    bool is_landmark;        /* it was seen on the main branch, at a time that can be believed */
    struct vertex *parent;   /* NULL at the root of a tree */
    struct vertex *root;     /* NULL until the depth is known */
    struct vertex *child;    /* while walking: the way back down */
    struct vertex *tip;      /* of a root: where its path ends */
    struct vertex *landmark; /* itself or the nearest ancestor that was seen on the main branch */
    bool overtaken;          /* of a landmark: another one descends from it */
    size_t depth;
    int64_t date;    /* never before its parent's, whatever the committer's clock said */
    int64_t arrival; /* likewise: settles equal dates by the order of recording */
};

static const char *first_parent(const struct node *node) {
    return node->commit.parents.count > 0 ? node->commit.parents.items[0] : NULL;
}

static int64_t later(int64_t one, int64_t other) {
    return one > other ? one : other;
}

/* A time from the future would outrank every later one: its commit would end the main line for
 * good, or put every later stretch before its own. */
static void believe(struct vertex *vertex, struct node *node, int64_t latest) {
    int64_t seen = node->seen_on_main ? node->seen_on_main->run.measured_at : 0;
    vertex->node = node;
    vertex->is_landmark = node->seen_on_main && seen <= latest;
    vertex->date = seen && seen < node->commit.date ? seen : node->commit.date;
    if (vertex->date > latest)
        vertex->date = 0;
}

/* Climbs to a commit whose depth is known, and numbers the way back. Recorded parents may be
 * anything, so a circle is cut where it closes. */
static void find_depth(struct vertex *vertex) {
    struct vertex *top = vertex;
    while (!top->root && top->parent && !top->parent->root) {
        if (top->parent->child || top->parent == vertex) {
            top->parent = NULL;
        } else {
            top->parent->child = top;
            top = top->parent;
        }
    }
    for (struct vertex *step = top; step && !step->root; step = step->child) {
        const struct vertex *parent = step->parent;
        step->root = parent ? parent->root : step;
        step->depth = parent ? parent->depth + 1 : 0;
        step->date = later(step->date, parent ? parent->date : INT64_MIN);
        step->arrival = later(step->node->first_run, parent ? parent->arrival : 0);
        step->landmark = parent ? parent->landmark : NULL;
        if (step->is_landmark) {
            if (step->landmark)
                step->landmark->overtaken = true;
            step->landmark = step;
        }
    }
}

static int compare_age(const void *left, const void *right) {
    const struct vertex *a = *(struct vertex *const *)left;
    const struct vertex *b = *(struct vertex *const *)right;
    if (a->date != b->date)
        return a->date < b->date ? -1 : 1;
    if (a->arrival != b->arrival)
        return a->arrival < b->arrival ? -1 : 1;
    return (a->depth > b->depth) - (a->depth < b->depth);
}

/* Two landmarks on different paths are the two sides of a force push. */
static bool is_later_landmark(const struct vertex *one, const struct vertex *other) {
    if (!one || !other)
        return one != NULL;
    const struct stored_run *a = one->node->seen_on_main;
    const struct stored_run *b = other->node->seen_on_main;
    return a->run.measured_at != b->run.measured_at ? a->run.measured_at > b->run.measured_at
                                                    : a->number > b->number;
}

static bool is_better_tip(struct vertex *vertex, struct vertex *tip) {
    if (vertex->landmark != tip->landmark)
        return is_later_landmark(vertex->landmark, tip->landmark);
    return vertex->depth != tip->depth ? vertex->depth > tip->depth
                                       : compare_age(&vertex, &tip) > 0;
}

/* A commit that was only ever compared may be a pull request, so it ends no path. Nor does one of
 * a side branch, though a later commit of the main branch may show that it was merged. */
static void offer_tip(struct vertex *vertex) {
    bool may_end = vertex->landmark == vertex || vertex->node->in_earnest;
    if (may_end && !(vertex->landmark && vertex->landmark->overtaken) &&
        (!vertex->root->tip || is_better_tip(vertex, vertex->root->tip)))
        vertex->root->tip = vertex;
}

static void grow_trees(const struct timeline *timeline, struct lineage_request request,
                       struct vertex *vertices) {
    int64_t latest = clock_unix() + CLOCK_SLACK;
    for (size_t i = 0; i < timeline->node_count; i++) {
        if (!request.eligible[i])
            continue;
        const struct node *parent = timeline_find(timeline, first_parent(&timeline->nodes[i]));
        believe(&vertices[i], &timeline->nodes[i], latest);
        if (parent && request.eligible[parent - timeline->nodes])
            vertices[i].parent = &vertices[parent - timeline->nodes];
    }
    for (size_t i = 0; i < timeline->node_count; i++)
        if (request.eligible[i])
            find_depth(&vertices[i]);
    for (size_t i = 0; i < timeline->node_count; i++)
        if (request.eligible[i])
            offer_tip(&vertices[i]);
    const struct node *known = timeline_find(timeline, request.known_tip);
    if (known && request.eligible[known - timeline->nodes]) {
        struct vertex *tip = &vertices[known - timeline->nodes];
        tip->root->tip = tip;
    }
}

bool lineage_place(struct timeline *timeline, struct lineage_request request, struct error *err) {
    struct vertex *vertices = arena_alloc(timeline->arena, timeline->node_count, sizeof *vertices);
    struct vertex **line = arena_alloc(timeline->arena, timeline->node_count, sizeof *line);
    if (!vertices || !line)
        return fail_memory(err);
    grow_trees(timeline, request, vertices);

    size_t count = 0;
    for (size_t i = 0; i < timeline->node_count; i++)
        for (struct vertex *vertex = vertices[i].tip; vertex; vertex = vertex->parent)
            line[count++] = vertex;
    qsort(line, count, sizeof *line, compare_age);
    for (size_t i = 0; i < count; i++) {
        bool after_gap = i > 0 && first_parent(line[i]->node) && line[i]->parent != line[i - 1];
        timeline_place(timeline, line[i]->node, request.place, after_gap ? 2 : 1);
    }
    return true;
}
