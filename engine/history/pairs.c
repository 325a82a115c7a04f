/* Finding, for each point of a series, an earlier one that it can be judged against directly. */
#include "judge/trend/pairs.h"

#include "core/base/text.h"
#include "engine/history/source.h"

#include <math.h>

/* What a series has at one node. */
struct node_results {
    const struct result *first; /* the others follow through finder.next */
    /* The newest rounds in which it met the release before; NULL if there are none. */
    const struct result *head, *base;
    const struct result *count; /* the newest that wick took itself, if it is exact */
    const struct point *point;
};

struct finder {
    const struct history *history;
    struct store *store;
    struct arena work;
    const struct series *series;
    const struct results *results;
    struct node_results *nodes;
    const struct result **next; /* for each result */
};

static const struct run *run_of(const struct result *result) {
    return &result->run->stored->run;
}

static bool is_tagged(const struct history *history, size_t node) {
    return history->source->timeline.nodes[node].commit.tags.count > 0;
}

static bool may_be_release(const struct history *history, const struct result *result) {
    const struct run_facts *run = result->run;
    return run_of(result)->partner.hex[0] && run->reference != NOWHERE &&
           is_tagged(history, run->node) && is_tagged(history, run->reference);
}

static void find_partner(struct finder *finder, const struct result *head) {
    for (const struct result *base = finder->nodes[head->run->reference].first; base;
         base = finder->next[base - finder->results->items]) {
        if (text_equal(run_of(base)->id.hex, run_of(head)->partner.hex) &&
            inputs_agree(base->description->input, head->description->input) &&
            ((result_is_exact(base) && result_is_exact(head)) || head->reference_ratio > 0)) {
            finder->nodes[head->run->node].head = head;
            finder->nodes[head->run->node].base = base;
        }
    }
}

static size_t node_of(const struct finder *finder, const struct point *point) {
    const struct history_source *source = finder->history->source;
    return source->ordered[source->first_run[point->raw.commit]]->node;
}

static bool index_results(struct finder *finder) {
    const struct results *results = finder->results;
    size_t node_count = finder->history->source->timeline.node_count;
    finder->nodes = arena_alloc(&finder->work, node_count, sizeof *finder->nodes);
    finder->next = arena_alloc(&finder->work, results->count, sizeof *finder->next);
    if (!finder->nodes || !finder->next)
        return false;
    for (size_t i = 0; i < results->count; i++) {
        const struct result *result = &results->items[i];
        struct node_results *node = &finder->nodes[result->run->node];
        finder->next[i] = node->first;
        node->first = result;
        if (result_is_exact(result) && !result->run->compared)
            node->count = result;
    }
    for (size_t i = 0; i < results->count; i++)
        if (may_be_release(finder->history, &results->items[i]))
            find_partner(finder, &results->items[i]);
    for (size_t i = 0; i < finder->series->point_count; i++)
        finder->nodes[node_of(finder, &finder->series->points[i])].point =
            &finder->series->points[i];
    return true;
}

static bool load(struct finder *finder, const struct result *result, struct measurement *out,
                 struct error *err) {
    return store_load_measurement(finder->store, &finder->work, run_of(result)->id.hex,
                                  result->description->name, result->description->metric, out, err);
}

/* Rounds are read only where they could show a change. */
static bool add_meeting(struct finder *finder, const struct node_results *node,
                        struct point_pair *pair, struct error *err) {
    double threshold = finder->history->threshold;
    pair->is_exact = result_is_exact(node->base) && result_is_exact(node->head);
    double change = pair->is_exact
                        ? relative_change(node->base->summary.value, node->head->summary.value)
                        : node->head->reference_ratio - 1;
    pair->change = pair->change == 0 ? change : (1 + pair->change) * (1 + change) - 1;
    pair->is_established |= pair->is_exact;
    if (pair->is_established || fabs(change) < threshold)
        return true;
    struct measurement base, head;
    if (!load(finder, node->base, &base, err) || !load(finder, node->head, &head, err))
        return false;
    pair->is_established =
        rounds_establish_change(&base, &head, run_of(node->head)->block_rate, threshold);
    return true;
}

/* Other commits between two releases say better where a change came. */
static bool has_only_releases(const struct finder *finder, const struct point *from,
                              const struct point *to) {
    for (const struct point *point = from + 1; point < to; point++)
        if (!is_tagged(finder->history, node_of(finder, point)))
            return false;
    return from < to;
}

/* Goes back through releases that are off this line, such as merged ones, to one that is on it. */
static bool pair_release(struct finder *finder, const struct point *point, struct point_pair *pair,
                         struct error *err) {
    const struct node_results *node = &finder->nodes[node_of(finder, point)];
    struct point_pair found = {.known = true};
    /* Recorded references may be anything, a circle too. */
    for (size_t steps = 0; node->head && steps < finder->results->count; steps++) {
        if (!add_meeting(finder, node, &found, err))
            return false;
        node = &finder->nodes[node->base->run->node];
        if (!node->point)
            continue;
        found.from = (size_t)(node->point - finder->series->points);
        if (has_only_releases(finder, node->point, point))
            *pair = found;
        break;
    }
    return true;
}

static void pair_count(const struct finder *finder, size_t index, struct point_pair *pair) {
    const struct point *point = &finder->series->points[index];
    const struct result *old = finder->nodes[node_of(finder, point - 1)].count;
    const struct result *new = finder->nodes[node_of(finder, point)].count;
    if (old && new &&counts_compare(finder->history, old, new) && point[-1].group == point->group)
        *pair = (struct point_pair){.known = true,
                                    .from = index - 1,
                                    .change = relative_change(point[-1].value, point->value),
                                    .is_exact = true,
                                    .is_established = true};
}

bool series_apply_pairs(const struct history *history, struct store *store,
                        const struct results *results, struct arena *arena, struct series *series,
                        struct error *err) {
    bool has_any = false;
    for (size_t i = 0; i < results->count && !has_any; i++)
        has_any =
            result_is_exact(&results->items[i]) || may_be_release(history, &results->items[i]);
    if (!has_any)
        return true;

    struct finder finder = {
        .history = history, .store = store, .series = series, .results = results};
    struct point_pair *pairs = arena_alloc(&finder.work, series->point_count, sizeof *pairs);
    bool ok = (pairs && index_results(&finder)) || fail_memory(err);
    for (size_t i = 1; ok && i < series->point_count; i++) {
        ok = pair_release(&finder, &series->points[i], &pairs[i], err);
        if (!pairs[i].known)
            pair_count(&finder, i, &pairs[i]);
    }
    ok = ok && series_take_pairs(history, pairs, arena, series, err);
    arena_release(&finder.work);
    return ok;
}
