/* Slow calls, which a process's best sample hides.
 *
 * Ordinary rounds keep watch: they note how far each side's average lies above its best. If the
 * head's lies further by enough to matter, long rounds follow, whose averages get a sequential
 * test of their own. Only that test can block. */
#pragma once

#include "runner/measure/series.h"

enum tail_state { TAIL_WATCHING, TAIL_TESTING, TAIL_DISMISSED, TAIL_SETTLED };

/* How far one side's samples lie above their process's best, as a fraction, summed. */
struct excess {
    double sum;
    double worst_round;
};

struct tail {
    enum tail_state state;
    size_t samples;
    struct excess base;
    struct excess head;
    int lead; /* long rounds that showed costly slow calls, less those that did not */
    struct round_series averages;
};

/* Takes one round's times. `typical` is the series of best times, already up to date. */
bool tail_add(struct arena *arena, struct tail *tail, const struct round_series *typical,
              const struct measurement *base, const struct measurement *head,
              struct standards standards, struct error *err);

/* The best of one process's samples. */
double best_sample(const struct measurement *measurement);
