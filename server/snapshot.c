#include "server/snapshot.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "engine/history/failures.h"
#include "engine/history/growth.h"
#include "engine/history/triage.h"
#include "engine/stored_comparison.h"

#include <stdlib.h>

/* How many results a snapshot that stands in may read to search series that have moved. */
enum { MOST_SEARCHED_RESULTS = 30000 };

struct builder {
    struct hosted_project *project;
    struct snapshot *snapshot;
    struct growth growth; /* from the base, if there is one */
    size_t searched;      /* results, likewise */
    struct release_step *steps;
    struct arena steps_arena;
    struct arena work; /* for the series or comparison at hand */
};

static bool open_history(struct builder *builder, const char *filter, struct error *err) {
    const struct project_config *config = builder->project->config;
    struct snapshot *snapshot = builder->snapshot;
    struct history_request request = {.policy = config->name ? &config->policy : NULL,
                                      .filter = filter,
                                      .threshold = config->threshold};
    if (!project_borrow_reader(builder->project, &request.store, err))
        return false;
    bool ok = history_open(&snapshot->arena, &request, &snapshot->history, err) &&
              triage_load(request.store, &snapshot->arena, &snapshot->history,
                          &snapshot->alerts.log, err);
    /* A part of the benchmarks is for the API, which shows no overview. */
    if (ok && !filter && !snapshot->base)
        ok = releases_compare(&snapshot->history, request.store, &builder->steps_arena,
                              &builder->steps, err);
    if (ok)
        ok = history_find_failures(&snapshot->history, request.store, &snapshot->arena,
                                   &snapshot->overview.facts.failures, err);
    project_return_reader(builder->project, request.store);
    if (!ok)
        return false;
    snapshot->series =
        arena_alloc(&snapshot->arena, snapshot->history.key_count, sizeof *snapshot->series);
    return snapshot->series || fail_memory(err);
}

static bool load_series(struct builder *builder, struct store *store, size_t index,
                        struct series *series, struct error *err) {
    struct snapshot *snapshot = builder->snapshot, *base = snapshot->base;
    struct series_outline *outline = &snapshot->series[index];
    size_t old = base ? history_find_series(&base->history, &snapshot->history.keys[index]) : 0;
    if (base && old < base->history.key_count && base->series[old].point_count > 0) {
        if (!growth_load_outline(&builder->growth, store, &builder->work, &base->series[old], index,
                                 series, &snapshot->arena, outline, err))
            return false;
        if (builder->searched >= MOST_SEARCHED_RESULTS || !growth_departs(&builder->growth, series))
            return true;
        builder->searched += outline->result_count;
    }
    return history_load_outline(&snapshot->history, store, &builder->work, index, series,
                                &snapshot->arena, outline, err);
}

static bool judge_releases(struct builder *builder, size_t index, struct series *series,
                           struct error *err) {
    const struct history *history = &builder->snapshot->history;
    if (builder->steps)
        return releases_judge(history, builder->steps, &builder->work, index, series, err);
    series->release_rows = arena_alloc(&builder->work, history->release_count, sizeof(struct row));
    return series->release_rows || fail_memory(err);
}

static bool add_series(struct builder *builder, size_t index, struct error *err) {
    struct snapshot *snapshot = builder->snapshot;
    struct series_outline *outline = &snapshot->series[index];
    struct series series;
    struct store *store;
    arena_release(&builder->work);
    /* A reader that was kept for the whole build would keep the write-ahead log from being reused.
     */
    if (!project_borrow_reader(builder->project, &store, err))
        return false;
    bool ok = load_series(builder, store, index, &series, err);
    project_return_reader(builder->project, store);
    if (!ok)
        return false;
    snapshot->result_count += outline->result_count;
    snapshot->change_count += outline->change_count;
    if (!alerts_add_series(&snapshot->alerts, &snapshot->arena, &snapshot->history, &series, err))
        return false;
    if ((builder->steps || snapshot->base) && series_latest(&snapshot->history, &series)) {
        if (!judge_releases(builder, index, &series, err))
            return false;
        overview_add_series(&snapshot->overview, &series);
    }
    return snapshot->base || news_add(&snapshot->news, &snapshot->arena, &snapshot->history,
                                      &snapshot->alerts.log, &series, NULL, err);
}

static int compare_changes(const void *left, const void *right) {
    const struct listed_change *a = left;
    const struct listed_change *b = right;
    if (a->change->to != b->change->to)
        return a->change->to > b->change->to ? -1 : 1;
    return (a->series > b->series) - (a->series < b->series);
}

static bool list_changes(struct snapshot *snapshot, struct error *err) {
    snapshot->changes =
        arena_alloc(&snapshot->arena, snapshot->change_count, sizeof *snapshot->changes);
    if (!snapshot->changes)
        return fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < snapshot->history.key_count; i++)
        for (size_t k = 0; k < snapshot->series[i].change_count; k++)
            snapshot->changes[count++] = (struct listed_change){i, &snapshot->series[i].changes[k]};
    qsort(snapshot->changes, count, sizeof *snapshot->changes, compare_changes);
    return true;
}

static bool build(struct hosted_project *project, const char *filter, struct snapshot *base,
                  struct snapshot **snapshot, struct error *err) {
    struct snapshot *new = calloc(1, sizeof *new);
    *snapshot = NULL;
    if (!new)
        return fail_memory(err);
    atomic_init(&new->holders, 1);
    new->revision = project_revision(project);
    new->stamp = hash_random();
    new->base = base ? snapshot_hold(base) : NULL;
    new->overview = (struct overview){.facts = {.history = &new->history, .alerts = &new->alerts},
                                      .project = project->name,
                                      .repository_url = project->config->repository_url,
                                      .stamp = new->stamp.hex,
                                      .generated = clock_unix()};
    struct builder builder = {.project = project, .snapshot = new};
    bool can_build = true;
    bool ok = open_history(&builder, filter, err) &&
              (!base || growth_find(&new->arena, &base->history, &new->history, &builder.growth,
                                    &can_build, err));
    if (!can_build) {
        snapshot_drop(new);
        return ok;
    }
    for (size_t i = 0; ok && i < new->history.key_count; i++)
        ok = interrupt_check(err) && add_series(&builder, i, err);
    ok = ok && list_changes(new, err) && alerts_finish(&new->alerts, &new->arena, err) &&
         overview_check(&new->overview, err);
    arena_release(&builder.work);
    arena_release(&builder.steps_arena);
    if (ok)
        *snapshot = new;
    else
        snapshot_drop(new);
    return ok;
}

bool snapshot_build(struct hosted_project *project, const char *filter, struct snapshot **snapshot,
                    struct error *err) {
    return build(project, filter, NULL, snapshot, err);
}

bool snapshot_catch_up(struct hosted_project *project, struct snapshot *base,
                       struct snapshot **snapshot, struct error *err) {
    return build(project, NULL, base, snapshot, err);
}

struct snapshot *snapshot_hold(struct snapshot *snapshot) {
    snapshot->holders++;
    return snapshot;
}

void snapshot_drop(struct snapshot *snapshot) {
    if (!snapshot || --snapshot->holders > 0)
        return;
    overview_release(&snapshot->overview);
    arena_release(&snapshot->arena);
    snapshot_drop(snapshot->base);
    free(snapshot);
}

bool snapshot_has_benchmark(const struct snapshot *snapshot, const char *name) {
    for (size_t i = 0; i < snapshot->history.key_count; i++)
        if (text_equal(snapshot->history.keys[i].name, name))
            return true;
    return false;
}
