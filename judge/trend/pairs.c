#include "judge/trend/pairs.h"

#include "judge/judge.h"
#include "judge/sequential.h"

#include <math.h>
#include <stdlib.h>

/* The chance that a stretch of unchanged releases is taken to creep, in one given direction. */
static const double FALSE_CREEP_RATE = 0.001;

bool rounds_establish_change(const struct measurement *base, const struct measurement *head,
                             double block_rate, double threshold) {
    struct pairing pairing = {.base = base->rounds,
                              .head = head->rounds,
                              .higher_is_better = head->higher_is_better,
                              .placement = head->placement,
                              .limit = {.threshold = threshold, .ceiling = threshold},
                              .block_rate = block_rate};
    enum verdict verdict = judge_rounds(&pairing).verdict;
    return verdict == VERDICT_REGRESSED || verdict == VERDICT_IMPROVED;
}

enum testimony step_testimony(double step, double threshold, struct estimate paired) {
    if (!paired.known)
        return TESTIMONY_OPEN;
    double sign = step < 0 ? -1 : 1, half = fabs(step) / 2;
    double least = fmin(sign * paired.low, sign * paired.high);
    double most = fmax(sign * paired.low, sign * paired.high);
    if (least > 0 && sign * paired.change >= fmin(half, threshold))
        return TESTIMONY_CONFIRMS;
    return most < half ? TESTIMONY_REFUTES : TESTIMONY_OPEN;
}

struct merger {
    const struct history *history;
    const struct series *series;
    const struct point_pair *pairs;
    struct arena *arena;
    struct change *changes;
    size_t count;
};

static bool keep(struct merger *merger, struct change change) {
    struct change *slot = ARENA_APPEND(merger->arena, merger->changes, merger->count);
    if (slot)
        *slot = change;
    return slot;
}

/* Between two points. */
static bool add(struct merger *merger, size_t from, size_t to, double change, bool is_drift) {
    const struct point *older = &merger->series->points[from], *newer = &merger->series->points[to];
    const struct history_commit *commits = merger->history->commits;
    bool is_worse = merger->series->key.higher_is_better ? change < 0 : change > 0;
    return keep(merger,
                (struct change){.is_drift = is_drift,
                                .from = older->raw.commit,
                                .to = newer->raw.commit,
                                .suspects = commits[newer->raw.commit].position -
                                            commits[older->raw.commit].position,
                                .before = older->value,
                                .after = newer->value,
                                .change = change,
                                .verdict = is_worse ? VERDICT_REGRESSED : VERDICT_IMPROVED});
}

static bool is_step(const struct merger *merger, size_t point) {
    const struct point_pair *pair = &merger->pairs[point];
    return pair->is_established && fabs(pair->change) >= merger->history->threshold;
}

static bool is_superseded(const struct merger *merger, const struct change *change) {
    size_t to = series_point_at(merger->series, change->to);
    if (!change->is_drift)
        return merger->pairs[to].known;
    for (size_t i = series_point_at(merger->series, change->from) + 1; i <= to; i++)
        if (merger->pairs[i].is_exact ? is_step(merger, i) : merger->pairs[i].known)
            return true;
    return false;
}

static bool may_creep(const struct merger *merger, size_t point) {
    const struct point_pair *pair = &merger->pairs[point];
    return pair->known && !pair->is_exact && pair->from + 1 == point && !is_step(merger, point);
}

/* Small changes that keep to one direction: a t-test on the ratios of points [first, end). */
static bool add_creep(struct merger *merger, size_t first, size_t end) {
    double count = (double)(end - first), sum = 0, squares = 0;
    if (count < 2)
        return true;
    for (size_t i = first; i < end; i++)
        sum += log1p(merger->pairs[i].change);
    for (size_t i = first; i < end; i++)
        squares += pow(log1p(merger->pairs[i].change) - sum / count, 2);
    double boundary = sequential_boundary(end - first, FALSE_CREEP_RATE);
    bool creeps = isfinite(boundary) && fabs(expm1(sum)) >= merger->history->threshold &&
                  fabs(sum) > boundary * sqrt(squares * count / (count - 1));
    return !creeps || add(merger, first - 1, end - 1, expm1(sum), true);
}

static int by_end(const void *left, const void *right) {
    const struct change *a = left, *b = right;
    return a->to != b->to ? (a->to > b->to) - (a->to < b->to) : b->is_drift - a->is_drift;
}

bool series_take_pairs(const struct history *history, const struct point_pair *pairs,
                       struct arena *arena, struct series *series, struct error *err) {
    struct merger merger = {.history = history, .series = series, .pairs = pairs, .arena = arena};
    bool ok = true;
    for (size_t i = 0; ok && i < series->change_count; i++)
        ok = is_superseded(&merger, &series->changes[i]) || keep(&merger, series->changes[i]);
    for (size_t i = 0; ok && i < series->point_count; i++)
        ok = !is_step(&merger, i) || add(&merger, pairs[i].from, i, pairs[i].change, false);
    for (size_t first = 0, end = 0; ok && first < series->point_count; first = ++end) {
        while (end < series->point_count && may_creep(&merger, end))
            end++;
        ok = add_creep(&merger, first, end);
    }
    if (!ok)
        return fail_memory(err);
    if (merger.count > 0)
        qsort(merger.changes, merger.count, sizeof *merger.changes, by_end);
    series->changes = merger.changes;
    series->change_count = merger.count;
    return true;
}
