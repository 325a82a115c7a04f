#include "judge/heat_times.h"

#include <math.h>
#include <stdlib.h>

/* Work on the other thread of the core slows a codec by 25% to 90%, and each by its own amount, so
 * that an average with such turns depends on how many there were. */
static const double UNDISTURBED = 1.1;
/* A batch that takes this many times as long as the other of its turn has paid for something that
 * is done only now and then. */
static const double SLOW_BATCH = 2;

struct turn {
    double usual;  /* its mean, with a slow batch counted as the other */
    double excess; /* what the slow batch adds to that */
};

static struct turn read_turn(const double *samples, size_t count) {
    count = count < SAMPLES_PER_TURN ? count : SAMPLES_PER_TURN;
    double quick = fmin(samples[0], samples[count - 1]), mean = stats_mean(samples, count);
    bool has_slow = fmax(samples[0], samples[count - 1]) > SLOW_BATCH * quick;
    return has_slow ? (struct turn){quick, mean - quick} : (struct turn){mean, 0};
}

double heat_round_time(const double *samples, size_t count) {
    double best = INFINITY, usual = 0, excess = 0, quiet = 0, quiet_count = 0;
    for (size_t i = 0; i < count; i += SAMPLES_PER_TURN) {
        struct turn turn = read_turn(samples + i, count - i);
        best = fmin(best, turn.usual);
        usual += turn.usual;
        excess += turn.excess;
    }
    if (best <= 0)
        return stats_mean(samples, count);
    for (size_t i = 0; i < count; i += SAMPLES_PER_TURN) {
        struct turn turn = read_turn(samples + i, count - i);
        if (turn.usual <= UNDISTURBED * best) {
            quiet += turn.usual;
            quiet_count++;
        }
    }
    return quiet / quiet_count * (1 + excess / usual);
}

static double median_of(struct heat_times times) {
    return stats_median(times.of, times.count);
}

/* What the rivals have in common in each round, as a factor on their medians. */
static bool find_levels(struct heat_times *const *rivals, size_t count, struct heat_times *levels,
                        struct error *err) {
    double *medians = calloc(2 * count, sizeof *medians);
    if (!medians)
        return fail_memory(err);
    double *shares = medians + count;
    for (size_t i = 0; i < count; i++)
        medians[i] = median_of(*rivals[i]);
    for (levels->count = 0; levels->count < rivals[0]->count; levels->count++) {
        for (size_t i = 0; i < count; i++)
            shares[i] = rivals[i]->of[levels->count] / medians[i];
        levels->of[levels->count] = stats_median(shares, count);
    }
    free(medians);
    return true;
}

bool heat_times_level(struct heat_times *const *rivals, size_t count, struct error *err) {
    struct heat_times levels = {0};
    if (!find_levels(rivals, count, &levels, err))
        return false;
    for (size_t round = 0; round < levels.count; round++)
        for (size_t i = 0; i < count; i++)
            rivals[i]->of[round] /= levels.of[round];
    return true;
}

static size_t trimmed_from_each_end(size_t count) {
    return count / 4;
}

bool heat_times_review(struct heat_times *const *rivals, size_t count, struct heat_review *review,
                       struct error *err) {
    struct heat_times levels = {0};
    if (!find_levels(rivals, count, &levels, err))
        return false;
    *review = (struct heat_review){0};
    double best = INFINITY;
    for (size_t round = 0; round < levels.count; round++) {
        best = fmin(best, levels.of[round]);
        review->worst = levels.of[round] > levels.of[review->worst] ? round : review->worst;
    }
    size_t disturbed = 0, ignored = trimmed_from_each_end(CYCLE);
    for (size_t round = 0; round < levels.count; round++)
        disturbed += levels.of[round] > UNDISTURBED * best;
    review->spoilt = disturbed > ignored ? disturbed - ignored : 0;
    return true;
}

double heat_times_typical(const struct heat_times *times) {
    struct heat_times sorted = *times;
    size_t cut = trimmed_from_each_end(sorted.count), kept = sorted.count - 2 * cut;
    stats_sort(sorted.of, sorted.count);
    double logarithms = 0, least = sorted.of[cut];
    for (size_t i = cut; i < cut + kept; i++)
        logarithms += log(sorted.of[i] / least);
    return least * exp(logarithms / (double)kept);
}

/* The 97.5% point of Student's t. Past the table, the formula is within 0.2%. */
static double student(size_t freedom) {
    static const double points[] = {12.706, 4.303, 3.182, 2.776, 2.571, 2.447, 2.365, 2.306};
    if (freedom == 0)
        return INFINITY;
    double inverse = 1 / (double)freedom;
    return freedom <= COUNT_OF(points) ? points[freedom - 1]
                                       : 1.96 + inverse * (2.372 + 3.2 * inverse);
}

/* Tukey and McLaughlin's interval for a trimmed mean, of the logarithms of the rounds' ratios. */
double heat_times_doubt(const struct heat_times *one, const struct heat_times *other) {
    double gaps[MOST_HEAT_ROUNDS], squares = 0;
    size_t count = one->count, cut = trimmed_from_each_end(count), kept = count - 2 * cut;
    for (size_t i = 0; i < count; i++)
        gaps[i] = log(one->of[i] / other->of[i]);
    stats_sort(gaps, count);
    for (size_t i = 0; i < cut; i++) {
        gaps[i] = gaps[cut];
        gaps[count - 1 - i] = gaps[count - 1 - cut];
    }
    double mean = stats_mean(gaps, count);
    for (size_t i = 0; i < count; i++)
        squares += (gaps[i] - mean) * (gaps[i] - mean);
    return exp(student(kept - 1) * sqrt(squares / (double)(kept * (kept - 1))));
}
