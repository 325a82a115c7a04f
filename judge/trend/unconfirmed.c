#include "judge/trend/unconfirmed.h"

#include "core/stats/summary.h"
#include "judge/noise.h"
#include "judge/trend/change_points.h"

#include <math.h>
#include <string.h>

/* In points: the longest such move, the level before it, and all that tells the noise. */
enum { LONGEST_MOVE = 5, LEVEL_REACH = 9, REACH = 64 };

/* That noise shows as such a move in any series of a history. */
static const double FALSE_RATE = 0.05;
/* The factor that counts while the history is too short to know the noise. */
static const double GROSS_FACTOR = 1.5;

/* The last points of one group, oldest first. */
struct tail {
    double levels[REACH]; /* logarithms */
    size_t commits[REACH];
    size_t count;
    size_t settled; /* the first since the series' last change */
};

static void read_tail(const struct series *series, const struct point *points,
                      const struct point *last, struct tail *tail) {
    const struct point *found[REACH];
    size_t count = 0;
    for (size_t i = (size_t)(last - points) + 1; i-- > 0 && count < REACH;) {
        if (points[i].group != last->group)
            continue;
        if (points[i].value <= 0)
            break;
        found[count++] = &points[i];
    }
    size_t changed = series->change_count ? series->changes[series->change_count - 1].to : 0;
    *tail = (struct tail){.count = count};
    for (size_t i = 0; i < count; i++) {
        tail->levels[i] = log(found[count - 1 - i]->value);
        tail->commits[i] = found[count - 1 - i]->raw.commit;
        tail->settled += tail->commits[i] < changed;
    }
}

static double median_of(const double *levels, size_t count) {
    double copy[REACH];
    memcpy(copy, levels, count * sizeof *copy);
    return stats_median(copy, count);
}

/* Whether every point from `split` on is beyond the noise, on one side of the level before. */
static bool moves_at(const struct history *history, const struct tail *tail, size_t split,
                     struct change *change) {
    size_t first = split - tail->settled > LEVEL_REACH ? split - LEVEL_REACH : tail->settled;
    double before = median_of(tail->levels + first, split - first);
    double after = median_of(tail->levels + split, tail->count - split), least = INFINITY;
    for (size_t i = split; i < tail->count; i++)
        least = fmin(least, (tail->levels[i] - before) * (after < before ? -1 : 1));
    if (least <= log1p(history->threshold))
        return false;
    bool usable[REACH];
    for (size_t i = 0; i < split; i++)
        usable[i] = i != tail->settled;
    struct noise noise = noise_estimate(tail->levels, usable, split);
    double margin = noise.count < NOISE_LEAST_COUNT
                        ? INFINITY
                        : noise_bound(noise, FALSE_RATE / 2 / (double)history->key_count);
    *change = (struct change){.from = tail->commits[split - 1],
                              .to = tail->commits[split],
                              .before = exp(before),
                              .after = exp(after),
                              .change = expm1(after - before)};
    return least > fmin(margin, log(GROSS_FACTOR) + noise.largest);
}

static bool find_move(const struct history *history, const struct tail *tail,
                      struct change *change) {
    for (size_t length = LONGEST_MOVE; length > 0; length--)
        if (tail->count > tail->settled + length &&
            moves_at(history, tail, tail->count - length, change))
            return true;
    return false;
}

bool series_find_unconfirmed(const struct history *history, const struct series *series,
                             struct change *change) {
    size_t count;
    const struct point *points = series_all_points(series, &count);
    *change = (struct change){0};
    for (size_t i = count; i-- > 0 && points[i].raw.commit == points[count - 1].raw.commit;) {
        struct tail tail;
        struct change move;
        read_tail(series, points, &points[i], &tail);
        if (!find_move(history, &tail, &move) || fabs(move.change) <= fabs(change->change))
            continue;
        *change = move;
        change->verdict = change_verdict(&series->key, move.change);
        change->suspects =
            history->commits[move.to].position - history->commits[move.from].position;
        if (series->machine_point_count > 0 && points[i].ratio == 0)
            change->machine = &history->testbeds[points[i].raw.testbed];
    }
    return change->change != 0;
}
