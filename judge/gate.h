/* From intervals to verdicts, and from verdicts to one outcome. */
#pragma once

#include "core/model/comparison.h"
#include "core/model/policy.h"

/* Judges every row that has an estimate and is VERDICT_INCONCLUSIVE, from where its interval lies
 * against the policy. A row's own threshold is kept where it is higher than the policy's, and one
 * that already gates is its benchmark's main metric. Then calls gate_conclude. */
bool gate_judge(struct arena *arena, const struct policy *policy, struct comparison *comparison,
                struct error *err);

/* Sorts the rows and sets the outcome from their verdicts, the errors and the anchor's. Having no
 * benchmark in common is an error. */
bool gate_conclude(struct arena *arena, struct comparison *comparison, struct error *err);

/* The two halves of gate_judge for one shard, which may well have nothing in common. */
void gate_judge_rows(const struct policy *policy, struct comparison *comparison);
void gate_conclude_part(struct comparison *comparison);

/* Adds a note for each rule that gates nothing in a whole comparison, as a misspelt one would. */
bool gate_note_idle_rules(struct arena *arena, const struct policy *policy,
                          struct comparison *comparison, struct error *err);
