#include "judge/blend.h"

#include "core/model/samples.h"

#include <math.h>

enum { FEWEST_ROUNDS = 2 * CYCLE };

static double mean_of_pairs(struct rounds base, struct rounds head, size_t count) {
    return (stats_mean(base.averages, count) + stats_mean(head.averages, count)) / 2;
}

static double best_of_pair(const struct blend *blend, size_t round) {
    return (blend->base->best.averages[round] + blend->head->best.averages[round]) / 2;
}

/* In a round that never got warm, the best times are large and far apart. So only their ratio is
 * taken from the round, and their size from the usual one. */
struct rounds blend_rounds(const struct blend *blend, const struct extremes *side, double *room) {
    for (size_t i = 0; i < blend->count; i++) {
        double pair = best_of_pair(blend, i);
        double best = pair > 0 ? blend->best_time * side->best.averages[i] / pair : 0;
        room[i] = sample_shorten((1 - blend->cold_share) * best +
                                     blend->cold_share * side->cold.averages[i],
                                 ROUND_DIGITS);
    }
    return (struct rounds){room, blend->count};
}

static void weigh(struct blend *blend, double usual_time) {
    double bests[MOST_ROUNDS];
    for (size_t i = 0; i < blend->count; i++)
        bests[i] = best_of_pair(blend, i);
    blend->best_time = stats_select(bests, blend->count, blend->count / 2);
    double range =
        mean_of_pairs(blend->base->cold, blend->head->cold, blend->count) - blend->best_time;
    blend->cold_share = range > 0 ? fmin(1, fmax(0, usual_time - blend->best_time) / range) : 1;
}

static double reach_of(struct estimate estimate) {
    return estimate.high - estimate.change;
}

/* Whether what the head adds in cold rounds would be too much if every call paid it. */
static bool adds_too_much(const struct blend *blend, const struct limit *limit, double usual_time) {
    double added = stats_mean(blend->head->cold.averages, blend->count) -
                   stats_mean(blend->base->cold.averages, blend->count);
    return added > limit->ceiling * usual_time;
}

/* What the blended rounds show, at one share of cold calls. */
struct reading {
    struct estimate change;
    bool blocks;
    bool agrees; /* with the plain rounds */
};

static struct reading read_at(struct blend blend, double cold_share, const struct pairing *usual,
                              struct estimate plain) {
    double rooms[2][MOST_ROUNDS];
    struct pairing blended = *usual;
    blend.cold_share = cold_share;
    blended.base = blend_rounds(&blend, blend.base, rooms[0]);
    blended.head = blend_rounds(&blend, blend.head, rooms[1]);
    struct estimate change = judge_change(blended.base, blended.head);
    return (struct reading){change, judge_rounds(&blended).verdict == VERDICT_REGRESSED,
                            change.change >= plain.low && change.change <= plain.high};
}

struct blend judge_blend(const struct pairing *usual, const struct extremes *base,
                         const struct extremes *head) {
    struct blend blend = {.base = base, .head = head};
    const struct limit *limit = &usual->limit;
    size_t whole = usual->head.count - usual->head.count % CYCLE;
    size_t count = head->cold.count - head->cold.count % CYCLE;
    struct estimate plain = judge_change(usual->base, usual->head);
    if (count < FEWEST_ROUNDS) {
        blend.wants_cold_rounds = limit->gates && whole >= FEWEST_ROUNDS &&
                                  (count > 0 || reach_of(plain) > 2 * limit->threshold);
        return blend;
    }
    blend.count = count;
    double usual_time = mean_of_pairs(usual->base, usual->head, whole);
    weigh(&blend, usual_time);

    struct reading mixed = read_at(blend, blend.cold_share, usual, plain);
    struct reading warm = read_at(blend, 0, usual, plain), cold = read_at(blend, 1, usual, plain);
    enum verdict verdict = judge_rounds(usual).verdict;
    bool is_closer = reach_of(mixed.change) < reach_of(plain);
    bool is_dear = adds_too_much(&blend, limit, usual_time);
    bool is_always_slower = is_dear && warm.change.change > limit->ceiling;
    blend.wants_cold_rounds = (is_closer || is_always_slower) && count < whole;

    /* What is slower whether it is warm or cold is so at any share, and the mixture has the noise
     * of both. It also dilutes, as the plain rounds do: a refill costs both sides much the same. */
    const struct reading *extreme = cold.blocks && !warm.blocks ? &cold : &warm;
    bool overrules = verdict == VERDICT_UNCHANGED ||
                     (verdict == VERDICT_INCONCLUSIVE && extreme->blocks && !mixed.blocks);
    if (is_always_slower && overrules && extreme->agrees) {
        blend.cold_share = extreme == &cold;
        blend.stands = true;
        return blend;
    }
    /* No best time shows a call that is slow now and then, and a blend would cut its cost. */
    bool passes = !mixed.blocks && mixed.change.change <= limit->ceiling;
    blend.stands = verdict == VERDICT_INCONCLUSIVE && is_closer && mixed.agrees &&
                   !(passes && (is_dear || judge_suspects(limit, plain, false)));
    return blend;
}
