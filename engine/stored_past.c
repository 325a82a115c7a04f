#include "engine/stored_comparison.h"

#include "core/base/text.h"
#include "engine/history/source.h"
#include "judge/judge.h"

#include <math.h>
#include <stdlib.h>

struct track {
    struct past_result *items;
    size_t count;
    const struct past_result **newest; /* for each node; NULL where it has none */
};

struct stored_past {
    const struct timeline *timeline;
    struct track raw;    /* one for each run */
    struct track linked; /* one for each commit that a chain of references reaches */
};

static int64_t date_of(const struct run *run) {
    return run->commit.date ? run->commit.date : run->measured_at;
}

static int by_date(const void *left, const void *right) {
    const struct stored_run *a = ((const struct result *)left)->run->stored;
    const struct stored_run *b = ((const struct result *)right)->run->stored;
    if (date_of(&a->run) != date_of(&b->run))
        return date_of(&a->run) < date_of(&b->run) ? -1 : 1;
    if (a->run.measured_at != b->run.measured_at)
        return a->run.measured_at < b->run.measured_at ? -1 : 1;
    return (a->number > b->number) - (a->number < b->number);
}

static bool track_reserve(struct arena *arena, struct track *track, size_t result_count,
                          size_t node_count) {
    track->items = arena_alloc(arena, result_count, sizeof *track->items);
    track->newest = arena_alloc(arena, node_count, sizeof *track->newest);
    return track->items && track->newest;
}

static void track_add(struct track *track, struct past_result result) {
    track->newest[result.commit] = &track->items[track->count];
    track->items[track->count++] = result;
}

static void add_result(struct stored_past *past, const struct result *result,
                       struct linked_level linked) {
    const struct run_facts *run = result->run;
    bool is_own = run->compared || text_equal(run->stored->run.source, SOURCE_RUN);
    bool is_exact =
        is_own && result->summary.count == 1 && unit_is_exact(result->description->unit);
    track_add(&past->raw,
              (struct past_result){result->summary.mean, run->node, run->testbed, is_exact});
    if (linked.level > 0 && isfinite(linked.level) && !past->linked.newest[run->node])
        track_add(&past->linked,
                  (struct past_result){linked.level, run->node, linked.chain, false});
}

bool stored_past_make(struct arena *arena, const struct history *history, struct results *results,
                      struct stored_past **past, struct error *err) {
    const struct timeline *timeline = &history->source->timeline;
    *past = ARENA_NEW(arena, struct stored_past);
    if (!*past || !track_reserve(arena, &(*past)->raw, results->count, timeline->node_count) ||
        !track_reserve(arena, &(*past)->linked, results->count, timeline->node_count))
        return fail_memory(err);
    (*past)->timeline = timeline;
    if (results->count > 0)
        qsort(results->items, results->count, sizeof *results->items, by_date);
    for (size_t i = 0; i < results->count; i++)
        if (results->items[i].summary.count > 0)
            add_result(*past, &results->items[i], results->trend[results->items[i].run->node]);
    return true;
}

static struct past_results track_between(const struct track *track, size_t base, size_t head) {
    return (struct past_results){.items = track->items,
                                 .count = track->count,
                                 .base = track->newest[base],
                                 .head = track->newest[head]};
}

static void move_to_trend(struct summary *side, double value) {
    double factor = value / side->value;
    if (!isfinite(factor) || factor <= 0)
        return;
    side->value = value;
    side->low *= factor;
    side->open *= factor;
    side->close *= factor;
    side->high *= factor;
    side->mean *= factor;
}

bool stored_past_judge(const struct stored_past *past, struct arena *arena,
                       const struct stored_pair *pair, struct row *row, bool *lacks_history,
                       struct error *err) {
    const struct node *nodes = past->timeline->nodes;
    const struct node *base = timeline_find(past->timeline, pair->base);
    const struct node *head = timeline_find(past->timeline, pair->head);
    *lacks_history = true;
    if (!base || !head)
        return true;
    size_t from = (size_t)(base - nodes), to = (size_t)(head - nodes);
    struct past_results results = track_between(&past->linked, from, to);
    if (results.base && results.head && results.base->group == results.head->group) {
        results.is_linked = true;
        move_to_trend(&row->base, results.base->value);
        move_to_trend(&row->head, results.head->value);
    } else {
        results = track_between(&past->raw, from, to);
    }
    return !results.base || !results.head ||
           judge_from_past(arena, &pair->policy, results, pair->gating_count, row, lacks_history,
                           err);
}
