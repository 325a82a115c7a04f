/* The judge: from recorded results and a policy to verdicts. It reads no file and no clock, and it
 * is the only place where anything is called slower. docs/method.md explains its rules. */
#pragma once

#include "core/model/policy.h"

/* The chance of a false block that a whole comparison may take. */
#define FALSE_BLOCK_RATE 0.01

/* Where an interval lies: regressed, improved, unchanged, accepted, or else inconclusive. */
enum verdict judge_estimate(const struct limit *limit, struct estimate estimate,
                            bool higher_is_better);

/* Whether the best estimate is so large that a person must look if it stays inconclusive. One stall
 * among a few rounds can make it so, and more rounds are best spent here. */
bool judge_suspects(const struct limit *limit, struct estimate estimate, bool higher_is_better);

/* One metric of one benchmark, measured in the same rounds on two sides. */
struct pairing {
    struct rounds base;
    struct rounds head;
    bool higher_is_better;
    enum placement placement;
    struct limit limit;
    double block_rate; /* this test's chance of a false block */
};

/* Sets which way the pairing is worse, as `base` has it. A metric with no direction is tested in
 * the one that it moved in, with half the chance of a false block for each. */
void judge_orient(const struct measurement *base, struct pairing *pairing);

struct finding {
    struct estimate estimate;
    enum verdict verdict;
    unsigned rounds;
    bool is_settled;       /* more rounds are unlikely to change the verdict */
    bool may_be_placement; /* it would have regressed, had its code not moved */
    bool needs_look;       /* and wick cannot see whether that is all that has changed */
};

/* Only whole cycles of layouts count. Before the first is complete, the interval is unbounded. */
struct finding judge_rounds(const struct pairing *pairing);

/* The change of the average and its 95% interval, where no verdict is wanted. */
struct estimate judge_change(struct rounds base, struct rounds head);
/* Head over base, for a trend. Sides that ran the same code on the same data get exactly 1 unless
 * the rounds rule that out, so that noise does not add up along a chain of ratios. */
double judge_ratio(struct rounds base, struct rounds head, bool is_untouched);

/* Appends one row for each benchmark and metric that `filter` (may be NULL) matches, and an error
 * for each pair of results that cannot be converted. Runs that are each other's partners get their
 * verdicts. Between others, the rows that row_awaits_past still need judge_from_past. */
bool judge_runs(struct arena *arena, const struct policy *policy, const char *filter,
                const struct run *base, const struct run *head, struct comparison *comparison,
                struct error *err);

/* What one run measured. */
struct past_result {
    double value;
    size_t commit; /* equal for the results of one commit */
};

/* Values that compare: times of one machine or of one chain of references, or counts. */
struct past_results {
    const struct past_result *items; /* oldest first */
    size_t count;
    const struct past_result *base; /* among the items: the newest of each side */
    const struct past_result *head;
    bool is_linked;    /* the values come from ratios to references, not from raw times */
    bool is_exact;     /* both sides are sizes or counts that only the code can change */
    bool is_report;    /* nothing is blocked, so unseen spikes get no margin */
    double usual_jump; /* from judge_usual_jump; 0: not known */
};

bool row_awaits_past(const struct row *row);

/* What a row's history has shown. */
struct past_findings {
    size_t lacking; /* how many more runs it needs before it says anything */
    double jump;    /* the logarithm of the largest ratio between neighbours; 0: none is known */
};

/* Judges a row whose sides were not measured together against the noise of its history. The chance
 * of a false block is shared among `gating_count` rows. */
bool judge_from_past(struct arena *arena, const struct policy *policy, struct past_results past,
                     size_t gating_count, struct row *row, struct past_findings *findings,
                     struct error *err);
/* The jump that most of a comparison's times have shown. A regression is judged again with it,
 * since a short history may have missed it by luck. Reorders the jumps. */
double judge_usual_jump(double *jumps, size_t count);

/* Benchmarks of one name are told apart by their order, as "NAME #2". Where one of them has come or
 * gone, the others may have changed places, so their rows count as having other data. */
bool judge_mark_twins(struct arena *arena, struct comparison *comparison, struct error *err);

/* For what is found out after a measured comparison is judged: its gated rows, or those of them
 * that block, can neither block nor clear, for `reason`. The head's run is marked so that
 * judge_runs would give the same. Untouched benchmarks keep their verdicts, as they have nothing to
 * hide. */
enum withholding { WITHHOLD_ALL, WITHHOLD_BLOCKS };
bool judge_withhold(struct arena *arena, const struct policy *policy, enum withholding which,
                    const char *reason, struct run *head, struct comparison *comparison,
                    struct error *err);
/* The same for one row. The caller sorts the comparison. */
bool judge_withhold_row(struct arena *arena, const struct policy *policy, const char *reason,
                        struct run *head, struct row *row, struct error *err);

/* Sorts the rows and sets the outcome from their verdicts, the errors and the anchor's rows. Having
 * no benchmark in common is an error. */
bool judge_conclude(struct arena *arena, struct comparison *comparison, struct error *err);
/* The same for one shard, which may well have nothing in common. */
void judge_conclude_part(struct comparison *comparison);
/* The same for the comparison with an anchor, whose rows gate only if it `blocks`. */
void judge_conclude_anchored(struct comparison *anchored, bool blocks);

/* Adds a note for each rule that gates nothing in a whole comparison, as a misspelt one would. */
bool judge_note_idle_rules(struct arena *arena, const struct policy *policy,
                           struct comparison *comparison, struct error *err);

/* For the files of judge/ alone. */

/* Gives the row this estimate, and the verdict that follows. */
void row_decide(struct row *row, const struct limit *limit, struct estimate estimate);
/* After that: asks for a look at an undecided row whose estimate is large. */
void row_suspect(struct row *row, const struct limit *limit);
/* For a result that the base has and the head has not. `note` must not be NULL. */
void row_miss(struct row *row, const struct limit *limit, enum doubt doubt, const char *note);
/* After all of these: the estimate is shown, but neither blocks nor clears. */
void row_withhold(struct row *row, const struct limit *limit, const char *reason);
