/* From one benchmark's stored results to its trend. */
#include "core/base/text.h"
#include "core/stats/links.h"
#include "engine/history/source.h"

#include <math.h>
#include <stdlib.h>

struct result {
    const struct run_facts *run;
    const struct measurement *description;
    struct summary summary;
    double ratio;
    size_t setting; /* in loader.settings */
};

/* Where raw results compare: one testbed and one input. */
struct raw_setting {
    size_t testbed;
    const char *input;
    size_t result_count;
};

struct loader {
    const struct history *history;
    const struct source *source;
    struct arena work;
    bool counts_exactly;

    const struct member *member; /* being read */
    size_t next_run;
    struct result *results;
    size_t result_count;
    struct raw_setting *settings;
    size_t setting_count;

    struct linked_level *levels; /* for each node */
    size_t chain_count;
    double *scales; /* for each chain: the usual raw result of its first reference */
    double *scratch;
};

static bool find_setting(struct loader *loader, struct result *result) {
    size_t testbed = loader->counts_exactly ? 0 : result->run->testbed;
    const char *input = result->description->input;
    size_t index = loader->setting_count;
    while (index > 0 && (loader->settings[index - 1].testbed != testbed ||
                         !text_equal(loader->settings[index - 1].input, input)))
        index--;
    struct raw_setting *setting =
        index > 0 ? &loader->settings[index - 1]
                  : ARENA_APPEND(&loader->work, loader->settings, loader->setting_count);
    if (!setting)
        return false;
    *setting = (struct raw_setting){testbed, input, setting->result_count + 1};
    result->setting = (size_t)(setting - loader->settings);
    return true;
}

static bool take_result(const struct stored_result *stored, void *context, struct error *err) {
    struct loader *loader = context;
    const struct catalogue *catalogue = &loader->source->catalogue;
    while (loader->next_run < catalogue->run_count &&
           catalogue->runs[loader->next_run].number < stored->run)
        loader->next_run++;
    if (loader->next_run == catalogue->run_count ||
        catalogue->runs[loader->next_run].number != stored->run)
        return true;

    struct result *result = ARENA_APPEND(&loader->work, loader->results, loader->result_count);
    if (!result)
        return fail_memory(err);
    *result = (struct result){.run = &loader->source->runs[loader->next_run],
                              .description = &loader->member->stored->description,
                              .summary = stored->summary,
                              .ratio = stored->reference_ratio};
    return find_setting(loader, result) || fail_memory(err);
}

static int compare_results(const void *left, const void *right) {
    size_t a = ((const struct result *)left)->run->order;
    size_t b = ((const struct result *)right)->run->order;
    return (a > b) - (a < b);
}

static bool read_results(struct loader *loader, size_t index, struct error *err) {
    const struct source *source = loader->source;
    for (size_t i = source->first_member[index]; i < source->first_member[index + 1]; i++) {
        loader->member = &source->members[i];
        loader->next_run = 0;
        if (!store_each_result(source->store, loader->member->stored->number, take_result, loader,
                               err))
            return false;
    }
    if (loader->result_count > 0)
        qsort(loader->results, loader->result_count, sizeof *loader->results, compare_results);
    return true;
}

/* Commits that are off the history count too, as they may be all that joins two references. */
static bool link_results(struct loader *loader, struct error *err) {
    struct link *links = arena_alloc(&loader->work, loader->result_count, sizeof *links);
    if (!links)
        return fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < loader->result_count && !loader->counts_exactly; i++) {
        const struct run_facts *run = loader->results[i].run;
        if (loader->results[i].ratio > 0 && !run->compared && run->reference != NOWHERE &&
            run->reference != run->node)
            links[count++] = (struct link){run->node, run->reference, loader->results[i].ratio};
    }
    loader->levels = links_resolve(&loader->work, links, count, loader->source->timeline.node_count,
                                   &loader->chain_count);
    return loader->levels || fail_memory(err);
}

static bool find_scales(struct loader *loader, struct error *err) {
    loader->scales = arena_alloc(&loader->work, loader->chain_count, sizeof *loader->scales);
    loader->scratch = arena_alloc(&loader->work, loader->result_count, sizeof *loader->scratch);
    if (!loader->scales || !loader->scratch)
        return fail_memory(err);
    for (size_t chain = 0; chain < loader->chain_count; chain++) {
        size_t count = 0;
        for (size_t i = 0; i < loader->result_count; i++) {
            struct linked_level linked = loader->levels[loader->results[i].run->node];
            if (linked.level > 0 && linked.chain == chain)
                loader->scratch[count++] = loader->results[i].summary.value / linked.level;
        }
        loader->scales[chain] = stats_median(loader->scratch, count);
    }
    return true;
}

static size_t commit_of(const struct loader *loader, const struct result *result) {
    return loader->source->timeline.nodes[result->run->node].index;
}

static struct raw_point raw_point_of(const struct loader *loader, const struct result *result) {
    return (struct raw_point){commit_of(loader, result), result->run->testbed,
                              result->run->stored->run.id.hex, result->description->name,
                              result->summary};
}

/* Of one commit's results: a full run, then the series' commonest setting, then the newest. */
static const struct result *choose_result(const struct loader *loader, const struct result *first,
                                          const struct result *end) {
    const struct result *best = first;
    for (const struct result *result = first + 1; result < end; result++) {
        bool as_common = loader->settings[result->setting].result_count >=
                         loader->settings[best->setting].result_count;
        if (result->run->compared != best->run->compared ? best->run->compared : as_common)
            best = result;
    }
    return best;
}

/* Nine digits: 1100 is not to come out of a chain of ratios as 1100.0000000000002. */
static double tidy(double value) {
    double scale = pow(10, 8 - floor(log10(fabs(value))));
    return scale >= 1 && isfinite(scale) ? round(value * scale) / scale : value;
}

static struct point make_point(const struct loader *loader, const struct result *first,
                               const struct result *end) {
    const struct result *chosen = choose_result(loader, first, end);
    struct point point = {.raw = raw_point_of(loader, chosen)};
    struct linked_level linked = loader->levels[chosen->run->node];
    /* Absurd ratios can overflow, and change points are sought among finite values only. */
    if (linked.level > 0 && isfinite(linked.level * loader->scales[linked.chain])) {
        point.ratio = tidy(linked.level);
        point.value = tidy(linked.level * loader->scales[linked.chain]);
        point.group = linked.chain;
        return point;
    }
    size_t count = 0;
    for (const struct result *result = first; result < end; result++)
        if (result->setting == chosen->setting && result->run->compared == chosen->run->compared)
            loader->scratch[count++] = result->summary.value;
    point.value = stats_median(loader->scratch, count);
    point.group = loader->chain_count + chosen->setting;
    return point;
}

static enum commit_place place_of_trend(const struct loader *loader) {
    for (size_t i = 0; i < loader->result_count; i++) {
        size_t commit = commit_of(loader, &loader->results[i]);
        if (commit != NOWHERE && loader->history->commits[commit].place == PLACE_MAIN)
            return PLACE_MAIN;
    }
    return PLACE_UNKNOWN;
}

static void add_commit(const struct loader *loader, const struct result *first,
                       const struct result *end, enum commit_place place, struct series *series) {
    const struct history *history = loader->history;
    const struct history_commit *commit = &history->commits[commit_of(loader, first)];
    struct point point = make_point(loader, first, end);
    for (size_t i = 0; commit->commit.tags.count > 0 && i < history->release_count; i++)
        if (history->releases[i].commit == point.raw.commit)
            series->releases[i] = point;
    if (commit->place != place)
        return;
    for (const struct result *result = first; result < end; result++)
        series->raw[series->raw_count++] = raw_point_of(loader, result);
    /* The raw times that a comparison leaves behind would only be noise among ratios. */
    if (point.ratio == 0 && loader->chain_count > 0 &&
        choose_result(loader, first, end)->run->compared)
        return;
    series->points[series->point_count++] = point;
    series->linked |= point.ratio > 0;
}

static bool make_points(const struct loader *loader, struct arena *arena, struct series *series,
                        struct error *err) {
    series->points = arena_alloc(arena, loader->result_count, sizeof *series->points);
    series->raw = arena_alloc(arena, loader->result_count, sizeof *series->raw);
    series->releases = arena_alloc(arena, loader->history->release_count, sizeof *series->releases);
    if (!series->points || !series->raw || !series->releases)
        return fail_memory(err);
    enum commit_place place = place_of_trend(loader);
    const struct result *results = loader->results;
    for (size_t first = 0, end = 0; first < loader->result_count; first = end) {
        if (commit_of(loader, &results[first]) == NOWHERE)
            break;
        while (end < loader->result_count && results[end].run->node == results[first].run->node)
            end++;
        add_commit(loader, results + first, results + end, place, series);
    }
    return true;
}

bool source_load_series(const struct history *history, struct arena *arena, size_t index,
                        struct series *series, struct error *err) {
    *series = (struct series){.key = history->keys[index]};
    struct loader loader = {
        .history = history,
        .source = history->source,
        .counts_exactly = unit_is_exact(series->key.unit),
    };
    bool ok = read_results(&loader, index, err) && link_results(&loader, err) &&
              find_scales(&loader, err) && make_points(&loader, arena, series, err);
    arena_release(&loader.work);
    return ok && series_find_changes(history, arena, series, err);
}

bool source_load_measurement(const struct history *history, struct arena *arena,
                             const struct series_key *key, const struct raw_point *point,
                             struct measurement *measurement, struct error *err) {
    const struct source *source = history->source;
    return store_load_measurement(source->store, arena, point->run_id, point->stored_name,
                                  key->metric, measurement, err);
}
