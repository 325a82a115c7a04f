#include "runner/measure/tail.h"

#include <math.h>

/* A typical call near the threshold can take long to settle; the tail does not wait for it. */
enum { ROUNDS_OF_WATCHING = 32, DISMISSING_LEAD = -3 };

double best_sample(const struct measurement *measurement) {
    double best = measurement->samples[0];
    for (size_t i = 1; i < measurement->sample_count; i++)
        best = (measurement->higher_is_better ? fmax : fmin)(best, measurement->samples[i]);
    return best;
}

static double average(const struct measurement *measurement) {
    return stats_mean(measurement->samples, measurement->sample_count);
}

static double excess_of(const struct measurement *measurement) {
    double best = best_sample(measurement);
    return best > 0 ? average(measurement) / best - 1 : 0;
}

static void add_excess(struct excess *excess, double amount) {
    excess->sum += amount;
    excess->worst_round = fmax(excess->worst_round, amount);
}

static void watch(struct tail *tail, const struct measurement *base,
                  const struct measurement *head) {
    size_t count =
        base->sample_count < head->sample_count ? base->sample_count : head->sample_count;
    if (count < 2)
        return;
    tail->samples += count;
    add_excess(&tail->base, (double)count * excess_of(base));
    add_excess(&tail->head, (double)count * excess_of(head));
}

/* Whether the head's slow calls cost more than the base's, and enough to cross the threshold. */
static bool is_costly(const struct round_series *typical, double base_excess, double head_excess) {
    double spread = (1 + head_excess) / (1 + base_excess);
    return spread - 1 > typical->limit.threshold / 2 &&
           (1 + typical->estimate.change) * spread - 1 > typical->limit.ceiling;
}

/* Also without each side's worst round, so that one hiccup at the base excuses nothing. */
static bool is_suspect(const struct tail *tail, const struct round_series *typical) {
    double samples = fmax((double)tail->samples, 1);
    return is_costly(typical, tail->base.sum / samples, tail->head.sum / samples) ||
           is_costly(typical, (tail->base.sum - tail->base.worst_round) / samples,
                     (tail->head.sum - tail->head.worst_round) / samples);
}

bool tail_add(struct arena *arena, struct tail *tail, const struct round_series *typical,
              const struct measurement *base, const struct measurement *head,
              struct standards standards, struct error *err) {
    watch(tail, base, head);
    if (tail->state == TAIL_TESTING) {
        double change = relative_change(average(base), average(head));
        tail->averages.limit = typical->limit;
        if (!series_add(arena, &tail->averages, change, err))
            return false;
        series_judge(&tail->averages, standards);
        /* By the excess, not the average, which code placement moves too. */
        tail->lead += is_costly(typical, excess_of(base), excess_of(head)) ? 1 : -1;
        if (tail->averages.verdict == VERDICT_REGRESSED)
            tail->state = TAIL_SETTLED;
        else if (tail->lead <= DISMISSING_LEAD || (tail->lead < 0 && !is_suspect(tail, typical)))
            tail->state = TAIL_DISMISSED;
    } else if (tail->state == TAIL_WATCHING && typical->verdict != VERDICT_REGRESSED &&
               (series_is_settled(typical) || typical->rounds >= ROUNDS_OF_WATCHING)) {
        tail->state = is_suspect(tail, typical) ? TAIL_TESTING : TAIL_DISMISSED;
    }
    return true;
}
