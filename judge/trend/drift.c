#include "judge/trend/changes.h"

#include "core/stats/summary.h"

#include <math.h>
#include <string.h>

/* The stretch is reduced to the medians of some blocks. That removes outliers, and leaves
 * wandering in the scatter that a drift has to stand out from. */
enum { MOST_BLOCKS = 24, FEWEST_BLOCKS = 6, SHORTEST_RAMP = 2 };
/* A drift is this many times the scatter of the blocks around it. */
static const double DRIFT_HEIGHT = 5;

struct blocks {
    double medians[MOST_BLOCKS];
    size_t count;
    size_t start;
    size_t length; /* in values */
};

/* Level up to block `first`, a straight line to block `last`, and level again. */
struct ramp {
    size_t first;
    size_t last;
    double before;
    double after;
    double error;
};

static size_t block_start(const struct blocks *blocks, size_t block) {
    return blocks->start + block * blocks->length / blocks->count;
}

static double progress_at(struct ramp ramp, size_t block) {
    double share = ((double)block - (double)ramp.first) / (double)(ramp.last - ramp.first);
    return fmin(fmax(share, 0), 1);
}

/* Least squares over blocks [from, to). */
static struct ramp fit_levels(const double *medians, size_t from, size_t to, struct ramp ramp) {
    double mean = stats_mean(medians + from, to - from);
    double mean_progress = 0;
    for (size_t i = from; i < to; i++)
        mean_progress += progress_at(ramp, i) / (double)(to - from);
    double xx = 0, xy = 0, yy = 0;
    for (size_t i = from; i < to; i++) {
        double x = progress_at(ramp, i) - mean_progress;
        double y = medians[i] - mean;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    ramp.before = mean - xy / xx * mean_progress;
    ramp.after = ramp.before + xy / xx;
    ramp.error = fmax(yy - xy * xy / xx, 0);
    return ramp;
}

static bool find_ramp(const struct blocks *blocks, size_t from, size_t to, struct shift *drift) {
    if (to - from < FEWEST_BLOCKS)
        return false;
    struct ramp best = {.error = INFINITY};
    for (size_t first = from; first < to; first++) {
        for (size_t last = first + 1; last < to; last++) {
            struct ramp ramp =
                fit_levels(blocks->medians, from, to, (struct ramp){.first = first, .last = last});
            if (ramp.error < best.error)
                best = ramp;
        }
    }
    /* Two levels and two corners were fitted. */
    double scatter = sqrt(best.error / (double)(to - from - 4));
    if (best.last - best.first < SHORTEST_RAMP ||
        fabs(best.after - best.before) <= DRIFT_HEIGHT * scatter)
        return false;
    *drift = (struct shift){.gradual = true,
                            .first = block_start(blocks, best.first),
                            .last = block_start(blocks, best.last + 1) - 1,
                            .before = best.before,
                            .after = best.after};
    return true;
}

/* The block furthest from the line between the two ends. */
static size_t turning_point(const struct blocks *blocks) {
    const double *medians = blocks->medians;
    double slope = (medians[blocks->count - 1] - medians[0]) / (double)(blocks->count - 1);
    size_t turn = 0;
    double furthest = 0;
    for (size_t i = 1; i < blocks->count; i++) {
        double distance = fabs(medians[i] - medians[0] - slope * (double)i);
        if (distance > furthest) {
            furthest = distance;
            turn = i;
        }
    }
    return turn;
}

size_t drift_find(const double *values, size_t start, size_t end, double *scratch,
                  struct shift drifts[MOST_DRIFTS]) {
    struct blocks blocks = {.start = start, .length = end - start};
    /* Three values a block, where there are enough, so that no single one moves its median. */
    blocks.count = blocks.length < 3 * FEWEST_BLOCKS ? blocks.length : blocks.length / 3;
    if (blocks.count > MOST_BLOCKS)
        blocks.count = MOST_BLOCKS;
    if (blocks.count < FEWEST_BLOCKS)
        return 0;
    for (size_t i = 0; i < blocks.count; i++) {
        size_t first = block_start(&blocks, i);
        size_t length = block_start(&blocks, i + 1) - first;
        memcpy(scratch, values + first, length * sizeof *scratch);
        blocks.medians[i] = stats_median(scratch, length);
    }

    if (find_ramp(&blocks, 0, blocks.count, &drifts[0]))
        return 1;
    /* A single half that drifts is too often luck. */
    size_t turn = turning_point(&blocks);
    bool both = find_ramp(&blocks, 0, turn, &drifts[0]) &&
                find_ramp(&blocks, turn, blocks.count, &drifts[1]);
    return both ? 2 : 0;
}
