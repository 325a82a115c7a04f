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

/* How a level moves by itself, for changes.c. */

/* The standard deviation of what near values have in common beyond their stretch's level; 0 unless
 * that is more than luck gives. Stretch i is values [starts[i], starts[i + 1]), from 0 on.
 * `scratch` has room for twice the values. */
double wander_measure(const double *values, const size_t *starts, size_t stretches,
                      double *scratch);
/* How far the few values from `at` on lie from the few before. */
double wander_jump(const double *values, size_t count, size_t at);
/* The median of that, over two values or more. */
double wander_usual_jump(const double *values, size_t count, double *scratch);

/* The evidence for one step between two stretches of a series, for changes.c.
 * Only this many values on either side have a say, which keeps the whole search linear. */
enum { STEP_REACH = 108 };

/* Values [start, split) before a step, and [split, end) after it. Neither side is empty, and
 * together they hold at most 2 * STEP_REACH values. */
struct cut {
    const double *values;
    size_t start;
    size_t split;
    size_t end;
};

/* The same cut with at most `reach` values a side. */
struct cut cut_narrow(struct cut cut, size_t reach);

struct step {
    double before; /* the median of each side */
    double after;
};

struct step step_levels(struct cut cut);

/* The split, with at least two values a side, at which the ranks differ most. Returns their
 * Mann-Whitney z, without its sign. */
double step_scan(struct cut *cut);
/* That z for the split as it is. */
double step_rank_score(struct cut cut);

/* The likeliest split near this one, under noise with heavy tails. */
size_t step_place(struct cut cut);

/* Whether the step is many times the noise, and each level is rare on the other side. This finds
 * what ranks cannot: a large step with only a few values on one side. */
bool step_is_clean(struct cut cut, struct step step);

/* Whether a slope explains the difference better than a jump does. */
bool step_is_gradual(struct cut cut);
