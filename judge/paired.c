/* The verdict on paired rounds, and when it is settled. */
#include "judge/judge.h"
#include "judge/sequential.h"

#include <math.h>

/* The chance that one end of an interval is wrong, unless that end could block. */
static const double CLEAR_RATE = 0.025;

/* Ruling out 2% takes twice the rounds of ruling out 3%, and finds little more. */
static const double WIDEST_CLEARING_MARGIN = 0.01;

/* How far moving the code usually moves the time of a single layout, and how far at most: a tight
 * loop has been seen to take 60% longer. */
static const double PLACEMENT_REACH = 0.03, PLACEMENT_FULL_REACH = 0.65;

enum {
    /* A quarter of the processes, if slow, has then turned up 99 times in 100. */
    ROUNDS_BEFORE_CLEARING = 16,
    /* What can no longer block gets this many to show whether it is faster, or slower at all. */
    ROUNDS_OF_CURIOSITY = 200,
};

static bool is_cleared(double level, double threshold, double estimate, double most) {
    return estimate <= level && most <= level + fmin(threshold / 2, WIDEST_CLEARING_MARGIN);
}

/* The same estimate with its signs turned so that positive is worse, and back. */
static struct estimate oriented(struct estimate estimate, bool higher_is_better) {
    if (!higher_is_better)
        return estimate;
    return (struct estimate){estimate.known, -estimate.change, -estimate.high, -estimate.low};
}

enum verdict judge_estimate(const struct limit *limit, struct estimate estimate,
                            bool higher_is_better) {
    /* 102 against 100 is not over 2%, whatever floating point makes of it. */
    double threshold = limit->threshold + 1e-9, ceiling = limit->ceiling + 1e-9;
    struct estimate worsening = oriented(estimate, higher_is_better);
    if (!estimate.known)
        return VERDICT_INCONCLUSIVE;
    if (worsening.low > ceiling)
        return VERDICT_REGRESSED;
    if (worsening.high < -threshold)
        return VERDICT_IMPROVED;
    if (is_cleared(threshold, threshold, worsening.change, worsening.high))
        return VERDICT_UNCHANGED;
    if (limit->acceptance && is_cleared(ceiling, threshold, worsening.change, worsening.high))
        return VERDICT_ACCEPTED;
    return VERDICT_INCONCLUSIVE;
}

static size_t count_shared(struct rounds base, struct rounds head) {
    size_t count = base.count < head.count ? base.count : head.count;
    return count < MOST_ROUNDS ? count : MOST_ROUNDS;
}

static struct moments whole_cycles(struct rounds base, struct rounds head) {
    size_t count = count_shared(base, head);
    return moments_of(base.averages, head.averages, count < CYCLE ? count : count - count % CYCLE);
}

static double boundary_of(const struct moments *moments, double error_rate) {
    return moments->count < CYCLE ? INFINITY : sequential_boundary(moments->count, error_rate);
}

struct estimate judge_change(struct rounds base, struct rounds head) {
    if (count_shared(base, head) == 0)
        return (struct estimate){0};
    struct moments moments = whole_cycles(base, head);
    double boundary = boundary_of(&moments, CLEAR_RATE);
    return ratio_estimate(&moments, boundary, boundary);
}

double judge_ratio(struct rounds base, struct rounds head, bool is_untouched) {
    struct estimate estimate = judge_change(base, head);
    return is_untouched && estimate.low <= 0 && estimate.high >= 0 ? 1 : 1 + estimate.change;
}

/* Eight layouts are a sample of all that there could be. This is twice the standard error of their
 * average, from as much of their disagreement as the noise within each does not explain. */
static double layout_luck(const struct pairing *pairing, const struct moments *moments) {
    size_t cycles = moments->count / CYCLE;
    if (cycles < 2 || moments->base <= 0)
        return 0;
    double ratio = moments->head / moments->base, between = 0, within = 0;
    for (size_t layout = 0; layout < CYCLE; layout++) {
        double sum = 0, squares = 0;
        for (size_t i = layout; i < moments->count; i += CYCLE) {
            double rest = pairing->head.averages[i] - ratio * pairing->base.averages[i];
            sum += rest;
            squares += rest * rest;
        }
        double mean = sum / (double)cycles;
        between += mean * mean / (CYCLE - 1);
        within += (squares - sum * mean) / (double)(CYCLE * (cycles - 1));
    }
    return 2 * sqrt(fmax(0, between - within / (double)cycles) / CYCLE) / moments->base;
}

static enum verdict judge_beyond(const struct pairing *pairing, struct estimate estimate,
                                 double allowance) {
    struct estimate beyond = {true, estimate.change - allowance, estimate.low - allowance,
                              estimate.high - allowance};
    return judge_estimate(&pairing->limit, beyond, false);
}

/* More rounds do not narrow this part of the interval, so the verdict is settled once a slowdown
 * beyond it is either shown or ruled out. */
static void allow_for_placement(const struct pairing *pairing, const struct moments *moments,
                                struct finding *finding) {
    struct estimate *estimate = &finding->estimate;
    double allowance = PLACEMENT_REACH;
    if (pairing->placement == PLACEMENT_VARIED)
        allowance = fmin(allowance, layout_luck(pairing, moments));
    /* What would block in code that wick can compare may be either, so it neither blocks nor
     * passes. */
    finding->needs_look = pairing->placement == PLACEMENT_OPAQUE &&
                          judge_beyond(pairing, *estimate, allowance) == VERDICT_REGRESSED;
    if (pairing->placement == PLACEMENT_ALONE || finding->needs_look)
        allowance = PLACEMENT_FULL_REACH;
    enum verdict verdict = judge_beyond(pairing, *estimate, allowance);
    estimate->low -= allowance;
    estimate->high += allowance;
    finding->may_be_placement = verdict != VERDICT_REGRESSED;
    finding->needs_look &= finding->may_be_placement;
    finding->is_settled = verdict != VERDICT_INCONCLUSIVE;
    finding->verdict = finding->may_be_placement ? VERDICT_INCONCLUSIVE : VERDICT_REGRESSED;
}

static bool is_settled(const struct pairing *pairing, const struct finding *finding) {
    struct estimate worsening = oriented(finding->estimate, pairing->higher_is_better);
    double threshold = pairing->limit.threshold;
    if (finding->verdict == VERDICT_REGRESSED)
        return true;
    if (finding->verdict == VERDICT_INCONCLUSIVE || finding->rounds < ROUNDS_BEFORE_CLEARING)
        return false;
    bool may_improve = finding->verdict == VERDICT_UNCHANGED && worsening.change < -threshold;
    bool may_be_unchanged = finding->verdict == VERDICT_ACCEPTED && worsening.low <= threshold;
    return !(may_improve || may_be_unchanged) || finding->rounds >= ROUNDS_OF_CURIOSITY;
}

/* Where the code and its data are the same, the rounds only have to raise no doubt of that. It is
 * settled once the estimate is within the threshold or, from the second cycle on, one standard
 * error over it. If time runs out before that, it is enough that no slowdown at all is shown. */
static void clear_untouched(const struct pairing *pairing, const struct moments *moments,
                            struct finding *finding) {
    if (moments->count < CYCLE)
        return;
    bool higher = pairing->higher_is_better;
    double errors = moments->count < ROUNDS_BEFORE_CLEARING ? 0 : 1;
    double clear = boundary_of(moments, CLEAR_RATE);
    bool is_near =
        oriented(ratio_estimate(moments, errors, errors), higher).low <= pairing->limit.threshold;
    bool may_be_same = oriented(ratio_estimate(moments, clear, clear), higher).low <= 0;
    finding->is_settled |= is_near;
    if (finding->verdict == VERDICT_INCONCLUSIVE && (is_near || may_be_same))
        finding->verdict = VERDICT_UNCHANGED;
}

struct finding judge_rounds(const struct pairing *pairing) {
    struct finding finding = {.verdict = VERDICT_INCONCLUSIVE,
                              .rounds = (unsigned)count_shared(pairing->base, pairing->head)};
    if (finding.rounds == 0)
        return finding;
    bool higher = pairing->higher_is_better;
    struct moments moments = whole_cycles(pairing->base, pairing->head);
    double clear = boundary_of(&moments, CLEAR_RATE);
    double block = boundary_of(&moments, fmin(pairing->block_rate, CLEAR_RATE));
    finding.estimate = ratio_estimate(&moments, clear, clear);
    finding.verdict = judge_estimate(&pairing->limit, finding.estimate, higher);

    /* The end that could block is held to the blocking standard for as long as it could. That only
     * widens the interval, so it keeps its coverage. */
    bool could_block =
        finding.verdict == VERDICT_REGRESSED || finding.verdict == VERDICT_INCONCLUSIVE;
    if (could_block) {
        finding.estimate = ratio_estimate(&moments, higher ? clear : block, higher ? block : clear);
        finding.verdict = judge_estimate(&pairing->limit, finding.estimate, higher);
    }
    finding.is_settled = is_settled(pairing, &finding);
    if (pairing->placement == PLACEMENT_UNTOUCHED)
        clear_untouched(pairing, &moments, &finding);
    else if (could_block && !higher && pairing->placement != PLACEMENT_INNOCENT)
        allow_for_placement(pairing, &moments, &finding);
    return finding;
}
