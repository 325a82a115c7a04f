/* What one row's estimate, or the lack of one, means for the gate. */
#include "judge/judge.h"

#include <math.h>

/* An inconclusive estimate passes below this, or below twice its threshold if that is more. */
static const double LARGE_ESTIMATE = 0.10;

bool judge_suspects(const struct limit *limit, struct estimate estimate, bool higher_is_better) {
    double accepted = (1 + limit->ceiling) / (1 + limit->threshold);
    double large = accepted * (1 + fmax(LARGE_ESTIMATE, 2 * limit->threshold)) - 1;
    double worsening = higher_is_better ? -estimate.change : estimate.change;
    /* 110 against 100 is 10%, whatever floating point makes of it. */
    return limit->gates && estimate.known && isfinite(large) && worsening >= large - 1e-9;
}

void judge_orient(const struct measurement *base, struct pairing *pairing) {
    pairing->higher_is_better = base->higher_is_better;
    if (!base->lacks_direction)
        return;
    pairing->higher_is_better = judge_change(pairing->base, pairing->head).change < 0;
    pairing->block_rate /= 2;
}

static bool may_be_worse_if_lower(const struct row *row) {
    return row->lacks_direction ? row->estimate.change < 0 : row->higher_is_better;
}

void row_decide(struct row *row, const struct limit *limit, struct estimate estimate) {
    row->estimate = estimate;
    row->verdict = judge_estimate(limit, estimate, may_be_worse_if_lower(row));
    if (row->verdict == VERDICT_ACCEPTED) {
        row->note = limit->acceptance->reason;
    } else if (row->data_differs) {
        /* The data alone can make any difference, so none is put down to the code. */
        row->note = "its data differs between the two sides";
        if (row->verdict == VERDICT_REGRESSED && limit->gates)
            row->doubt = DOUBT_OTHER_DATA;
        row->verdict = VERDICT_INCOMPARABLE;
    } else if (row->verdict == VERDICT_REGRESSED && row->lacks_direction) {
        row->verdict = VERDICT_INCONCLUSIVE;
        row->doubt = DOUBT_DIRECTION;
        row->note = "which way is better is not known";
    } else if (row->verdict == VERDICT_REGRESSED && limit->acceptance && !row->note) {
        row->note = "this is more than was accepted";
    }
}

void row_suspect(struct row *row, const struct limit *limit) {
    if ((row->verdict == VERDICT_INCONCLUSIVE || row->verdict == VERDICT_INCOMPARABLE) &&
        row->doubt != DOUBT_DIRECTION &&
        judge_suspects(limit, row->estimate, may_be_worse_if_lower(row)))
        row->doubt = row->data_differs ? DOUBT_OTHER_DATA : DOUBT_SLOW;
}

void row_miss(struct row *row, const struct limit *limit, enum doubt doubt, const char *note) {
    row->doubt = limit->gates ? doubt : DOUBT_NONE;
    row->is_waived = limit->gates && limit->waiver;
    if (row->is_waived)
        row->note = limit->waiver->reason;
    else if (limit->gates || doubt != DOUBT_REMOVED)
        row->note = note;
}

void row_withhold(struct row *row, const struct limit *limit, const char *reason) {
    if (row->verdict == VERDICT_REGRESSED || row->doubt != DOUBT_NONE) {
        row->verdict = VERDICT_INCONCLUSIVE;
        row->doubt = row->doubt == DOUBT_NONE ? DOUBT_SLOW : row->doubt;
        row->note = reason;
    } else if (!limit->acceptance) {
        row->verdict = VERDICT_INCOMPARABLE;
        row_miss(row, limit, DOUBT_UNFAIR, reason);
    }
}

bool judge_withhold_row(struct arena *arena, const struct policy *policy, const char *reason,
                        struct run *head, struct row *row, struct error *err) {
    const struct measurement *time = measurements_find(&head->measurements, row->name, METRIC_TIME);
    struct measurement *result = measurements_find(&head->measurements, row->name, row->metric);
    if (!result || (time && time->placement == PLACEMENT_UNTOUCHED))
        return true;
    struct limit limit = policy_limit(policy, row->name, row->metric, time);
    row_withhold(row, &limit, reason);
    return (result->input = arena_format(arena, INPUT_UNFAIR "%s", reason)) || fail_memory(err);
}

bool judge_withhold(struct arena *arena, const struct policy *policy, enum withholding which,
                    const char *reason, struct run *head, struct comparison *comparison,
                    struct error *err) {
    for (struct row *row = comparison->rows; row < comparison->rows + comparison->row_count; row++)
        if ((which == WITHHOLD_BLOCKS ? row_blocks(row) : row->gates && row->estimate.known) &&
            !judge_withhold_row(arena, policy, reason, head, row, err))
            return false;
    comparison_sort(comparison);
    return true;
}
