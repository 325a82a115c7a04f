#include "engine/history/history.h"

#include "core/base/text.h"
#include "core/model/clocks.h"
#include "engine/history/source.h"

#include <stdlib.h>
#include <string.h>

/* `(*merged)[i]` becomes the place in history.testbeds of the catalogue's testbed i. */
static bool merge_testbeds(struct arena *arena, struct history_source *source,
                           struct history *history, size_t **merged, struct error *err) {
    const struct catalogue *catalogue = &source->catalogue;
    struct digest *keys = arena_alloc(arena, catalogue->testbed_count, sizeof *keys);
    *merged = arena_alloc(arena, catalogue->testbed_count, sizeof **merged);
    history->testbeds = arena_alloc(arena, catalogue->testbed_count, sizeof *history->testbeds);
    if (!keys || !*merged || !history->testbeds)
        return fail_memory(err);
    for (size_t i = 0; i < catalogue->testbed_count; i++)
        history->testbeds[i] = catalogue->testbeds[i].testbed;
    if (!clocks_unite(history->testbeds, catalogue->testbed_count, err))
        return false;
    for (size_t i = 0; i < catalogue->testbed_count; i++) {
        struct digest key = testbed_key(&history->testbeds[i]);
        size_t place = 0;
        while (place < history->testbed_count && strcmp(keys[place].hex, key.hex) != 0)
            place++;
        history->testbed_count += place == history->testbed_count;
        keys[place] = key;
        history->testbeds[place] = history->testbeds[i];
        (*merged)[i] = place;
    }
    return true;
}

static int compare_to_testbed(const void *number, const void *testbed) {
    int64_t a = *(const int64_t *)number;
    int64_t b = ((const struct stored_testbed *)testbed)->number;
    return (a > b) - (a < b);
}

static int compare_runs(const void *left, const void *right) {
    const struct run_facts *a = *(struct run_facts *const *)left;
    const struct run_facts *b = *(struct run_facts *const *)right;
    if (a->commit != b->commit)
        return a->commit < b->commit ? -1 : 1;
    if (a->stored->run.measured_at != b->stored->run.measured_at)
        return a->stored->run.measured_at < b->stored->run.measured_at ? -1 : 1;
    return (a > b) - (a < b);
}

static bool describe_runs(struct arena *arena, struct history_source *source,
                          struct history *history, struct error *err) {
    const struct catalogue *catalogue = &source->catalogue;
    const struct timeline *timeline = &source->timeline;
    history->run_count = catalogue->run_count;
    size_t *testbeds;
    if (!merge_testbeds(arena, source, history, &testbeds, err))
        return false;
    source->runs = arena_alloc(arena, catalogue->run_count, sizeof *source->runs);
    if (!source->runs)
        return fail_memory(err);

    for (size_t i = 0; i < catalogue->run_count; i++) {
        const struct stored_run *stored = &catalogue->runs[i];
        const struct node *node = timeline_find(timeline, stored->run.commit.sha);
        const struct node *reference = timeline_find(timeline, stored->run.reference);
        const struct stored_testbed *testbed =
            bsearch(&stored->testbed, catalogue->testbeds, catalogue->testbed_count,
                    sizeof *testbed, compare_to_testbed);
        if (!testbed)
            return fail(err, "the database is damaged: run '%s' has no testbed",
                        stored->run.id.hex);
        source->runs[i] = (struct run_facts){
            .stored = stored,
            .node = (size_t)(node - timeline->nodes),
            .commit = node->index,
            .reference = reference ? (size_t)(reference - timeline->nodes) : NOWHERE,
            .testbed = testbeds[testbed - catalogue->testbeds],
            .compared = text_equal(stored->run.source, SOURCE_COMPARE),
            .imported = stored->run.source && text_starts_with(stored->run.source, SOURCE_IMPORT),
        };
    }
    return true;
}

static bool order_runs(struct arena *arena, struct history_source *source,
                       const struct history *history, struct error *err) {
    source->ordered = arena_alloc(arena, history->run_count, sizeof *source->ordered);
    source->first_run = arena_alloc(arena, history->commit_count + 1, sizeof *source->first_run);
    if (!source->ordered || !source->first_run)
        return fail_memory(err);
    for (size_t i = 0; i < history->run_count; i++)
        source->ordered[i] = &source->runs[i];
    qsort(source->ordered, history->run_count, sizeof *source->ordered, compare_runs);
    for (size_t i = 0; i < history->run_count; i++) {
        source->ordered[i]->order = i;
        if (source->ordered[i]->commit != NOWHERE)
            source->first_run[source->ordered[i]->commit + 1] = i + 1;
    }
    return true;
}

/* Also for members, which start with their key. */
static int compare_keys(const void *left, const void *right) {
    const struct series_key *a = left;
    const struct series_key *b = right;
    int order = strcmp(a->name, b->name);
    order = order ? order : strcmp(a->metric, b->metric);
    return order ? order : strcmp(a->unit, b->unit);
}

static int compare_members(const void *left, const void *right) {
    const struct member *a = left, *b = right;
    int order = compare_keys(a, b);
    return order ? order : (a->stored > b->stored) - (a->stored < b->stored);
}

static bool learn_names(struct arena *arena, struct history_source *source, struct error *err) {
    struct arena work = {0};
    size_t count = source->catalogue.benchmark_count;
    struct measurements stored = {arena_alloc(&work, count, sizeof *stored.items), count};
    for (size_t i = 0; stored.items && i < count; i++)
        stored.items[i] = source->catalogue.benchmarks[i].description;
    bool ok =
        stored.items ? policy_learn_names(arena, &source->policy, &stored, err) : fail_memory(err);
    arena_release(&work);
    return ok;
}

static bool list_series(struct arena *arena, struct history_source *source, struct history *history,
                        struct error *err) {
    size_t stored_count = source->catalogue.benchmark_count;
    source->members = arena_alloc(arena, stored_count, sizeof *source->members);
    source->first_member = arena_alloc(arena, stored_count + 1, sizeof *source->first_member);
    history->keys = arena_alloc(arena, stored_count, sizeof *history->keys);
    if (!source->members || !source->first_member || !history->keys)
        return fail_memory(err);

    size_t count = 0;
    for (size_t i = 0; i < stored_count; i++) {
        const struct stored_benchmark *stored = &source->catalogue.benchmarks[i];
        struct measurement what = stored->description;
        policy_direct(&source->policy, &what);
        const char *name = policy_current_name(arena, &source->policy, what.name);
        if (!name)
            return fail_memory(err);
        if (policy_selects(&source->policy, source->filter, name))
            source->members[count++] = (struct member){
                {name, what.metric, what.unit, what.higher_is_better, what.lacks_direction},
                stored};
    }
    qsort(source->members, count, sizeof *source->members, compare_members);
    for (size_t i = 0; i < count; i++) {
        if (i == 0 || compare_keys(&source->members[i], &source->members[i - 1]) != 0)
            history->key_count++;
        /* The direction is the one that was introduced last. */
        history->keys[history->key_count - 1] = source->members[i].key;
        source->first_member[history->key_count] = i + 1;
    }
    return true;
}

bool history_open(struct arena *arena, const struct history_request *request,
                  struct history *history, struct error *err) {
    struct history_source *source = ARENA_NEW(arena, struct history_source);
    if (!source)
        return fail_memory(err);
    *history = (struct history){
        .threshold = request->threshold > 0 ? request->threshold : DEFAULT_CHANGE_THRESHOLD,
        .source = source,
    };
    source->repo = request->repo;
    source->filter = request->filter;
    if (request->policy)
        source->policy = *request->policy;
    else if (!policy_read(arena, NULL, &source->policy, err))
        return false;
    source->timeline = (struct timeline){.arena = arena, .history = history};
    return store_catalogue(request->store, arena, &source->catalogue, err) &&
           timeline_build(&source->timeline, request, &source->catalogue, err) &&
           describe_runs(arena, source, history, err) && order_runs(arena, source, history, err) &&
           learn_names(arena, source, err) && list_series(arena, source, history, err);
}

size_t history_find_series(const struct history *history, const struct series_key *key) {
    const struct series_key *found =
        bsearch(key, history->keys, history->key_count, sizeof *key, compare_keys);
    return found ? (size_t)(found - history->keys) : history->key_count;
}

bool history_selects(const struct history *history, const char *filter, const char *name) {
    return policy_selects(&history->source->policy, filter, name);
}

bool job_history_request(struct job *job, struct arena *arena, struct history_request *request,
                         struct error *err) {
    *request = (struct history_request){.filter = job->filter};
    struct error no_repository;
    if (!job_repo(job, &request->repo, &no_repository))
        request->repo = NULL;
    const struct config *config = NULL;
    struct history_settings settings;
    if (!job_store(job, &request->store, err) || !job_config(job, arena, NULL, &config, err) ||
        !history_settings_read(config, &settings, err))
        return false;
    request->policy = config ? &config->policy : NULL;
    request->branch = job->main_tip ? job->main_tip : settings.branch;
    request->threshold = settings.threshold;
    return true;
}

bool job_history(struct job *job, struct arena *arena, const char *branch, struct history *history,
                 struct error *err) {
    struct history_request request;
    if (!job_history_request(job, arena, &request, err))
        return false;
    if (branch)
        request.branch = branch;
    return history_open(arena, &request, history, err);
}

bool history_settings_read(const struct config *config, struct history_settings *settings,
                           struct error *err) {
    static const char *const KEYS[] = {"branch", "reference", "threshold", NULL};
    *settings = (struct history_settings){.reference = REFERENCE_AUTO,
                                          .threshold = DEFAULT_CHANGE_THRESHOLD};
    const struct setting *section = config ? setting_get(config->top, "history") : NULL;
    if (!setting_check_map(section, KEYS, err) ||
        !setting_text(section, "branch", &settings->branch, err) ||
        !setting_text(section, "reference", &settings->reference, err) ||
        !setting_percent(section, "threshold", &settings->threshold, err))
        return false;
    if (section && settings->threshold <= 0)
        return fail_setting(err, section, "the history's 'threshold' must be above 0%%");
    return true;
}
