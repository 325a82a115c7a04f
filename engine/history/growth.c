#include "engine/history/growth.h"

#include "core/base/text.h"
#include "engine/history/source.h"

#include <limits.h>
#include <math.h>
#include <string.h>

/* With more new results than this, a whole search is not much slower. */
enum { MOST_NEW_RESULTS = 500000 };
enum { NEWEST_POINTS = 64, LAST_RELEASES = 4 };

static bool keeps_runs(const struct history *old, const struct history *new) {
    if (old->run_count > new->run_count)
        return false;
    for (size_t i = 0; i < old->run_count; i++) {
        const struct run_facts *was = &old->source->runs[i], *is = &new->source->runs[i];
        if (was->testbed != is->testbed ||
            !text_equal(was->stored->run.id.hex, is->stored->run.id.hex))
            return false;
    }
    return true;
}

/* Every node has a run or is some run's reference, so the runs lead from old indices to new. */
static bool follow_runs(struct growth *growth, bool *is_touched) {
    const struct history *old = growth->old, *new = growth->new;
    for (size_t i = 0; i < new->run_count; i++) {
        const struct run_facts *is = &new->source->runs[i];
        const struct run_facts *was = i < old->run_count ? &old->source->runs[i] : NULL;
        if (was) {
            growth->nodes[was->node] = is->node;
            if (was->reference != NOWHERE)
                growth->nodes[was->reference] = is->reference;
        }
        if (was && was->commit != NOWHERE) {
            if (is->commit == NOWHERE ||
                old->commits[was->commit].place != new->commits[is->commit].place)
                return false;
            growth->commits[was->commit] = is->commit;
            growth->has_moved |= was->commit != is->commit;
        } else if (is->commit != NOWHERE) {
            is_touched[is->commit] = true;
        }
    }
    for (size_t i = 1; i < old->commit_count; i++)
        if (growth->commits[i] <= growth->commits[i - 1])
            return false;
    return true;
}

bool growth_find(struct arena *arena, const struct history *old, const struct history *new,
                 struct growth *growth, bool *has_grown, struct error *err) {
    *growth = (struct growth){
        .old = old,
        .new = new,
        .commits = arena_alloc(arena, old->commit_count, sizeof *growth->commits),
        .nodes = arena_alloc(arena, old->source->timeline.node_count, sizeof *growth->nodes)};
    bool *is_touched = arena_alloc(arena, new->commit_count, sizeof *is_touched);
    if (!growth->commits || !growth->nodes || !is_touched)
        return fail_memory(err);
    *has_grown = keeps_runs(old, new) && (new->run_count - old->run_count) * new->key_count <=
                                             MOST_NEW_RESULTS &&follow_runs(growth, is_touched);
    for (size_t i = 0; i < LAST_RELEASES && i < new->release_count; i++)
        is_touched[new->releases[new->release_count - 1 - i].commit] = true;
    for (size_t i = 0; *has_grown && i < new->commit_count; i++) {
        if (!is_touched[i])
            continue;
        if (i == 0 || !is_touched[i - 1]) {
            if (!ARENA_APPEND(arena, growth->ranges, growth->range_count))
                return fail_memory(err);
            growth->ranges[growth->range_count - 1].first = i;
        }
        growth->ranges[growth->range_count - 1].end = i + 1;
    }
    return true;
}

static bool has_point(const struct series_outline *outline, size_t commit) {
    return outline->has_point[commit / CHAR_BIT] & 1U << commit % CHAR_BIT;
}

static void mark_point(struct series_outline *outline, size_t commit) {
    outline->has_point[commit / CHAR_BIT] |= 1U << commit % CHAR_BIT;
}

static bool move_outline(const struct growth *growth, const struct series_outline *old,
                         struct arena *arena, struct series_outline *outline, struct error *err) {
    const struct history *history = growth->new;
    outline->has_point = arena_alloc(arena, history->commit_count / CHAR_BIT + 1, 1);
    outline->changes = arena_copy(arena, old->changes, old->change_count, sizeof *old->changes);
    outline->basis = basis_move(old->basis, growth->nodes, growth->old, history, arena);
    if (!outline->has_point || !outline->changes || !outline->basis)
        return fail_memory(err);
    if (!growth->has_moved)
        memcpy(outline->has_point, old->has_point, growth->old->commit_count / CHAR_BIT + 1);
    for (size_t i = 0; growth->has_moved && i < growth->old->commit_count; i++)
        if (has_point(old, i))
            mark_point(outline, growth->commits[i]);
    for (size_t i = 0; i < outline->change_count; i++) {
        struct change *change = &outline->changes[i];
        change->from = growth->commits[change->from];
        change->to = growth->commits[change->to];
        change->suspects =
            history->commits[change->to].position - history->commits[change->from].position;
        if (change->machine)
            change->machine = history->testbeds + (change->machine - growth->old->testbeds);
    }
    return true;
}

/* The first commit after all that the old history had. */
static size_t first_new_commit(const struct growth *growth) {
    size_t count = growth->old->commit_count;
    while (count > 0 && growth->old->commits[count - 1].place == PLACE_RELEASE)
        count--;
    return count > 0 ? growth->commits[count - 1] + 1 : 0;
}

bool growth_load_outline(const struct growth *growth, struct store *store, struct arena *arena,
                         const struct series_outline *old, size_t index, struct series *series,
                         struct arena *outline_arena, struct series_outline *outline,
                         struct error *err) {
    const struct history *history = growth->new;
    struct point *releases = arena_alloc(arena, history->release_count, sizeof *releases);
    *outline = *old;
    outline->index = index;
    if (!releases)
        return fail_memory(err);
    if (!move_outline(growth, old, outline_arena, outline, err))
        return false;
    for (size_t i = 0; i < growth->range_count; i++) {
        struct series part = {.key = history->keys[index], .releases = releases};
        if (!basis_extend(outline, history, store, arena, growth->ranges[i], &part, outline_arena,
                          err))
            return false;
        for (size_t k = 0; k < part.point_count; k++) {
            outline->point_count += !has_point(outline, part.points[k].raw.commit);
            mark_point(outline, part.points[k].raw.commit);
        }
    }

    struct commit_range newest = {0, first_new_commit(growth)};
    outline_narrow(outline, NEWEST_POINTS, &newest);
    newest.end = history->commit_count;
    if (!history_load_range(history, store, arena, outline, newest, series, err))
        return false;
    series->releases = releases;
    series->changes = outline->changes;
    series->change_count = outline->change_count;
    return true;
}

bool growth_departs(const struct growth *growth, const struct series *series) {
    /* In points. The last old ones may be the start of a step that was too young to be found. */
    enum { UNSETTLED = 3, LEVEL = 24 };
    const struct point *points = series->points;
    size_t count = series->point_count, old_count = count, first_new = first_new_commit(growth);
    while (old_count > 0 && points[old_count - 1].raw.commit >= first_new)
        old_count--;
    if (old_count == count || old_count < UNSETTLED + LEVEL)
        return false;
    double low = INFINITY, high = -INFINITY;
    for (size_t i = old_count - UNSETTLED - LEVEL; i < old_count - UNSETTLED; i++) {
        low = fmin(low, points[i].value);
        high = fmax(high, points[i].value);
    }
    double margin = growth->new->threshold / 2 * fabs(high), last = points[count - 1].value;
    double before = unit_is_exact(series->key.unit) ? last : points[count - 2].value;
    return fmin(last, before) > high + margin || fmax(last, before) < low - margin;
}
