/* What the rounds of a comparison cannot have shown. Call these after schedule_run. */
#pragma once

#include "runner/measure/trial.h"

/* Fills in the pairing of a trial's time. False unless that gates, and does not block so far. */
bool trial_passes_so_far(const struct schedule *schedule, const struct trial *trial,
                         struct pairing *pairing);

/* Gives each trial a long-lived round, and more of them while the head is slower in those. If that
 * holds, they take the place of its rounds, and `*has_replaced` is set. `spent` is how long the
 * rounds have taken. */
bool trials_seek_late_costs(struct arena *arena, const struct schedule *schedule,
                            const struct trials *trials, double spent, bool *has_replaced,
                            struct error *err);

/* The same, with rounds in which the benchmarks of another tool follow each other in one process.
 * `deadline` is by clock_seconds. */
bool trials_run_in_sequence(struct arena *arena, const struct schedule *schedule,
                            const struct trials *trials, double deadline, bool *has_replaced,
                            struct error *err);

/* For a trial whose pairing shows a gross regression, beside others in one process. Sets `is_apart`
 * if that is only luck which the base has had from them. */
bool trial_check_luck(struct arena *arena, struct trial *trial, struct pairing pairing,
                      struct error *err);

/* As trials_run_in_sequence, with rounds on all CPUs, for pinned trials that have shown a parallel
 * phase. */
bool trials_unpin_phases(struct arena *arena, const struct schedule *schedule,
                         const struct trials *trials, double deadline, bool *has_replaced,
                         struct error *err);

/* Gives an `unfairness` to each trial whose threads seldom had two CPUs to run side by side on. */
bool trials_check_crowding(const struct schedule *schedule, const struct trials *trials,
                           struct error *err);
