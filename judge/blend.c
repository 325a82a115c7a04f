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

/* No best time shows a call that is slow now and then, and the cold share would cut its cost. So
 * what the head adds in cold rounds has to be tolerable even if every call paid it. */
static bool may_hide_a_cost(const struct blend *blend, const struct pairing *usual,
                            double usual_time) {
    double added = stats_mean(blend->head->cold.averages, blend->count) -
                   stats_mean(blend->base->cold.averages, blend->count);
    return added > usual->limit.ceiling * usual_time ||
           judge_suspects(&usual->limit, judge_change(usual->base, usual->head), false);
}

struct blend judge_blend(const struct pairing *usual, const struct extremes *base,
                         const struct extremes *head) {
    struct blend blend = {.base = base, .head = head};
    size_t whole = usual->head.count - usual->head.count % CYCLE;
    size_t count = head->cold.count - head->cold.count % CYCLE;
    struct estimate plain = judge_change(usual->base, usual->head);
    if (count < FEWEST_ROUNDS) {
        blend.wants_cold_rounds = usual->limit.gates && whole >= FEWEST_ROUNDS &&
                                  (count > 0 || reach_of(plain) > 2 * usual->limit.threshold);
        return blend;
    }
    blend.count = count;
    double usual_time = mean_of_pairs(usual->base, usual->head, whole);
    weigh(&blend, usual_time);

    double rooms[2][MOST_ROUNDS];
    struct pairing blended = *usual;
    blended.base = blend_rounds(&blend, base, rooms[0]);
    blended.head = blend_rounds(&blend, head, rooms[1]);
    struct estimate change = judge_change(blended.base, blended.head);
    bool is_closer = reach_of(change) < reach_of(plain);
    bool agrees = change.change >= plain.low && change.change <= plain.high;
    enum verdict verdict = judge_rounds(&blended).verdict;
    bool passes = verdict != VERDICT_REGRESSED && change.change <= usual->limit.ceiling;
    blend.wants_cold_rounds = is_closer && count < whole;
    blend.stands = is_closer && agrees && judge_rounds(usual).verdict == VERDICT_INCONCLUSIVE &&
                   !(passes && may_hide_a_cost(&blend, usual, usual_time));
    return blend;
}
