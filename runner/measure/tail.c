#include "runner/measure/tail.h"

#include <math.h>

/* A typical call near the threshold can take long to settle; the tail does not wait for it. */
enum { ROUNDS_OF_WATCHING = 32, DISMISSING_LEAD = -2 };

double best_sample(const struct measurement *measurement) {
    double best = measurement->samples[0];
    for (size_t i = 1; i < measurement->sample_count; i++)
        best = (measurement->higher_is_better ? fmax : fmin)(best, measurement->samples[i]);
    return best;
}

static double average(const struct measurement *measurement) {
    return stats_mean(measurement->samples, measurement->sample_count);
}

static void watch(struct tail *tail, const struct measurement *base,
                  const struct measurement *head) {
    size_t count =
        base->sample_count < head->sample_count ? base->sample_count : head->sample_count;
    if (count < 2 || best_sample(base) <= 0 || best_sample(head) <= 0)
        return;
    tail->samples += count;
    tail->base_sum += (double)count * average(base) / best_sample(base);
    tail->head_sum += (double)count * average(head) / best_sample(head);
}

static bool is_suspect(const struct tail *tail, const struct series *typical) {
    if (tail->samples == 0)
        return false;
    double spread = tail->head_sum / tail->base_sum;
    double ceiling = typical->limit.ceiling;
    return spread - 1 > typical->limit.threshold / 2 &&
           (1 + typical->estimate.change) * spread - 1 > ceiling;
}

bool tail_add(struct arena *arena, struct tail *tail, const struct series *typical,
              const struct measurement *base, const struct measurement *head,
              struct standards standards, struct error *err) {
    watch(tail, base, head);
    if (tail->state == TAIL_TESTING) {
        double change = relative_change(average(base), average(head));
        tail->averages.limit = typical->limit;
        if (!series_add(arena, &tail->averages, change, err))
            return false;
        series_judge(&tail->averages, standards);
        tail->lead += change > typical->limit.ceiling ? 1 : -1;
        if (tail->averages.verdict == VERDICT_REGRESSED)
            tail->state = TAIL_SETTLED;
        else if (tail->lead <= DISMISSING_LEAD || !is_suspect(tail, typical))
            tail->state = TAIL_DISMISSED;
    } else if (tail->state == TAIL_WATCHING && typical->verdict != VERDICT_REGRESSED &&
               (series_is_settled(typical) || typical->rounds >= ROUNDS_OF_WATCHING)) {
        tail->state = is_suspect(tail, typical) ? TAIL_TESTING : TAIL_DISMISSED;
    }
    return true;
}
