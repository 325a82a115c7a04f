/* Changes of time that depend on where the code happens to lie.
 *
 * Both sides of a round run the same layout, which takes placement out of the noise, and rounds go
 * through the layouts in turn. But an edit that shifts a hot loop can lose in most layouts and win
 * it all back in the rest. So a verdict on the rounds stands only if the average over the layouts
 * agrees. Otherwise whole cycles of layouts become the observations.
 *
 * Cycles also settle what rounds cannot when these fall into two camps, as they do on a machine
 * where the second process of a round is always the slower. */
#pragma once

#include "runner/measure/series.h"

/* Rounds in a cycle: one for each layout. */
enum { CYCLE = 8 };

struct placement {
    bool is_randomised;
    double *logs; /* log(head/base) of each round, in order */
    size_t rounds;
    struct round_series cycles;
    bool governs;   /* the verdict is that of the cycles */
    bool is_uneven; /* the layouts disagree on the change */
    bool is_luck;   /* the work is the same, so unevenness alone proves no slowdown */
};

bool placement_add(struct arena *arena, struct placement *placement, double change,
                   struct error *err);
/* `rounds` is the series of the same changes, already judged. */
void placement_judge(struct placement *placement, const struct round_series *rounds,
                     struct standards standards);
