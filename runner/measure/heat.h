/* Heats: the codecs of one fixture and direction, measured in turns on one CPU, for the ranking.
 * Only the files of measure/ use this. */
#pragma once

#include "runner/measure/trial.h"

struct heats {
    struct heat *items;
    size_t count;
};

/* Finds the trials that have rivals, if the schedule wants candles, and sets their `awaits_heat`.
 */
bool heats_draw(struct arena *arena, const struct schedule *schedule, struct trials *trials,
                struct heats *heats, struct error *err);

/* Once each trial has had a round that shows its pace. Gives the head's benchmarks their
 * `heat_rounds`, and clears `awaits_heat`. */
bool heats_run(struct arena *arena, const struct schedule *schedule, struct heats *heats,
               struct error *err);
