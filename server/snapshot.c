#include "server/snapshot.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/text.h"
#include "engine/history/history.h"
#include "engine/history/news.h"
#include "reports/dashboard/overview.h"

#include <stdlib.h>
#include <unistd.h>

enum { YOUNG_SECONDS = 7 * 86400, POINTS_AT_ONCE = 128 };

/* A point in the file. */
struct filed_point {
    double value;
    double ratio;
    double raw;
    uint32_t commit;
    uint32_t testbed;
    uint64_t group;
};

struct builder {
    const struct snapshot_settings *settings;
    const struct snapshot *previous;
    struct snapshot *snapshot;
    struct overview overview;
    size_t point_count;
    struct arena work; /* for the series or comparison at hand */
};

static bool open_history(struct builder *builder, struct error *err) {
    const struct snapshot_settings *settings = builder->settings;
    struct snapshot *snapshot = builder->snapshot;
    struct history_request request = {
        .policy = &settings->policy, .filter = settings->filter, .threshold = settings->threshold};
    if (!project_borrow_reader(settings->project, &request.store, err))
        return false;
    bool ok = history_open(&snapshot->arena, &request, &snapshot->history, err);
    project_return_reader(settings->project, request.store);
    if (!ok)
        return false;
    snapshot->series =
        arena_alloc(&snapshot->arena, snapshot->history.key_count, sizeof *snapshot->series);
    return snapshot->series || fail_memory(err);
}

/* A reader that was kept for the whole build would keep the write-ahead log from being reused. */
static bool load_series(struct builder *builder, size_t index, struct series *series,
                        struct error *err) {
    struct store *store;
    struct history history;
    if (!project_borrow_reader(builder->settings->project, &store, err))
        return false;
    bool ok =
        history_with_store(&builder->work, &builder->snapshot->history, store, &history, err) &&
        history.load_series(&history, &builder->work, index, series, err);
    project_return_reader(builder->settings->project, store);
    return ok;
}

static bool keep_points(struct builder *builder, const struct series *series,
                        struct kept_series *kept, struct error *err) {
    struct filed_point *filed = arena_alloc(&builder->work, series->point_count, sizeof *filed);
    if (!filed)
        return fail_memory(err);
    for (size_t i = 0; i < series->point_count; i++) {
        const struct point *point = &series->points[i];
        filed[i] = (struct filed_point){.value = point->value,
                                        .ratio = point->ratio,
                                        .raw = point->raw.summary.value,
                                        .commit = (uint32_t)point->raw.commit,
                                        .testbed = (uint32_t)point->raw.testbed,
                                        .group = point->group};
    }
    kept->first_point = builder->point_count;
    kept->point_count = series->point_count;
    builder->point_count += series->point_count;
    return file_write_all(builder->snapshot->points, filed, series->point_count * sizeof *filed) ||
           fail_errno(err, "cannot write a temporary file in '%s'", builder->settings->folder);
}

static bool keep_changes(struct snapshot *snapshot, const struct series *series, size_t index,
                         struct error *err) {
    struct kept_series *kept = &snapshot->series[index];
    kept->change_count = series->change_count + series->drift_count;
    kept->changes = arena_alloc(&snapshot->arena, kept->change_count, sizeof *kept->changes);
    if (!kept->changes)
        return fail_memory(err);
    for (size_t i = 0; i < kept->change_count; i++) {
        bool is_drift = i >= series->change_count;
        struct change change =
            is_drift ? series->drifts[i - series->change_count] : series->changes[i];
        change.from = series->points[change.from].raw.commit;
        change.to = series->points[change.to].raw.commit;
        kept->changes[i] = (struct kept_change){index, is_drift, change};
    }
    snapshot->change_count += kept->change_count;
    return true;
}

static bool keep_news(struct snapshot *snapshot, const struct series *series, struct error *err) {
    const struct history *history = &snapshot->history;
    for (size_t i = 0; i < series->change_count; i++) {
        const struct change *change = &series->changes[i];
        bool is_young =
            series_commit(history, series, change->to)->date >= clock_unix() - YOUNG_SECONDS;
        if (!is_young && !change_is_recent(series, change))
            continue;
        struct announced_change *news =
            ARENA_APPEND(&snapshot->arena, snapshot->news, snapshot->news_count);
        if (!news)
            return fail_memory(err);
        if (is_young) {
            *news = snapshot->news[snapshot->young_count];
            news = &snapshot->news[snapshot->young_count++];
        }
        if (!change_describe(&snapshot->arena, history, series, change, news, err))
            return false;
    }
    return true;
}

static bool add_series(struct builder *builder, size_t index, struct error *err) {
    struct snapshot *snapshot = builder->snapshot;
    struct series series;
    arena_release(&builder->work);
    if (!load_series(builder, index, &series, err))
        return false;
    snapshot->result_count += series.raw_count;
    if (series_latest(&snapshot->history, &series))
        overview_add_series(&builder->overview, &series);
    return keep_points(builder, &series, &snapshot->series[index], err) &&
           keep_changes(snapshot, &series, index, err) && keep_news(snapshot, &series, err);
}

static int compare_changes(const void *left, const void *right) {
    const struct kept_change *a = *(const struct kept_change *const *)left;
    const struct kept_change *b = *(const struct kept_change *const *)right;
    if (a->change.to != b->change.to)
        return a->change.to > b->change.to ? -1 : 1;
    if (a->series != b->series)
        return a->series < b->series ? -1 : 1;
    return a->is_drift - b->is_drift;
}

static bool list_changes(struct snapshot *snapshot, struct error *err) {
    snapshot->changes =
        arena_alloc(&snapshot->arena, snapshot->change_count, sizeof *snapshot->changes);
    if (!snapshot->changes)
        return fail_memory(err);
    size_t count = 0;
    for (size_t i = 0; i < snapshot->history.key_count; i++)
        for (size_t k = 0; k < snapshot->series[i].change_count; k++)
            snapshot->changes[count++] = &snapshot->series[i].changes[k];
    qsort(snapshot->changes, count, sizeof *snapshot->changes, compare_changes);
    return true;
}

/* A comparison never changes, and is slow to load. */
static bool sum_up_comparison(struct builder *builder, struct store *store, const char *id,
                              struct buffer *json, struct error *err) {
    const struct snapshot *previous = builder->previous;
    for (size_t i = 0; previous && i < previous->comparison_count; i++) {
        if (text_equal(previous->comparisons[i].id, id)) {
            buffer_add_text(json, previous->comparisons[i].json);
            return true;
        }
    }
    struct comparison comparison;
    arena_release(&builder->work);
    if (!store_load_comparison(store, &builder->work, id, &comparison, err))
        return false;
    overview_write_comparison(json, &comparison);
    return true;
}

static bool keep_comparisons(struct builder *builder, struct store *store, struct error *err) {
    struct snapshot *snapshot = builder->snapshot;
    struct arena *arena = &snapshot->arena;
    struct comparison_entry *entries;
    size_t count;
    if (!store_list_comparisons(store, arena, LISTED_COMPARISONS, &entries, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct buffer json = {0};
        if (!sum_up_comparison(builder, store, entries[i].id, &json, err))
            return false;
        const char *text = buffer_finish(&json, arena);
        struct kept_comparison *kept =
            text ? ARENA_APPEND(arena, snapshot->comparisons, snapshot->comparison_count) : NULL;
        if (!kept)
            return fail_memory(err);
        *kept = (struct kept_comparison){entries[i].id, text};
        json_raw(&builder->overview.comparisons, NULL, text);
    }
    return true;
}

static bool keep_file(void *context, const char *path, const struct buffer *contents,
                      struct error *err) {
    struct snapshot *snapshot = context;
    struct arena *arena = &snapshot->arena;
    struct kept_file *file = ARENA_APPEND(arena, snapshot->files, snapshot->file_count);
    if (!file)
        return fail_memory(err);
    *file =
        (struct kept_file){arena_text(arena, path),
                           arena_copy(arena, contents->data, contents->size, 1), contents->size};
    return (file->path && file->bytes) || fail_memory(err);
}

static bool keep_overview(struct builder *builder, struct error *err) {
    struct store *store;
    if (!project_borrow_reader(builder->settings->project, &store, err))
        return false;
    bool ok = keep_comparisons(builder, store, err);
    project_return_reader(builder->settings->project, store);
    return ok && overview_check(&builder->overview, err) &&
           dashboard_overview_files(&builder->overview,
                                    &(struct file_sink){keep_file, builder->snapshot}, err);
}

bool snapshot_build(const struct snapshot_settings *settings, const struct snapshot *previous,
                    const atomic_bool *stop, struct snapshot **snapshot, struct error *err) {
    struct snapshot *new = calloc(1, sizeof *new);
    *snapshot = NULL;
    if (!new)
        return fail_memory(err);
    atomic_init(&new->holders, 1);
    new->revision = project_revision(settings->project);
    new->stamp = hash_random();
    struct builder builder = {
        .settings = settings,
        .previous = previous,
        .snapshot = new,
        .overview = {.history = &new->history,
                     .project = settings->project->name,
                     .repository_url = settings->repository_url,
                     .stamp = new->stamp.hex},
    };
    bool ok = file_open_unnamed(settings->folder, &new->points, err) && open_history(&builder, err);
    for (size_t i = 0; ok && i < new->history.key_count; i++)
        ok = *stop ? fail(err, "the server is stopping") : add_series(&builder, i, err);
    ok = ok && list_changes(new, err) && keep_overview(&builder, err);
    overview_release(&builder.overview);
    arena_release(&builder.work);
    if (ok)
        *snapshot = new;
    else
        snapshot_drop(new);
    return ok;
}

struct snapshot *snapshot_hold(struct snapshot *snapshot) {
    snapshot->holders++;
    return snapshot;
}

void snapshot_drop(struct snapshot *snapshot) {
    if (!snapshot || --snapshot->holders > 0)
        return;
    if (snapshot->points >= 0)
        close(snapshot->points);
    arena_release(&snapshot->arena);
    free(snapshot);
}

bool snapshot_has_benchmark(const struct snapshot *snapshot, const char *name) {
    for (size_t i = 0; i < snapshot->history.key_count; i++)
        if (text_equal(snapshot->history.keys[i].name, name))
            return true;
    return false;
}

bool snapshot_read_points(const struct snapshot *snapshot, const struct kept_series *series,
                          size_t first, size_t count, struct point *points, struct error *err) {
    struct filed_point filed[POINTS_AT_ONCE];
    for (size_t done = 0; done < count;) {
        size_t part = count - done < POINTS_AT_ONCE ? count - done : POINTS_AT_ONCE;
        off_t offset = (off_t)((series->first_point + first + done) * sizeof *filed);
        size_t size = part * sizeof *filed;
        if (pread(snapshot->points, filed, size, offset) != (ssize_t)size)
            return fail_errno(err, "cannot read a history's temporary file");
        for (const struct filed_point *point = filed; point < filed + part; point++)
            points[done++] = (struct point){
                .raw = {.commit = point->commit,
                        .testbed = point->testbed,
                        .summary.value = point->raw},
                .value = point->value,
                .ratio = point->ratio,
                .group = (size_t)point->group,
            };
    }
    return true;
}
