#include "engine/dashboard/dashboard.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/history.h"
#include "engine/stored_comparison.h"
#include "reports/dashboard/assets.h"
#include "reports/dashboard/images.h"
#include "reports/dashboard/overview.h"
#include "store/series.h"

#include <stdio.h>

/* The paths of one kind of file: the folder, a name, the ending. */
struct path_form {
    const char *folder;
    const char *ending;
};

static const struct path_form COMPARISON_PATH = {"data/comparisons/", ".js"};
static const struct path_form MATRIX_PATH = {"data/matrix/", ".js"};
static const char COMMITS_PATH[] = "data/commits.js";

static bool write_samples(struct buffer *out, const struct dashboard *dashboard,
                          const struct series *series, struct error *err) {
    const struct history *history = dashboard->history;
    struct sampled_points points = data_sampled_points(history, series);
    struct sampled_result results[MOST_SAMPLED];
    struct arena arena = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < points.count; i++) {
        const struct raw_point *point = &points.items[i]->raw;
        results[i].point = point;
        ok = store_load_measurement(dashboard->store, &arena, point->run_id, point->stored_name,
                                    series->key.metric, &results[i].measurement, err) &&
             store_load_testbed(dashboard->store, &arena, point->run_id, &results[i].testbed, err);
    }
    if (ok)
        data_samples(out, history, &series->key, results, points.count);
    arena_release(&arena);
    return ok;
}

/* The files that every series has. Only the samples need more than the series itself. */
static const struct series_file {
    struct path_form path;
    void (*write)(struct buffer *, const struct history *, const struct series *);
    bool (*load_and_write)(struct buffer *, const struct dashboard *, const struct series *,
                           struct error *);
} series_files[] = {
    {{"data/series/", ".js"}, .write = data_series},
    {{"data/samples/", ".js"}, .load_and_write = write_samples},
    {{"badges/", ".svg"}, .write = image_series_badge},
    {{"charts/", ".svg"}, .write = image_series_chart},
};

/* The files that need a walk over everything. */
static const struct {
    const char *path;
    void (*write)(struct buffer *, const struct overview *);
} overview_files[] = {
    {"badges/status.svg", overview_write_badge},
    {"data/releases.js", overview_write_releases},
    {"data/overview.js", overview_write},
};

struct path {
    char text[128];
};

static struct path make_path(const struct path_form *form, const char *name) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", form->folder, name, form->ending);
    return path;
}

static bool write_series_file(struct buffer *out, const struct series_file *file,
                              const struct dashboard *dashboard, const struct series *series,
                              struct error *err) {
    if (file->load_and_write)
        return file->load_and_write(out, dashboard, series, err);
    file->write(out, dashboard->history, series);
    return true;
}

static bool write_matrix(struct buffer *out, const struct dashboard *dashboard, const char *sha,
                         struct error *err) {
    struct arena arena = {0};
    struct run run;
    bool ok = store_load_commit(dashboard->store, &arena, sha, &run, err) &&
              data_matrix(out, &run, dashboard->filter, err);
    arena_release(&arena);
    return ok;
}

/* The walk over the store */

struct walk {
    const struct dashboard *dashboard;
    const struct file_sink *sink;
    struct release_step *steps;
    struct overview overview;
    struct buffer file;
    struct arena arena; /* for the series or comparison at hand */
};

/* Hands over what has been written to walk->file, and empties it. */
static bool emit(struct walk *walk, const char *path, struct error *err) {
    bool ok = buffer_check(&walk->file, err) &&
              walk->sink->take(walk->sink->context, path, &walk->file, err);
    buffer_truncate(&walk->file, 0);
    return ok;
}

static bool visit_series(struct walk *walk, size_t index, struct error *err) {
    const struct history *history = walk->dashboard->history;
    struct series series;
    arena_release(&walk->arena);
    if (!history_load_series(history, walk->dashboard->store, &walk->arena, index, &series, err))
        return false;
    if (!series_latest(history, &series))
        return true;
    if (!releases_judge(history, walk->steps, &walk->arena, index, &series, err))
        return false;
    overview_add_series(&walk->overview, &series);
    for (size_t i = 0; i < COUNT_OF(series_files); i++)
        if (!write_series_file(&walk->file, &series_files[i], walk->dashboard, &series, err) ||
            !emit(walk, make_path(&series_files[i].path, series_id(&series.key).text).text, err))
            return false;
    return true;
}

static bool visit_comparison(struct walk *walk, const char *id, struct error *err) {
    struct comparison comparison;
    arena_release(&walk->arena);
    if (!store_load_comparison(walk->dashboard->store, &walk->arena, id, &comparison, err))
        return false;
    overview_write_comparison(&walk->overview.comparisons, &comparison);
    data_comparison(&walk->file, &comparison);
    return emit(walk, make_path(&COMPARISON_PATH, id).text, err);
}

static bool visit_all(struct walk *walk, struct error *err) {
    size_t key_count = walk->dashboard->history->key_count, count = 0;
    struct arena arena = {0};
    bool ok = releases_compare(walk->dashboard->history, walk->dashboard->store, &arena,
                               &walk->steps, err);
    for (size_t i = 0; ok && i < key_count; i++) {
        progress_update(i, key_count, "writing the dashboard");
        ok = interrupt_check(err) && visit_series(walk, i, err);
    }
    progress_end();

    struct comparison_entry *entries = NULL;
    ok = ok && store_list_comparisons(walk->dashboard->store, &arena, LISTED_COMPARISONS, &entries,
                                      &count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = visit_comparison(walk, entries[i].id, err);
    arena_release(&arena);
    return ok && overview_check(&walk->overview, err);
}

static bool emit_summaries(struct walk *walk, struct error *err) {
    const struct history *history = walk->dashboard->history;
    for (size_t i = 0; i < walk->overview.matrix_commit_count; i++) {
        const char *sha = history->commits[walk->overview.matrix_commits[i]].commit.sha;
        if (!write_matrix(&walk->file, walk->dashboard, sha, err) ||
            !emit(walk, make_path(&MATRIX_PATH, sha).text, err))
            return false;
    }
    data_commits(&walk->file, history);
    bool ok = emit(walk, COMMITS_PATH, err);
    for (size_t i = 0; ok && i < COUNT_OF(overview_files); i++) {
        overview_files[i].write(&walk->file, &walk->overview);
        ok = emit(walk, overview_files[i].path, err);
    }
    return ok;
}

bool dashboard_each_file(const struct dashboard *dashboard, const struct file_sink *sink,
                         struct error *err) {
    struct walk walk = {
        .dashboard = dashboard,
        .sink = sink,
        .overview = {.history = dashboard->history,
                     .project = dashboard->project,
                     .repository_url = dashboard->repository_url,
                     .generated = clock_unix()},
    };
    bool ok = true;
    for (const struct asset *asset = assets; ok && asset->name; asset++)
        ok = asset_write(&walk.file, asset->name) && emit(&walk, asset->name, err);
    ok = ok && visit_all(&walk, err) && emit_summaries(&walk, err);
    overview_release(&walk.overview);
    buffer_release(&walk.file);
    arena_release(&walk.arena);
    return ok;
}

/* One file. Each finder leaves `*found` alone unless the path is one of its own. */

static bool find_series_file(const struct dashboard *dashboard, struct arena *arena,
                             const char *path, struct buffer *out, bool *found, struct error *err) {
    const struct history *history = dashboard->history;
    for (size_t i = 0; i < COUNT_OF(series_files); i++) {
        const struct series_file *file = &series_files[i];
        for (size_t k = 0; text_starts_with(path, file->path.folder) && k < history->key_count;
             k++) {
            struct series series;
            if (!text_equal(make_path(&file->path, series_id(&history->keys[k]).text).text, path))
                continue;
            if (!history_load_series(history, dashboard->store, arena, k, &series, err))
                return false;
            *found = series_latest(history, &series) != NULL;
            return !*found || write_series_file(out, file, dashboard, &series, err);
        }
    }
    return true;
}

static bool find_matrix(const struct dashboard *dashboard, const char *path, struct buffer *out,
                        bool *found, struct error *err) {
    const struct history *history = dashboard->history;
    if (!text_starts_with(path, MATRIX_PATH.folder))
        return true;
    for (size_t i = history->commit_count; i-- > 0;) {
        const char *sha = history->commits[i].commit.sha;
        if (text_equal(make_path(&MATRIX_PATH, sha).text, path)) {
            *found = true;
            return write_matrix(out, dashboard, sha, err);
        }
    }
    return true;
}

static bool find_comparison(const struct dashboard *dashboard, struct arena *arena,
                            const char *path, struct buffer *out, bool *found, struct error *err) {
    struct store *store = dashboard->store;
    struct comparison_entry *entries;
    size_t count;
    if (!text_starts_with(path, COMPARISON_PATH.folder))
        return true;
    if (!store_list_comparisons(store, arena, 0, &entries, &count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        struct comparison comparison;
        if (!text_equal(make_path(&COMPARISON_PATH, entries[i].id).text, path))
            continue;
        if (!store_load_comparison(store, arena, entries[i].id, &comparison, err))
            return false;
        data_comparison(out, &comparison);
        *found = true;
    }
    return true;
}

bool dashboard_file(const struct dashboard *dashboard, const struct overview *overview,
                    const char *path, struct buffer *out, bool *found, struct error *err) {
    *found = text_equal(path, COMMITS_PATH);
    if (*found)
        data_commits(out, dashboard->history);
    for (size_t i = 0; i < COUNT_OF(overview_files); i++) {
        if (text_equal(path, overview_files[i].path)) {
            overview_files[i].write(out, overview);
            *found = true;
        }
    }
    struct arena arena = {0};
    bool ok = find_series_file(dashboard, &arena, path, out, found, err) &&
              find_matrix(dashboard, path, out, found, err) &&
              find_comparison(dashboard, &arena, path, out, found, err) && buffer_check(out, err);
    arena_release(&arena);
    return ok;
}
