#include "reports/standings.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double LARGE_GROWTH = 0.10;

static enum group_kind kind_of(const struct row *row) {
    static const enum group_kind kinds[VERDICT_COUNT] = {
        [VERDICT_UNCHANGED] = GROUP_UNCHANGED, [VERDICT_REGRESSED] = GROUP_TOLERATED,
        [VERDICT_IMPROVED] = GROUP_IMPROVED,   [VERDICT_INCONCLUSIVE] = GROUP_INCONCLUSIVE,
        [VERDICT_ACCEPTED] = GROUP_ACCEPTED,   [VERDICT_ADDED] = GROUP_ADDED,
        [VERDICT_REMOVED] = GROUP_UNJUDGED,    [VERDICT_INCOMPARABLE] = GROUP_UNJUDGED,
        [VERDICT_FAILED] = GROUP_FAILED,
    };
    if (row_blocks(row))
        return GROUP_BLOCKING;
    if (row_needs_look(row))
        return GROUP_LOOK;
    if (row->doubt == DOUBT_DIRECTION)
        return GROUP_CHANGED;
    if (row->verdict == VERDICT_INCONCLUSIVE && !row->estimate.known)
        return GROUP_UNJUDGED;
    return kinds[row->verdict];
}

static bool is_time(const struct row *row) {
    return text_equal(row->metric, METRIC_TIME);
}

static bool is_unjudged(const struct row *row) {
    return row->verdict == VERDICT_REMOVED || row->verdict == VERDICT_INCOMPARABLE ||
           (row->verdict == VERDICT_INCONCLUSIVE && !row->estimate.known);
}

static double memory_growth(const struct row *row) {
    bool is_memory =
        text_equal(row->unit, UNIT_BYTES) || text_equal(row->metric, METRIC_ALLOCATIONS);
    bool is_large = row->estimate.change >= LARGE_GROWTH && row_worsening(row) > row->threshold;
    return is_memory && is_large && !is_unjudged(row) ? row->estimate.change : 0;
}

const struct row *standing_row(const struct standing *standing, const char *metric) {
    for (size_t i = 0; i < standing->row_count; i++)
        if (text_equal(standing->rows[i]->metric, metric))
            return standing->rows[i];
    return NULL;
}

static bool is_rate(const struct row *row) {
    return text_equal(row->metric, "throughput") || text_equal(row->metric, "items_per_second");
}

const struct row *standing_rate(const struct standing *standing) {
    const struct row *rate = standing_row(standing, "throughput");
    return rate ? rate : standing_row(standing, "items_per_second");
}

static bool echoes_time(const struct standing *standing, const struct row *row) {
    const struct row *time = standing->rows[0];
    if (row->gates || !is_time(time))
        return false;
    bool follows_time =
        text_equal(row->metric, "cpu_time") || text_equal(row->metric, METRIC_INSTRUCTIONS);
    return is_rate(row) || (follows_time && row->verdict == time->verdict);
}

bool standing_has_news(const struct standing *standing, const struct row *row) {
    enum group_kind kind = kind_of(row);
    if (kind == GROUP_UNCHANGED || kind == GROUP_ADDED || echoes_time(standing, row))
        return false;
    if (kind == GROUP_UNJUDGED || kind == GROUP_INCONCLUSIVE)
        return row->gates || memory_growth(row) > 0;
    return true;
}

/* Among improvements, the largest comes first. */
static double weight_of(const struct row *row) {
    return row->verdict == VERDICT_IMPROVED ? -row_worsening(row) : row_worsening(row);
}

/* Within a group, the time keeps the lead unless a worse row fails the gate. */
static bool outranks(const struct row *row, const struct row *lead) {
    enum group_kind kind = kind_of(row);
    if (kind != kind_of(lead))
        return kind < kind_of(lead);
    return weight_of(row) > weight_of(lead) && (kind <= GROUP_LOOK || !is_time(lead));
}

/* A benchmark stands by what gates it, or else by its time, unless another metric has news. */
static void choose_lead(struct standing *standing) {
    bool gates = false;
    standing->lead = standing->rows[0];
    for (size_t i = 0; i < standing->row_count && !gates; i++) {
        gates = standing->rows[i]->gates && standing->rows[i]->verdict != VERDICT_ADDED;
        if (gates)
            standing->lead = standing->rows[i];
    }
    for (size_t i = 0; i < standing->row_count; i++) {
        const struct row *row = standing->rows[i];
        if ((row->gates || standing_has_news(standing, row)) && outranks(row, standing->lead))
            standing->lead = row;
        standing->memory_growth = fmax(standing->memory_growth, memory_growth(row));
    }
}

static bool lacks_verdict(const struct standing *standing) {
    for (size_t i = 0; i < standing->row_count; i++)
        if (is_unjudged(standing->rows[i]) &&
            (standing->rows[i]->gates || standing->rows[i] == standing->lead))
            return true;
    return false;
}

static int by_benchmark(const void *left, const void *right) {
    const struct row *one = *(const struct row *const *)left;
    const struct row *other = *(const struct row *const *)right;
    int order = strcmp(one->name, other->name);
    order = order ? order : is_time(other) - is_time(one);
    return order ? order : strcmp(one->metric, other->metric);
}

static int by_weight(const void *left, const void *right) {
    const struct row *one = ((const struct standing *)left)->lead;
    const struct row *other = ((const struct standing *)right)->lead;
    if (weight_of(one) != weight_of(other))
        return weight_of(one) < weight_of(other) ? 1 : -1;
    return strverscmp(one->name, other->name);
}

static bool add_standing(struct arena *arena, struct standing standing,
                         struct standings *standings) {
    choose_lead(&standing);
    enum group_kind kind = kind_of(standing.lead);
    struct group *group = &standings->groups[kind];
    struct standing *added = ARENA_APPEND(arena, group->items, group->count);
    if (added)
        *added = standing;
    standings->unjudged += lacks_verdict(&standing);
    standings->compared +=
        kind != GROUP_FAILED && kind != GROUP_ADDED && !is_unjudged(standing.lead);
    return added != NULL;
}

bool standings_build(struct arena *arena, const struct comparison *comparison,
                     struct standings *standings) {
    *standings = (struct standings){0};
    size_t count = comparison ? comparison->row_count : 0;
    const struct row **rows = arena_alloc(arena, count + 1, sizeof *rows);
    if (!rows)
        return false;
    for (size_t i = 0; i < count; i++)
        rows[i] = &comparison->rows[i];
    qsort(rows, count, sizeof *rows, by_benchmark);
    for (size_t first = 0, end = 0; first < count; first = end) {
        while (end < count && text_equal(rows[end]->name, rows[first]->name))
            end++;
        if (!add_standing(arena, (struct standing){.rows = rows + first, .row_count = end - first},
                          standings))
            return false;
    }
    for (struct group *group = standings->groups; group < standings->groups + GROUP_COUNT; group++)
        if (group->count > 1)
            qsort(group->items, group->count, sizeof *group->items, by_weight);
    return true;
}
