/* Reading one series' results from the store. */
#include "engine/history/source.h"

#include <stdlib.h>
#include <string.h>

/* Reading so many rows in vain costs no more than another query. */
enum { LONGEST_SKIP = 16 };

struct reader {
    const struct history_source *source;
    struct store *store;
    struct arena *arena;
    struct results *results;
    size_t room; /* in results->items */
    bool with_candles;
    const struct stored_benchmark *benchmark;
    /* Of the query at hand: the orders [first, end) that it is for, and the run it has reached. */
    size_t first;
    size_t end;
    const struct run_facts *run;
};

static bool make_room(struct reader *reader, size_t room) {
    struct results *results = reader->results;
    struct result *items = arena_alloc(reader->arena, room, sizeof *items);
    if (!items)
        return false;
    if (results->count > 0)
        memcpy(items, results->items, results->count * sizeof *items);
    results->items = items;
    reader->room = room;
    return true;
}

static bool take_result(const struct stored_result *stored, void *context, struct error *err) {
    struct reader *reader = context;
    const struct history_source *source = reader->source;
    while (reader->run->stored->number < stored->run)
        reader->run++;
    const struct run_facts *run = reader->run;
    if (run->stored->number != stored->run || run->order < reader->first ||
        run->order >= reader->end || (source->is_hidden && source->is_hidden[run - source->runs]))
        return true;
    struct results *results = reader->results;
    if (results->count == reader->room && !make_room(reader, 2 * reader->room))
        return fail_memory(err);
    results->items[results->count++] = (struct result){run, &reader->benchmark->description,
                                                       stored->summary, stored->reference_ratio};
    return true;
}

static bool query(struct reader *reader, const struct run_facts *lowest,
                  const struct run_facts *highest, struct error *err) {
    reader->run = lowest;
    return store_each_result(reader->store, reader->benchmark->number, lowest->stored->number,
                             highest->stored->number, reader->with_candles, take_result, reader,
                             err);
}

static bool read_all(struct reader *reader, struct error *err) {
    const struct run_facts *runs = reader->source->runs;
    reader->first = 0;
    reader->end = reader->source->catalogue.run_count;
    return reader->end == 0 || query(reader, runs, &runs[reader->end - 1], err);
}

static bool follows_closely(const struct run_facts *run, const struct run_facts *previous) {
    return run > previous && run - previous <= LONGEST_SKIP;
}

/* Results are stored in the order in which their runs arrived. That is mostly the order of the
 * commits, and each stretch where it is takes one query. */
static bool read_range(struct reader *reader, struct commit_range range, struct error *err) {
    struct run_facts *const *ordered = reader->source->ordered;
    size_t end = reader->source->first_run[range.end];
    for (reader->end = reader->source->first_run[range.first]; reader->end < end;) {
        reader->first = reader->end++;
        while (reader->end < end && follows_closely(ordered[reader->end], ordered[reader->end - 1]))
            reader->end++;
        if (!query(reader, ordered[reader->first], ordered[reader->end - 1], err))
            return false;
    }
    return true;
}

static int compare_results(const void *left, const void *right) {
    size_t a = ((const struct result *)left)->run->order;
    size_t b = ((const struct result *)right)->run->order;
    return (a > b) - (a < b);
}

bool history_read_results(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, const struct commit_range *range, struct results *results,
                          struct error *err) {
    const struct history_source *source = history->source;
    struct reader reader = {.source = source,
                            .store = store,
                            .arena = arena,
                            .results = results,
                            .with_candles = !range};
    *results = (struct results){0};
    /* Only a run that has the series under two names gives it more than one result. */
    size_t run_count = range ? source->first_run[range->end] - source->first_run[range->first]
                             : history->run_count;
    if (!make_room(&reader, run_count))
        return fail_memory(err);
    for (size_t i = source->first_member[index]; i < source->first_member[index + 1]; i++) {
        reader.benchmark = source->members[i].stored;
        if (!(range ? read_range(&reader, *range, err) : read_all(&reader, err)))
            return false;
    }
    bool is_sorted = true;
    for (size_t i = 1; is_sorted && i < results->count; i++)
        is_sorted = compare_results(&results->items[i - 1], &results->items[i]) <= 0;
    if (!is_sorted)
        qsort(results->items, results->count, sizeof *results->items, compare_results);
    return true;
}
