/* Change points: where a series of results moves to a new level. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* A step from one level to another, or a slow drift between them. */
struct shift {
    bool gradual;
    size_t first; /* a step: the first value at the new level; a drift: where it starts */
    size_t last;  /* a step: the same; a drift: where it ends */
    double before;
    double after;
};

/* Finds the shifts of at least `minimum` (a fraction) in finite values, oldest first. `shifts` has
 * room for `count` of them. False when memory runs out. */
bool changes_find(const double *values, size_t count, double minimum, struct shift *shifts,
                  size_t *shift_count);

/* Slow drift in a stretch that has no step, for changes.c. */

enum { MOST_DRIFTS = 2 };

/* Finds a rise, a fall, or one after the other, in values [start, end), and returns how many.
 * `scratch` has room for that many values. */
size_t drift_find(const double *values, size_t start, size_t end, double *scratch,
                  struct shift drifts[MOST_DRIFTS]);
