/* Bringing a long history up to date by reading only what was added to it.
 *
 * The new points lie on the trend as it was worked out before, and the changes are those that were
 * known. So the result only stands in until the whole series has been searched again. */
#pragma once

#include "engine/history/history.h"

/* How a history follows from an earlier one of the same store. */
struct growth {
    const struct history *old;
    const struct history *new;
    size_t *commits; /* for each of the old one's, its index in the new */
    bool has_moved;  /* some commit's differs */
    size_t *nodes;   /* likewise */
    /* The commits that are new or have new runs, and the last releases, in order. */
    struct commit_range *ranges;
    size_t range_count;
};

/* `*has_grown` is false if runs or commits have gone or changed places, or very many were added. */
bool growth_find(struct arena *arena, const struct history *old, const struct history *new,
                 struct growth *growth, bool *has_grown, struct error *err);

/* As history_load_outline, from the series' outline in the old history, which must outlive the new
 * one. The series has only its newest points, and of the releases the last few. */
bool growth_load_outline(const struct growth *growth, struct store *store, struct arena *arena,
                         const struct series_outline *old, size_t index, struct series *series,
                         struct arena *outline_arena, struct series_outline *outline,
                         struct error *err);

/* Whether the last points of such a series have left the level of the old ones, so that a search
 * of it is likely to find something new. */
bool growth_departs(const struct growth *growth, const struct series *series);
