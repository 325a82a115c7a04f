#include "judge/sequential.h"

#include <math.h>

enum { ROUNDS_PER_OUTLIER = 40 };

/* The test martingale is the Bayes factor of a standard normal prior on the effect size:
 *
 *     m^(-1/2) ((1 + x) / (1 + x / m))^(n/2),   where m = n + 1 and x = t^2 / (n - 1).
 *
 * By Ville's inequality it ever reaches 1/a with a chance of at most a, half of it each way. */
double sequential_boundary(size_t count, double error_rate) {
    double n = (double)count, m = n + 1;
    double needed = pow(sqrt(m) / (2 * error_rate), 2 / n);
    return needed < m ? sqrt((n - 1) * (needed - 1) / (1 - needed / m)) : INFINITY;
}

struct observation {
    double base;
    double head;
};

/* The same cap holds in both directions, so that noise which strikes both sides alike stays
 * unbiased. */
static void winsorise(struct observation *rounds, size_t count, size_t outliers) {
    double values[MOST_ROUNDS];
    for (size_t i = 0; i < count; i++)
        values[i] = rounds[i].head - rounds[i].base;
    /* The median, without a sort: this runs after every cycle. */
    double upper = stats_select(values, count, count / 2);
    double usual = upper / 2 + stats_select(values, count / 2 + 1, (count - 1) / 2) / 2;
    for (size_t i = 0; i < count; i++)
        values[i] = fabs(values[i] - usual);
    double cap = stats_select(values, count, count - 1 - outliers);
    for (struct observation *round = rounds; round < rounds + count; round++) {
        double excess = round->head - round->base - usual;
        if (excess > cap)
            round->head -= excess - cap;
        else if (-excess > cap)
            round->base -= -excess - cap;
    }
}

struct moments moments_of(const double *base, const double *head, size_t count) {
    struct observation rounds[MOST_ROUNDS];
    for (size_t i = 0; i < count; i++)
        rounds[i] = (struct observation){base[i], head[i]};
    size_t outliers = count / ROUNDS_PER_OUTLIER;
    if (outliers)
        winsorise(rounds, count, outliers);

    /* Running means, which are exact for values that never vary. */
    struct moments moments = {.count = count};
    for (size_t i = 0; i < count; i++) {
        moments.base += (rounds[i].base - moments.base) / (double)(i + 1);
        moments.head += (rounds[i].head - moments.head) / (double)(i + 1);
    }
    /* Tukey and McLaughlin's correction for the spread that winsorising has taken away. */
    double kept = (double)(count - outliers);
    double weight = count > 1 ? 1 / (kept * (kept - 1)) : 0;
    double ratio = moments.base != 0 ? moments.head / moments.base : 0;
    for (size_t i = 0; i < count; i++) {
        double off = rounds[i].base - moments.base;
        double rest = rounds[i].head - moments.head - ratio * off;
        moments.base_variance += weight * off * off;
        moments.rest_variance += weight * rest * rest;
        moments.covariance += weight * off * rest;
    }
    return moments;
}

/* How far the change can move in `direction` (1 or -1) before t reaches the boundary. That is the
 * first root of (d base)^2 = boundary^2 Var(rest - d base). */
static double reach(const struct moments *moments, double boundary, int direction) {
    if (isinf(boundary))
        return INFINITY;
    double k = boundary * boundary;
    double a = moments->base * moments->base - k * moments->base_variance;
    double b = k * moments->covariance * (moments->base < 0 ? -direction : direction);
    double c = k * moments->rest_variance;
    if (c == 0)
        return a > 0 ? 0 : INFINITY;
    double divisor = b + sqrt(b * b + a * c);
    return divisor > 0 ? c / divisor : INFINITY;
}

struct estimate ratio_estimate(const struct moments *moments, double low_boundary,
                               double high_boundary) {
    double change = relative_change(moments->base, moments->head);
    if (moments->base != 0)
        return (struct estimate){true, change, change - reach(moments, low_boundary, -1),
                                 change + reach(moments, high_boundary, 1)};
    /* From 0, any change is infinite, and the question is whether there is one. */
    double boundary = change > 0 ? low_boundary : high_boundary;
    bool is_sure = fabs(moments->head) >= boundary * sqrt(moments->rest_variance);
    return (struct estimate){true, change, is_sure ? change : -INFINITY,
                             is_sure ? change : INFINITY};
}
