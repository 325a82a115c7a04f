#include "runner/measure/pair.h"

#include "core/base/log.h"
#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static int compare_pairs(const void *left, const void *right) {
    return strcmp(((const struct pair *)left)->name, ((const struct pair *)right)->name);
}

static void sort_pairs(struct pairs *pairs) {
    if (pairs->count)
        qsort(pairs->items, pairs->count, sizeof *pairs->items, compare_pairs);
}

static bool add_pair(struct arena *arena, struct pairs *pairs, struct pair pair,
                     struct error *err) {
    struct pair *slot = ARENA_APPEND(arena, pairs->items, pairs->count);
    if (!slot)
        return fail_memory(err);
    *slot = pair;
    return true;
}

struct pair *pairs_find(const struct pairs *pairs, const char *name) {
    struct pair key = {.name = name};
    return pairs->count ? bsearch(&key, pairs->items, pairs->count, sizeof key, compare_pairs)
                        : NULL;
}

/* Joins a benchmark of the base to the head's of that name, among the first `sorted` pairs. */
static bool join(struct pairs *pairs, size_t sorted, const char *name, struct benchmark *base) {
    struct pair *pair = pairs_find(&(struct pairs){pairs->items, sorted}, name);
    if (!pair || pair->base)
        return false;
    pair->base = base;
    return true;
}

static bool match_all(struct arena *arena, struct side *base, struct side *head,
                      const struct policy *policy, struct pairs *pairs, struct error *err) {
    for (size_t i = 0; i < head->benchmark_count; i++) {
        struct benchmark *benchmark = &head->benchmarks[i];
        if (!add_pair(arena, pairs, (struct pair){.name = benchmark->name, .head = benchmark}, err))
            return false;
    }
    sort_pairs(pairs);
    bool *joined = arena_alloc(arena, base->benchmark_count, sizeof *joined);
    if (!joined)
        return fail_memory(err);
    for (size_t i = 0; i < base->benchmark_count; i++)
        joined[i] =
            join(pairs, head->benchmark_count, base->benchmarks[i].name, &base->benchmarks[i]);
    for (size_t i = 0; i < base->benchmark_count; i++) {
        struct benchmark *benchmark = &base->benchmarks[i];
        const char *renamed = policy_current_name(arena, policy, benchmark->name);
        if (!renamed)
            return fail_memory(err);
        if (!joined[i] && !join(pairs, head->benchmark_count, renamed, benchmark) &&
            !add_pair(arena, pairs, (struct pair){.name = benchmark->name, .base = benchmark}, err))
            return false;
    }
    sort_pairs(pairs);
    return true;
}

static bool is_broken_on(const struct side *side, const struct benchmark *benchmark) {
    for (size_t i = 0; i < side->broken_count; i++) {
        const struct broken_suite *broken = &side->broken[i];
        const char *variant = strrchr(benchmark->name, '@');
        if (text_equal(broken->suite->name, benchmark->site->suite->name) &&
            (!broken->variant || (variant && text_equal(variant + 1, broken->variant))))
            return true;
    }
    return false;
}

/* By the name alone, so that shards agree even if their machines list different benchmarks. */
static bool is_in_shard(const char *name, struct selection selection) {
    if (selection.shard_count == 0)
        return true;
    struct digest digest = hash_bytes(name, strlen(name));
    digest.hex[8] = '\0';
    return strtoul(digest.hex, NULL, 16) % selection.shard_count == selection.shard - 1;
}

bool pairs_match(struct arena *arena, struct side *base, struct side *head,
                 const struct policy *policy, struct selection selection, struct pairs *pairs,
                 struct error *err) {
    struct pairs all = {0};
    *pairs = (struct pairs){0};
    if (!match_all(arena, base, head, policy, &all, err))
        return false;
    for (size_t i = 0; i < all.count; i++) {
        struct pair pair = all.items[i];
        bool is_orphan = (pair.head && !pair.base && is_broken_on(base, pair.head)) ||
                         (pair.base && !pair.head && is_broken_on(head, pair.base));
        pair.is_open = true;
        if (!is_orphan && benchmark_matches(selection.filter, pair.name) &&
            is_in_shard(pair.name, selection) && !add_pair(arena, pairs, pair, err))
            return false;
    }
    return true;
}

bool pairs_inspect(struct arena *arena, struct pairs *pairs, struct error *err) {
    for (size_t i = 0; i < pairs->count; i++) {
        struct pair *pair = &pairs->items[i];
        progress_update(i, pairs->count, "checking %s", pair->name);
        if ((pair->base && !benchmark_inspect(arena, pair->base, err)) ||
            (pair->head && !benchmark_inspect(arena, pair->head, err)))
            return false;
    }
    return true;
}

bool pair_has_failed(const struct pair *pair) {
    return (pair->base && pair->base->failure) || (pair->head && pair->head->failure);
}

/* A fingerprint that only one side has says nothing. */
static bool may_be_same(const char *one, const char *other) {
    return !one || !other || text_equal(one, other);
}

bool pair_is_comparable(const struct pair *pair) {
    return pair->base && pair->head && !pair_has_failed(pair) &&
           may_be_same(pair->base->input, pair->head->input) &&
           may_be_same(pair->base->suite_input, pair->head->suite_input);
}

struct round_series *pair_series(const struct pair *pair, const char *metric) {
    for (size_t i = 0; i < pair->series_count; i++)
        if (text_equal(pair->series[i].metric, metric))
            return &pair->series[i];
    return NULL;
}

const struct round_series *pair_governing(const struct pair *pair,
                                          const struct round_series *series) {
    bool is_time = text_equal(series->metric, METRIC_TIME);
    return is_time && pair->placement.governs ? &pair->placement.cycles : series;
}

double pair_typical_change(const struct pair *pair, const struct round_series *series) {
    bool is_uneven = text_equal(series->metric, METRIC_TIME) && pair->placement.is_uneven &&
                     pair->placement.cycles.rounds >= 3;
    return (is_uneven ? &pair->placement.cycles : series)->estimate.change;
}
