#include "core/model/history.h"

#include "judge/trend/changes.h"

#include <math.h>
#include <stdlib.h>

/* One group's points, drawn out of the series. */
struct strand {
    size_t *indices;
    double *values;
    size_t count;
    struct shift *shifts;
};

static bool add_shift(struct arena *arena, const struct strand *strand, struct shift shift,
                      struct series *series) {
    struct change *change = shift.gradual
                                ? ARENA_APPEND(arena, series->drifts, series->drift_count)
                                : ARENA_APPEND(arena, series->changes, series->change_count);
    if (!change)
        return false;
    *change = (struct change){
        .from = strand->indices[shift.gradual ? shift.first : shift.first - 1],
        .to = strand->indices[shift.last],
        .before = shift.before,
        .after = shift.after,
        /* Below zero too, a rise is positive. */
        .change = (shift.after - shift.before) / fabs(shift.before),
    };
    return true;
}

static bool search_group(const struct history *history, struct arena *arena, struct strand *strand,
                         size_t group, struct series *series) {
    strand->count = 0;
    for (size_t i = 0; i < series->point_count; i++) {
        if (series->points[i].group == group) {
            strand->indices[strand->count] = i;
            strand->values[strand->count++] = series->points[i].value;
        }
    }
    size_t found;
    bool ok =
        changes_find(strand->values, strand->count, history->threshold, strand->shifts, &found);
    for (size_t i = 0; ok && i < found; i++)
        ok = add_shift(arena, strand, strand->shifts[i], series);
    return ok;
}

static int compare_changes(const void *left, const void *right) {
    size_t a = ((const struct change *)left)->to;
    size_t b = ((const struct change *)right)->to;
    return (a > b) - (a < b);
}

/* Where testbeds take turns, each sees the same change, and together they narrow it down. Returns
 * how many are left. */
static size_t merge_sightings(const struct history *history, const struct series *series,
                              struct change *changes, size_t count) {
    if (count > 0)
        qsort(changes, count, sizeof *changes, compare_changes);
    size_t kept = 0;
    for (size_t i = 0; i < count; i++) {
        struct change *last = kept > 0 ? &changes[kept - 1] : NULL;
        if (!last || changes[i].from >= last->to || (changes[i].change > 0) != (last->change > 0))
            changes[kept++] = changes[i];
        else if (changes[i].from > last->from)
            last->from = changes[i].from;
    }
    for (size_t i = 0; i < kept; i++)
        changes[i].suspects = history->commits[series->points[changes[i].to].raw.commit].position -
                              history->commits[series->points[changes[i].from].raw.commit].position;
    return kept;
}

bool series_find_changes(const struct history *history, struct arena *arena, struct series *series,
                         struct error *err) {
    series->changes = series->drifts = NULL;
    series->change_count = series->drift_count = 0;
    size_t group_count = 0;
    for (size_t i = 0; i < series->point_count; i++)
        if (series->points[i].group >= group_count)
            group_count = series->points[i].group + 1;

    struct arena work = {0};
    struct strand strand = {
        .indices = arena_alloc(&work, series->point_count, sizeof *strand.indices),
        .values = arena_alloc(&work, series->point_count, sizeof *strand.values),
        .shifts = arena_alloc(&work, series->point_count, sizeof *strand.shifts),
    };
    bool ok = strand.indices && strand.values && strand.shifts;
    for (size_t group = 0; ok && group < group_count; group++)
        ok = search_group(history, arena, &strand, group, series);
    arena_release(&work);

    series->change_count = merge_sightings(history, series, series->changes, series->change_count);
    series->drift_count = merge_sightings(history, series, series->drifts, series->drift_count);
    return ok || fail_memory(err);
}
