#include "engine/stored_past.h"

#include "core/base/text.h"
#include "engine/history/source.h"

#include <stdlib.h>

struct stored_past {
    struct store *store;
    struct history history;
    const char *base;
    const char *head;
};

bool stored_past_open(struct arena *arena, struct store *store, const struct policy *policy,
                      const struct comparison *comparison, struct stored_past **past,
                      struct error *err) {
    *past = ARENA_NEW(arena, struct stored_past);
    if (!*past)
        return fail_memory(err);
    **past = (struct stored_past){
        .store = store, .base = comparison->base.sha, .head = comparison->head.sha};
    struct history_request request = {.store = store, .policy = policy};
    return history_open(arena, &request, &(*past)->history, err);
}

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

static enum past_side side_of(const struct stored_past *past, const struct run_facts *run) {
    const char *sha = run->stored->run.commit.sha;
    if (text_equal(sha, past->head))
        return SIDE_HEAD;
    return text_equal(sha, past->base) ? SIDE_BASE : SIDE_NEITHER;
}

bool stored_past_load(const struct stored_past *past, struct arena *arena, const struct row *row,
                      struct past_results *results, struct error *err) {
    const struct history *history = &past->history;
    struct series_key key = {row->name, row->metric, row->unit, row->higher_is_better};
    size_t index = history_find_series(history, &key);
    struct results stored = {0};
    if (index < history->key_count &&
        !history_read_results(history, past->store, arena, index, NULL, &stored, err))
        return false;
    if (stored.count == 0)
        return fail(err, "the database is damaged: '%s' has lost its results", row->name);
    qsort(stored.items, stored.count, sizeof *stored.items, by_date);

    *results = (struct past_results){arena_alloc(arena, stored.count, sizeof *results->items), 0};
    if (!results->items)
        return fail_memory(err);
    for (const struct result *result = stored.items; result < stored.items + stored.count; result++)
        if (result->summary.count > 0)
            results->items[results->count++] = (struct past_result){
                .value = result->summary.mean,
                .side = side_of(past, result->run),
                .machine = history->source->testbed_keys[result->run->testbed].hex,
            };
    return true;
}
