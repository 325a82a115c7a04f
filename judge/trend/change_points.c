#include "judge/trend/change_points.h"

#include "judge/trend/changes.h"

#include <math.h>
#include <stdlib.h>

/* One group's points, drawn out of the series. */
struct group_points {
    size_t *commits;
    double *values;
    size_t count;
    struct shift *shifts;
    const struct testbed *machine;
};

enum verdict change_verdict(const struct series_key *key, double change) {
    if (key->lacks_direction)
        return VERDICT_INCONCLUSIVE;
    return (key->higher_is_better ? change < 0 : change > 0) ? VERDICT_REGRESSED : VERDICT_IMPROVED;
}

static bool add_shift(struct arena *arena, const struct group_points *members, struct shift shift,
                      struct series *series) {
    struct change *change = ARENA_APPEND(arena, series->changes, series->change_count);
    if (!change)
        return false;
    *change = (struct change){
        .is_drift = shift.gradual,
        .from = members->commits[shift.gradual ? shift.first : shift.first - 1],
        .to = members->commits[shift.last],
        .machine = members->machine,
        .before = shift.before,
        .after = shift.after,
        /* Below zero too, a rise is positive. */
        .change = (shift.after - shift.before) / fabs(shift.before),
    };
    change->verdict = change_verdict(&series->key, change->change);
    return true;
}

static bool search_group(const struct history *history, struct arena *arena,
                         struct group_points *members, size_t group, struct series *series) {
    members->count = 0;
    size_t count;
    const struct point *points = series_all_points(series, &count);
    for (const struct point *point = points; point < points + count; point++) {
        if (point->group != group)
            continue;
        members->commits[members->count] = point->raw.commit;
        members->values[members->count++] = point->value;
        bool is_named = series->machine_point_count > 0 && point->ratio == 0;
        members->machine = is_named ? &history->testbeds[point->raw.testbed] : NULL;
    }
    size_t found;
    bool ok =
        changes_find(members->values, members->count, history->threshold, members->shifts, &found);
    for (size_t i = 0; ok && i < found; i++)
        ok = add_shift(arena, members, members->shifts[i], series);
    return ok;
}

static int compare_changes(const void *left, const void *right) {
    const struct change *a = left;
    const struct change *b = right;
    if (a->to != b->to)
        return a->to < b->to ? -1 : 1;
    return b->is_drift - a->is_drift;
}

/* Where testbeds take turns, each sees the same change, and together they narrow it down. */
static void merge_duplicates(struct series *series) {
    struct change *last_step = NULL, *last_drift = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < series->change_count; i++) {
        struct change change = series->changes[i];
        struct change **last = change.is_drift ? &last_drift : &last_step;
        if (!*last || change.from >= (*last)->to || (change.change > 0) != ((*last)->change > 0)) {
            *last = &series->changes[kept++];
            **last = change;
            continue;
        }
        if (change.from > (*last)->from)
            (*last)->from = change.from;
        (*last)->machine = NULL;
    }
    series->change_count = kept;
}

bool series_find_changes(const struct history *history, struct arena *arena, struct series *series,
                         struct error *err) {
    series->changes = NULL;
    series->change_count = 0;
    size_t group_count = 0, count;
    const struct point *points = series_all_points(series, &count);
    for (size_t i = 0; i < count; i++)
        if (points[i].group >= group_count)
            group_count = points[i].group + 1;

    struct arena work = {0};
    struct group_points members = {
        .commits = arena_alloc(&work, series->point_count, sizeof *members.commits),
        .values = arena_alloc(&work, series->point_count, sizeof *members.values),
        .shifts = arena_alloc(&work, series->point_count, sizeof *members.shifts),
    };
    bool ok = members.commits && members.values && members.shifts;
    for (size_t group = 0; ok && group < group_count; group++)
        ok = search_group(history, arena, &members, group, series);
    arena_release(&work);
    if (!ok)
        return fail_memory(err);

    if (series->change_count > 0)
        qsort(series->changes, series->change_count, sizeof *series->changes, compare_changes);
    merge_duplicates(series);
    for (size_t i = 0; i < series->change_count; i++) {
        struct change *change = &series->changes[i];
        change->suspects =
            history->commits[change->to].position - history->commits[change->from].position;
    }
    return true;
}

struct net_change series_net_change(const struct history *history, const struct series *series,
                                    size_t first) {
    double factor = 1;
    for (size_t i = first; i < series->change_count; i++)
        factor *= 1 + series->changes[i].change;
    if (fabs(factor - 1) >= history->threshold)
        return (struct net_change){factor - 1, change_verdict(&series->key, factor - 1)};
    return (struct net_change){0, VERDICT_UNCHANGED};
}
