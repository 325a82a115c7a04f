#include "judge/trend/changes.h"

#include "core/stats/summary.h"

#include <math.h>
#include <string.h>

enum { MOST_VALUES = 2 * STEP_REACH };

/* A clean step is this many times the noise; twice that if a side has only two values. */
static const double CLEAN_HEIGHT = 5;
/* The chance that normal noise gives so clean a step in a short series. */
static const double CLEAN_CHANCE = 0.01;
/* The log-likelihood ratio that shows a level to belong to one side, beyond that of luck. */
static const double CLEAN_SEPARATION = 5;
/* In units of the noise's variance: by how much a slope must fit better than a jump, and how much
 * a jump must add to a slope to count in spite of it. */
static const double SLOPE_MARGIN = 2;
static const double JUMP_MARGIN = 16;

struct cut cut_narrow(struct cut cut, size_t reach) {
    if (cut.split - cut.start > reach)
        cut.start = cut.split - reach;
    if (cut.end - cut.split > reach)
        cut.end = cut.split + reach;
    return cut;
}

static double median_between(const double *values, size_t start, size_t end) {
    double copy[MOST_VALUES];
    size_t count = end - start;
    memcpy(copy, values + start, count * sizeof *copy);
    return stats_median(copy, count);
}

struct step step_levels(struct cut cut) {
    return (struct step){median_between(cut.values, cut.start, cut.split),
                         median_between(cut.values, cut.split, cut.end)};
}

static double level_at(struct cut cut, struct step step, size_t index) {
    return index < cut.split ? step.before : step.after;
}

/* The distance from their own level that this share of the values keep within. */
static double spread(struct cut cut, struct step step, double share) {
    double distances[MOST_VALUES] = {0};
    size_t count = cut.end - cut.start;
    for (size_t i = cut.start; i < cut.end; i++)
        distances[i - cut.start] = fabs(cut.values[i] - level_at(cut, step, i));
    return stats_select(distances, count, (size_t)(share * (double)count));
}

struct ranked {
    double value;
    size_t index;
};

/* scores[k] becomes the z of a split after k values. Equal values share a rank. */
static void score_splits(struct cut cut, double scores[MOST_VALUES]) {
    size_t count = cut.end - cut.start;
    struct ranked sorted[MOST_VALUES];
    /* By insertion, which for so few is several times as quick as qsort. */
    for (size_t i = 0; i < count; i++) {
        struct ranked next = {cut.values[cut.start + i], i};
        size_t at = i;
        for (; at > 0 && sorted[at - 1].value > next.value; at--)
            sorted[at] = sorted[at - 1];
        sorted[at] = next;
    }

    double centred[MOST_VALUES] = {0};
    double squares = 0;
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && sorted[end].value == sorted[first].value)
            end++;
        double rank = ((double)(first + end) - (double)count) / 2;
        for (size_t i = first; i < end; i++)
            centred[sorted[i].index] = rank;
        squares += rank * rank * (double)(end - first);
    }

    double sum = 0;
    for (size_t k = 1; k < count; k++) {
        sum += centred[k - 1];
        double variance = squares * (double)(k * (count - k)) / (double)(count * (count - 1));
        scores[k] = variance > 0 ? fabs(sum) / sqrt(variance) : 0;
    }
}

double step_scan(struct cut *cut) {
    double scores[MOST_VALUES] = {0};
    score_splits(*cut, scores);
    size_t best = 2;
    for (size_t k = 3; k + 2 <= cut->end - cut->start; k++)
        if (scores[k] > scores[best])
            best = k;
    cut->split = cut->start + best;
    return scores[best];
}

double step_rank_score(struct cut cut) {
    double scores[MOST_VALUES] = {0};
    score_splits(cut, scores);
    return scores[cut.split - cut.start];
}

/* Student's t with few degrees of freedom: a value far from both levels says almost nothing. */
static double misfit(double distance, double scale) {
    return log1p(distance * distance / (4 * scale * scale));
}

size_t step_place(struct cut cut) {
    struct step step = step_levels(cut);
    double height = fabs(step.after - step.before);
    if (height == 0)
        return cut.split;
    double scale = fmin(fmax(spread(cut, step, 0.5), height / 16), height);

    size_t best = cut.split;
    double cost = 0;
    double least = INFINITY;
    for (size_t split = cut.start + 1; split < cut.end; split++) {
        double value = cut.values[split - 1];
        cost += misfit(value - step.before, scale) - misfit(value - step.after, scale);
        if (cost < least) {
            least = cost;
            best = split;
        }
    }
    return best;
}

static double binomial_fit(double hits, double tries) {
    double misses = tries - hits;
    return (hits > 0 ? hits * log(hits / tries) : 0) +
           (misses > 0 ? misses * log(misses / tries) : 0);
}

struct side {
    double count;
    double own;   /* values near its own level */
    double other; /* values near the other side's */
};

/* How surely the level of `home` is commoner there than `away`, as a log-likelihood ratio. */
static double separation(struct side home, struct side away) {
    if (home.own / home.count <= away.other / away.count)
        return 0;
    return binomial_fit(home.own, home.count) + binomial_fit(away.other, away.count) -
           binomial_fit(home.own + away.other, home.count + away.count);
}

bool step_is_clean(struct cut cut, struct step step) {
    double height = fabs(step.after - step.before);
    struct side sides[2] = {0};
    double squares = 0;
    for (size_t i = cut.start; i < cut.end; i++) {
        struct side *side = &sides[i >= cut.split];
        double distance = fabs(cut.values[i] - level_at(cut, step, i));
        double other_level = i < cut.split ? step.after : step.before;
        side->count++;
        if (distance < height / 2) {
            side->own++;
            squares += distance * distance;
        } else if (fabs(cut.values[i] - other_level) < height / 2) {
            side->other++;
        }
    }

    double count = sides[0].count + sides[1].count;
    double fewest = fmin(sides[0].own, sides[1].own);
    double freedom = sides[0].own + sides[1].own - 2;
    bool no_outliers = freedom + 2 == count;
    if (fewest < (no_outliers ? 2 : 3))
        return false;
    double noise = sqrt(squares / freedom);
    if (height < (fewest == 2 ? 2 : 1) * CLEAN_HEIGHT * noise)
        return false;
    double explained = height * height / (1 / sides[0].own + 1 / sides[1].own);
    if (count * pow(squares / (squares + explained), freedom / 2) > CLEAN_CHANCE)
        return false;
    return no_outliers || fmin(separation(sides[0], sides[1]), separation(sides[1], sides[0])) >
                              log(count) + CLEAN_SEPARATION;
}

/* Sums for a least-squares line. */
struct moments {
    double count, x, y, xx, xy, yy;
};

static void moments_add(struct moments *sums, double x, double y) {
    *sums = (struct moments){sums->count + 1,  sums->x + x,      sums->y + y,
                             sums->xx + x * x, sums->xy + x * y, sums->yy + y * y};
}

/* Adds the sums about their own means to `total`. */
static void moments_pool(struct moments *total, struct moments sums) {
    total->xx += sums.xx - sums.x * sums.x / sums.count;
    total->xy += sums.xy - sums.x * sums.y / sums.count;
    total->yy += sums.yy - sums.y * sums.y / sums.count;
}

static double error_with_slope(struct moments pooled) {
    return pooled.yy - pooled.xy * pooled.xy / pooled.xx;
}

static bool slope_fits_better(struct cut cut) {
    struct step step = step_levels(cut);
    double limit = 2 * spread(cut, step, 0.75);
    struct moments sides[2] = {0};
    struct moments both = {0};
    for (size_t i = cut.start; i < cut.end; i++) {
        double level = level_at(cut, step, i);
        double value = fmin(fmax(cut.values[i], level - limit), level + limit) - step.before;
        moments_add(&sides[i >= cut.split], (double)(i - cut.start), value);
        moments_add(&both, (double)(i - cut.start), value);
    }
    if (both.count < 6 || limit == 0)
        return false;

    struct moments apart = {0};
    struct moments together = {0};
    moments_pool(&apart, sides[0]);
    moments_pool(&apart, sides[1]);
    moments_pool(&together, both);
    double jump_error = apart.yy;
    double slope_error = error_with_slope(together);
    double both_error = error_with_slope(apart);
    double variance = fmax(both_error / (both.count - 3), 1e-6 * limit * limit);
    return jump_error - slope_error > SLOPE_MARGIN * variance &&
           slope_error - both_error < JUMP_MARGIN * variance;
}

bool step_is_gradual(struct cut cut) {
    for (size_t reach = STEP_REACH; reach >= 12; reach /= 3)
        if (slope_fits_better(cut_narrow(cut, reach)))
            return true;
    return false;
}
