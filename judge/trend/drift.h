/* Slow drift in a stretch that has no step, for changes.c. */
#pragma once

#include "judge/trend/changes.h"

enum { MOST_DRIFTS = 2 };

/* Finds a rise, a fall, or one after the other, in values [start, end), and returns how many.
 * `scratch` has room for that many values. */
size_t drift_find(const double *values, size_t start, size_t end, double *scratch,
                  struct shift drifts[MOST_DRIFTS]);
