/* From one benchmark's stored results to its trend. All the results together give the basis, and
 * with that, each commit's own results give its point. */
#include "core/base/text.h"
#include "engine/history/source.h"
#include "judge/trend/change_points.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>

/* Where raw results compare: one machine, one input and one amount of work. */
struct raw_group {
    size_t machine;
    const char *input;
    struct work work; /* the first that is known */
    size_t result_count;
};

struct reference_level {
    size_t node;
    struct linked_level linked;
};

struct trend_basis {
    bool counts_exactly;
    enum commit_place place; /* of the commits that make the trend */
    const size_t *machines;
    struct raw_group *groups;
    size_t group_count;
    struct reference_level *references; /* by node */
    size_t reference_count;
    double *scales; /* for each chain of references: the usual raw result of its first */
    size_t chain_count;
};

struct loader {
    const struct history *history;
    struct trend_basis *basis;
    struct arena *work;
    struct results results;
    double *scratch; /* room for a value of each result */
};

static bool read_results(struct loader *loader, struct store *store, size_t index,
                         const struct commit_range *range, struct error *err) {
    if (!history_read_results(loader->history, store, loader->work, index, range, &loader->results,
                              err))
        return false;
    loader->scratch = arena_alloc(loader->work, loader->results.count, sizeof *loader->scratch);
    return loader->scratch || fail_memory(err);
}

/* As in a comparison, only an import's amount counts: it has a trend of its rate too. */
static struct work work_of(const struct result *result) {
    return result->run->imported
               ? (struct work){result->description->bytes, result->description->items}
               : (struct work){0};
}

/* NULL if the basis has none for it yet. */
static struct raw_group *group_of(const struct trend_basis *basis, const struct result *result) {
    for (size_t i = 0; i < basis->group_count; i++)
        if ((basis->counts_exactly ||
             basis->groups[i].machine == basis->machines[result->run->testbed]) &&
            text_equal(basis->groups[i].input, result->description->input) &&
            !work_differs(basis->groups[i].work, work_of(result)))
            return &basis->groups[i];
    return NULL;
}

static bool is_link(const struct trend_basis *basis, const struct result *result) {
    const struct run_facts *run = result->run;
    return !basis->counts_exactly && result->reference_ratio > 0 && !run->compared &&
           run->reference != NOWHERE && run->reference != run->node;
}

/* Nine digits: 1100 is not to come out of a chain of ratios as 1100.0000000000002. */
static double tidy(double value) {
    /* The last power of ten that a double holds exactly. */
    static const double LARGEST_SCALE = 1e22;
    double scale = 1;
    while (fabs(value) * scale < 1e8 && scale < LARGEST_SCALE)
        scale *= 10;
    double digits = fabs(value) * scale;
    return digits >= 1e8 && digits < 1e9 ? round(value * scale) / scale : value;
}

/* The basis */

static bool find_groups(const struct loader *loader, struct arena *arena, struct error *err) {
    struct trend_basis *basis = loader->basis;
    for (size_t i = 0; i < loader->results.count; i++) {
        const struct result *result = &loader->results.items[i];
        struct raw_group *group = group_of(basis, result);
        if (!group)
            group = ARENA_APPEND(arena, basis->groups, basis->group_count);
        if (!group)
            return fail_memory(err);
        bool knows_work = group->work.bytes > 0 || group->work.items > 0;
        *group =
            (struct raw_group){basis->machines[result->run->testbed], result->description->input,
                               knows_work ? group->work : work_of(result), group->result_count + 1};
    }
    return true;
}

static enum commit_place place_of_trend(const struct loader *loader) {
    for (size_t i = 0; i < loader->results.count; i++) {
        size_t commit = loader->results.items[i].run->commit;
        if (commit != NOWHERE && loader->history->commits[commit].place == PLACE_MAIN)
            return PLACE_MAIN;
    }
    return PLACE_UNKNOWN;
}

static bool find_scales(const struct loader *loader, struct arena *arena,
                        const struct linked_level *levels, struct error *err) {
    struct trend_basis *basis = loader->basis;
    basis->scales = arena_alloc(arena, basis->chain_count, sizeof *basis->scales);
    if (!basis->scales)
        return fail_memory(err);
    for (size_t chain = 0; chain < basis->chain_count; chain++) {
        size_t count = 0;
        for (size_t i = 0; i < loader->results.count; i++) {
            const struct result *result = &loader->results.items[i];
            struct linked_level linked = levels[result->run->node];
            if (linked.level > 0 && linked.chain == chain)
                loader->scratch[count++] = result->summary.value / linked.level;
        }
        basis->scales[chain] = stats_median(loader->scratch, count);
    }
    return true;
}

/* Commits that are off the history count too, as they may be all that joins two references. */
static bool link_references(struct loader *loader, struct arena *arena, struct error *err) {
    struct trend_basis *basis = loader->basis;
    size_t node_count = loader->history->source->timeline.node_count, link_count = 0;
    struct link *links = arena_alloc(loader->work, loader->results.count, sizeof *links);
    bool *is_reference = arena_alloc(loader->work, node_count, sizeof *is_reference);
    if (!links || !is_reference)
        return fail_memory(err);
    for (size_t i = 0; i < loader->results.count; i++) {
        const struct result *result = &loader->results.items[i];
        if (!is_link(basis, result))
            continue;
        links[link_count++] =
            (struct link){result->run->node, result->run->reference, result->reference_ratio};
        is_reference[result->run->reference] = true;
    }
    struct linked_level *levels =
        links_resolve(loader->work, links, link_count, node_count, &basis->chain_count);
    if (!levels)
        return fail_memory(err);
    for (size_t node = 0; node < node_count; node++) {
        if (!is_reference[node])
            continue;
        struct reference_level *reference =
            ARENA_APPEND(arena, basis->references, basis->reference_count);
        if (!reference)
            return fail_memory(err);
        *reference = (struct reference_level){node, levels[node]};
    }
    if (!find_scales(loader, arena, levels, err))
        return false;
    for (size_t node = 0; node < node_count; node++)
        if (levels[node].level > 0)
            levels[node].level = tidy(levels[node].level * basis->scales[levels[node].chain]);
    loader->results.trend = levels;
    return true;
}

static bool find_basis(struct loader *loader, struct arena *arena, const char *unit,
                       struct error *err) {
    loader->basis = ARENA_NEW(arena, struct trend_basis);
    if (!loader->basis)
        return fail_memory(err);
    loader->basis->counts_exactly = unit_is_exact(unit);
    loader->basis->place = place_of_trend(loader);
    loader->results.machines = results_find_machines(loader->history, &loader->results, arena);
    loader->basis->machines = loader->results.machines;
    return (loader->basis->machines || fail_memory(err)) && find_groups(loader, arena, err) &&
           link_references(loader, arena, err);
}

bool history_link_results(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, struct results *results, struct error *err) {
    struct loader loader = {.history = history, .work = arena};
    bool ok = read_results(&loader, store, index, NULL, err) &&
              find_basis(&loader, arena, history->keys[index].unit, err);
    *results = loader.results;
    return ok;
}

/* The points. [first, end) are the results of one commit. */

static int compare_to_reference(const void *node, const void *reference) {
    size_t a = *(const size_t *)node;
    size_t b = ((const struct reference_level *)reference)->node;
    return (a > b) - (a < b);
}

/* A level of 0 if the node is not a reference. */
static struct linked_level reference_level(const struct trend_basis *basis, size_t node) {
    if (basis->reference_count == 0)
        return (struct linked_level){0};
    const struct reference_level *found = bsearch(&node, basis->references, basis->reference_count,
                                                  sizeof *found, compare_to_reference);
    return found ? found->linked : (struct linked_level){0};
}

/* A level of 0 if nothing links the commit to a reference. */
static struct linked_level commit_level(const struct loader *loader, const struct result *first,
                                        const struct result *end) {
    struct linked_level linked = reference_level(loader->basis, first->run->node);
    if (linked.level > 0)
        return linked;
    size_t count = 0;
    for (const struct result *result = first; result < end; result++) {
        if (is_link(loader->basis, result)) {
            linked = reference_level(loader->basis, result->run->reference);
            loader->scratch[count++] = linked.level * result->reference_ratio;
        }
    }
    linked.level = count > 0 ? stats_median(loader->scratch, count) : 0;
    return linked;
}

/* A full run, then one of the series' largest group, then the newest. */
static const struct result *choose_result(const struct trend_basis *basis,
                                          const struct result *first, const struct result *end) {
    const struct result *best = first;
    for (const struct result *result = first + 1; result < end; result++) {
        const struct raw_group *group = group_of(basis, result), *rival = group_of(basis, best);
        bool as_common = group->result_count != rival->result_count
                             ? group->result_count > rival->result_count
                             : group >= rival;
        if (result->run->compared != best->run->compared ? best->run->compared : as_common)
            best = result;
    }
    return best;
}

static struct point make_point(const struct loader *loader, const struct result *first,
                               const struct result *end, const struct result *chosen) {
    const struct trend_basis *basis = loader->basis;
    struct point point = {.raw = {chosen->run->commit, chosen->run->testbed,
                                  chosen->run->stored->run.id.hex, chosen->description->name,
                                  chosen->description->library, chosen->summary}};
    struct linked_level linked = commit_level(loader, first, end);
    /* Absurd ratios can overflow, and change points are sought among finite values only. */
    if (linked.level > 0 && isfinite(linked.level * basis->scales[linked.chain])) {
        point.ratio = tidy(linked.level);
        point.value = tidy(linked.level * basis->scales[linked.chain]);
        point.group = linked.chain;
        return point;
    }
    const struct raw_group *group = group_of(basis, chosen);
    size_t count = 0;
    for (const struct result *result = first; result < end; result++)
        if (group_of(basis, result) == group && result->run->compared == chosen->run->compared)
            loader->scratch[count++] = result->summary.value;
    point.value = stats_median(loader->scratch, count);
    point.group = basis->chain_count + (size_t)(group - basis->groups);
    return point;
}

/* A point for each machine that measured the commit, of which `point` is the chosen one's. */
static void add_machines(const struct loader *loader, const struct result *first,
                         const struct result *end, const struct result *chosen, struct point point,
                         struct series *series) {
    const size_t *machines = loader->basis->machines;
    size_t start = series->machine_point_count;
    series->machine_points[series->machine_point_count++] = point;
    for (const struct result *result = end; point.ratio == 0 && result-- > first;) {
        bool is_new = result->run->compared == chosen->run->compared;
        for (size_t i = start; is_new && i < series->machine_point_count; i++)
            is_new =
                machines[series->machine_points[i].raw.testbed] != machines[result->run->testbed];
        if (is_new)
            series->machine_points[series->machine_point_count++] =
                make_point(loader, first, end, result);
    }
}

static void add_commit(const struct loader *loader, const struct result *first,
                       const struct result *end, struct series *series) {
    const struct history *history = loader->history;
    const struct history_commit *commit = &history->commits[first->run->commit];
    const struct result *chosen = choose_result(loader->basis, first, end);
    struct point point = make_point(loader, first, end, chosen);
    if (series->releases && commit->commit.tags.count > 0)
        for (size_t i = 0; i < history->release_count; i++)
            if (history->releases[i].commit == point.raw.commit)
                series->releases[i] = point;
    /* The raw times that a comparison leaves behind would only be noise among ratios. */
    bool is_noise = point.ratio == 0 && loader->basis->chain_count > 0 && chosen->run->compared;
    if (commit->place != loader->basis->place || is_noise)
        return;
    series->points[series->point_count++] = point;
    series->linked |= point.ratio > 0;
    if (series->machine_points)
        add_machines(loader, first, end, chosen, point, series);
}

static bool make_points(const struct loader *loader, struct arena *arena, struct series *series,
                        struct error *err) {
    const struct result *results = loader->results.items;
    size_t count = loader->results.count;
    series->points = arena_alloc(arena, count, sizeof *series->points);
    bool may_overlap = !loader->basis->counts_exactly && loader->basis->group_count > 1;
    if (may_overlap)
        series->machine_points = arena_alloc(arena, count, sizeof *series->machine_points);
    if (!series->points || (may_overlap && !series->machine_points))
        return fail_memory(err);
    for (size_t first = 0, end = 0; first < count; first = end) {
        if (results[first].run->commit == NOWHERE)
            break;
        while (end < count && results[end].run->commit == results[first].run->commit)
            end++;
        add_commit(loader, results + first, results + end, series);
    }
    if (series->machine_point_count == series->point_count)
        series->machine_point_count = 0;
    return true;
}

bool history_load_outline(const struct history *history, struct store *store, struct arena *arena,
                          size_t index, struct series *series, struct arena *outline_arena,
                          struct series_outline *outline, struct error *err) {
    *series = (struct series){.key = history->keys[index]};
    series->releases = arena_alloc(arena, history->release_count, sizeof *series->releases);
    unsigned char *has_point = arena_alloc(outline_arena, history->commit_count / CHAR_BIT + 1, 1);
    series->results = ARENA_NEW(arena, struct results);
    if (!series->releases || !has_point || !series->results)
        return fail_memory(err);
    struct loader loader = {.history = history, .work = arena};
    if (!read_results(&loader, store, index, NULL, err) ||
        !find_basis(&loader, outline_arena, series->key.unit, err) ||
        !make_points(&loader, arena, series, err) ||
        !series_find_changes(history, outline_arena, series, err) ||
        !series_apply_pairs(history, store, &loader.results, outline_arena, series, err))
        return false;
    *series->results = loader.results;

    for (size_t i = 0; i < series->point_count; i++) {
        size_t commit = series->points[i].raw.commit;
        has_point[commit / CHAR_BIT] |= 1U << commit % CHAR_BIT;
    }
    *outline = (struct series_outline){.index = index,
                                       .result_count = loader.results.count,
                                       .point_count = series->point_count,
                                       .changes = series->changes,
                                       .change_count = series->change_count,
                                       .has_point = has_point,
                                       .basis = loader.basis};
    return true;
}

bool history_load_series(const struct history *history, struct store *store, struct arena *arena,
                         size_t index, struct series *series, struct error *err) {
    struct series_outline outline;
    return history_load_outline(history, store, arena, index, series, arena, &outline, err);
}

void outline_narrow(const struct series_outline *outline, size_t limit,
                    struct commit_range *range) {
    size_t count = 0, oldest = range->end;
    for (size_t commit = range->end; commit-- > range->first;) {
        if (!(outline->has_point[commit / CHAR_BIT] & 1U << commit % CHAR_BIT))
            continue;
        if (++count > limit) {
            range->first = oldest;
            return;
        }
        oldest = commit;
    }
}

/* A basis that was moved to a later history has no group for results that came to it otherwise
 * than by new runs, as by a rename. */
static bool read_known_results(struct loader *loader, struct store *store, size_t index,
                               struct commit_range range, struct error *err) {
    struct results *results = &loader->results;
    size_t kept = 0;
    if (!read_results(loader, store, index, &range, err))
        return false;
    for (size_t i = 0; i < results->count; i++)
        if (group_of(loader->basis, &results->items[i]))
            results->items[kept++] = results->items[i];
    results->count = kept;
    return true;
}

bool history_load_range(const struct history *history, struct store *store, struct arena *arena,
                        const struct series_outline *outline, struct commit_range range,
                        struct series *series, struct error *err) {
    *series = (struct series){.key = history->keys[outline->index]};
    for (size_t i = 0; i < outline->change_count; i++) {
        if (outline->changes[i].to < range.first || outline->changes[i].to >= range.end)
            continue;
        if (series->change_count++ == 0)
            series->changes = &outline->changes[i];
    }
    struct arena work = {0};
    struct loader loader = {.history = history, .basis = outline->basis, .work = &work};
    bool ok = read_known_results(&loader, store, outline->index, range, err) &&
              make_points(&loader, arena, series, err);
    arena_release(&work);
    return ok;
}

/* A basis for a history that has grown */

static bool add_reference(struct trend_basis *basis, struct arena *arena,
                          struct reference_level reference) {
    if (!ARENA_APPEND(arena, basis->references, basis->reference_count))
        return false;
    size_t place = basis->reference_count - 1;
    for (; place > 0 && basis->references[place - 1].node > reference.node; place--)
        basis->references[place] = basis->references[place - 1];
    basis->references[place] = reference;
    return true;
}

struct trend_basis *basis_move(const struct trend_basis *basis, const size_t *nodes,
                               const struct history *old, const struct history *new,
                               struct arena *arena) {
    struct trend_basis *moved = arena_copy(arena, basis, 1, sizeof *basis);
    size_t *machines = arena_alloc(arena, new->testbed_count, sizeof *machines);
    if (!moved || !machines)
        return NULL;
    for (size_t i = 0; i < new->testbed_count; i++)
        machines[i] = i < old->testbed_count ? basis->machines[i] : i;
    moved->machines = machines;
    moved->group_count = moved->reference_count = 0;
    for (size_t i = 0; i < basis->group_count; i++) {
        if (!ARENA_APPEND(arena, moved->groups, moved->group_count))
            return NULL;
        moved->groups[i] = basis->groups[i];
    }
    for (size_t i = 0; i < basis->reference_count; i++) {
        struct reference_level reference = basis->references[i];
        reference.node = nodes[reference.node];
        if (!add_reference(moved, arena, reference))
            return NULL;
    }
    return moved;
}

/* A new reference lies on the trend where its own results put it. */
static bool learn_reference(const struct loader *loader, struct store *store, size_t index,
                            size_t node, struct arena *arena, struct error *err) {
    size_t commit = loader->history->source->timeline.nodes[node].index;
    struct loader own = *loader;
    if (commit == NOWHERE || reference_level(loader->basis, node).level > 0)
        return true;
    if (!read_results(&own, store, index, &(struct commit_range){commit, commit + 1}, err))
        return false;
    if (own.results.count == 0)
        return true;
    struct reference_level reference = {
        node, commit_level(&own, own.results.items, own.results.items + own.results.count)};
    return reference.linked.level == 0 || add_reference(loader->basis, arena, reference) ||
           fail_memory(err);
}

bool basis_extend(const struct series_outline *outline, const struct history *history,
                  struct store *store, struct arena *arena, struct commit_range range,
                  struct series *series, struct arena *outline_arena, struct error *err) {
    struct loader loader = {.history = history, .basis = outline->basis, .work = arena};
    bool ok = read_results(&loader, store, outline->index, &range, err) &&
              find_groups(&loader, outline_arena, err);
    for (size_t i = 0; ok && i < loader.results.count; i++)
        if (is_link(loader.basis, &loader.results.items[i]))
            ok = learn_reference(&loader, store, outline->index,
                                 loader.results.items[i].run->reference, outline_arena, err);
    return ok && make_points(&loader, arena, series, err);
}
