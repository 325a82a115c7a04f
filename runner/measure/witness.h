/* Instruction counts in a comparison: a metric, the cause of a regression, and a second witness
 * against code placement. */
#pragma once

#include "runner/measure/pair.h"

/* Whether a benchmark is counted whatever its time shows. */
bool instructions_are_routine(const struct config *config, const struct policy *policy,
                              const struct benchmark *benchmark);

/* Whether the pair's time is about to block or stay undecided
 * over a difference that placement alone could make. */
bool witness_is_due(const struct pair *pair);
/* Counts both sides. If they do the same work, raises the threshold of time, with a note. */
bool witness_hear(struct arena *arena, struct pair *pair, struct error *err);

/* Whether both sides have been counted, and the head does no more. */
bool witness_saw_same_work(const struct pair *pair);

/* Adds the instructions metric to both sides, and with `explain` the causes; or a count_note. */
bool witness_count(struct arena *arena, struct pair *pair, bool explain, struct error *err);
