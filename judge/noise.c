#include "judge/noise.h"

#include <math.h>

/* A step lasts if this many results on either side lie STEP_GAP times further apart than the
 * results within a side do. */
enum { STEP_SIDE = 3, STEP_GAP = 5 };

struct range {
    double low;
    double high;
};

static struct range range_of(const double *levels) {
    struct range range = {levels[0], levels[0]};
    for (size_t i = 1; i < STEP_SIDE; i++)
        range = (struct range){fmin(range.low, levels[i]), fmax(range.high, levels[i])};
    return range;
}

static bool is_lasting_step(const double *levels, size_t count, size_t at) {
    if (at < STEP_SIDE || at + STEP_SIDE > count)
        return false;
    struct range before = range_of(levels + at - STEP_SIDE);
    struct range after = range_of(levels + at);
    double gap = fmax(after.low - before.high, before.low - after.high);
    return gap > STEP_GAP * fmax(before.high - before.low, after.high - after.low);
}

struct noise noise_estimate(const double *levels, const bool *usable, size_t count) {
    struct noise noise = {0};
    double squares = 0;
    for (size_t i = 1; i < count; i++) {
        if (!usable[i] || is_lasting_step(levels, count, i))
            continue;
        double difference = fabs(levels[i] - levels[i - 1]);
        squares += difference * difference;
        noise.largest = fmax(noise.largest, difference);
        noise.count++;
    }
    noise.spread = noise.count ? sqrt(squares / (double)noise.count) : 0;
    return noise;
}

/* The chance that |t| is below sqrt(degrees) tan(angle): a finite series in the angle's cosine. */
static double student_within(unsigned degrees, double angle) {
    bool is_odd = degrees % 2;
    double term = is_odd ? cos(angle) : 1;
    double sum = 0;
    for (unsigned power = is_odd; power + 2 <= degrees; power += 2) {
        sum += term;
        term *= cos(angle) * cos(angle) * (power + 1) / (power + 2);
    }
    return is_odd ? (angle + sin(angle) * sum) / M_PI_2 : sin(angle) * sum;
}

double student_quantile(unsigned degrees, double chance) {
    double low = 0;
    double high = M_PI_2;
    for (int step = 0; step < 50; step++) {
        double middle = (low + high) / 2;
        if (student_within(degrees, middle) < 1 - 2 * chance)
            low = middle;
        else
            high = middle;
    }
    return sqrt(degrees) * tan(high);
}

double noise_bound(struct noise noise, double chance) {
    /* Neighbouring differences share a result, so three of them are worth about two. */
    unsigned degrees = (unsigned)(2 * noise.count + 1) / 3;
    double bound = student_quantile(degrees, chance) * noise.spread;
    /* Real noise has heavier tails than t. What has been seen once is not rarer than that. */
    return chance * (double)noise.count < 1 ? fmax(bound, noise.largest) : bound;
}
