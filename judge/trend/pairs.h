/* Changes that need no search: between releases that met in paired rounds, and between exact
 * counts. */
#pragma once

#include "core/model/history.h"

/* What is known directly of one point of a series. */
struct point_pair {
    bool known;
    size_t from;   /* the earlier point that it was judged against */
    double change; /* a fraction */
    bool is_exact;
    bool is_established; /* the change is exact, or rounds show it to pass the threshold */
};

/* Whether the rounds show a change of more than `threshold`, either way. */
bool rounds_establish_change(const struct measurement *base, const struct measurement *head,
                             double block_rate, double threshold);

enum testimony { TESTIMONY_OPEN, TESTIMONY_CONFIRMS, TESTIMONY_REFUTES };

/* What a paired estimate says of a step in a trend. It confirms the step if it rules out that
 * nothing changed, and reaches half of it or the threshold. Else it refutes it if it rules out that
 * half. */
enum testimony step_testimony(double step, double threshold, struct estimate paired);

/* `pairs` has one for each point. A chain of ratios wanders, which the search for change points
 * takes for steps and drifts, so what that found among paired points is replaced. The new list goes
 * in the arena. */
bool series_take_pairs(const struct history *history, const struct point_pair *pairs,
                       struct arena *arena, struct series *series, struct error *err);
