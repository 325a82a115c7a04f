#include "engine/dashboard/dashboard.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/dashboard/comparison_list.h"
#include "engine/dashboard/pairs.h"
#include "engine/history/failures.h"
#include "engine/history/triage.h"
#include "engine/stored_comparison.h"
#include "reports/dashboard/assets.h"
#include "reports/dashboard/images.h"
#include "reports/dashboard/overview.h"
#include "reports/dashboard/values.h"
#include "store/series.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The paths of one kind of file: the folder, a name, the ending. */
struct path_form {
    const char *folder;
    const char *ending;
};

static const struct path_form COMPARISON_PATH = {"data/comparisons/", ".js"};
static const struct path_form MATRIX_PATH = {"data/matrix/", ".js"};
static const struct path_form PAIR_PATH = {"data/pairs/", ".js"};
static const struct path_form VALUES_PATH = {"data/values/", ".js"};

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
    void (*write)(struct buffer *, const struct project_facts *, const struct series *);
    bool (*load_and_write)(struct buffer *, const struct dashboard *, const struct series *,
                           struct error *);
} series_files[] = {
    {{"data/series/", ".js"}, .write = data_series},
    {{"data/samples/", ".js"}, .load_and_write = write_samples},
    {{"badges/", ".svg"}, .write = image_series_badge},
    {{"charts/", ".svg"}, .write = image_series_chart},
};

static bool write_commits(struct buffer *out, const struct dashboard *dashboard,
                          const struct overview *overview, struct error *err) {
    (void)overview;
    data_commits(out, dashboard->history);
    return buffer_check(out, err);
}

static bool write_comparisons(struct buffer *out, const struct dashboard *dashboard,
                              const struct overview *overview, struct error *err) {
    (void)overview;
    return comparison_list_write(out, dashboard->store, err);
}

static bool write_releases(struct buffer *out, const struct dashboard *dashboard,
                           const struct overview *overview, struct error *err) {
    const struct history *history = dashboard->history;
    size_t *bases = calloc(history->release_count + 1, sizeof *bases);
    bool ok = bases || fail_memory(err);
    for (size_t i = 0; ok && i < history->release_count; i++)
        ok = release_find_base(history, i, &bases[i], err);
    if (ok)
        overview_write_releases(out, overview, bases);
    free(bases);
    return ok;
}

/* The files of which there is one. The overview comes last, as it leads readers to the others. */
static const struct summary_file {
    const char *path;
    void (*write)(struct buffer *, const struct overview *);
    bool (*load_and_write)(struct buffer *, const struct dashboard *, const struct overview *,
                           struct error *);
} summary_files[] = {
    {"badges/status.svg", .write = overview_write_badge},
    {"data/alerts.js", .write = overview_write_alerts},
    {"data/commits.js", .load_and_write = write_commits},
    {"data/comparisons.js", .load_and_write = write_comparisons},
    {"data/releases.js", .load_and_write = write_releases},
    {"data/overview.js", .write = overview_write},
};

static bool write_summary_file(struct buffer *out, const struct summary_file *file,
                               const struct dashboard *dashboard, const struct overview *overview,
                               struct error *err) {
    if (file->load_and_write)
        return file->load_and_write(out, dashboard, overview, err);
    file->write(out, overview);
    return true;
}

struct path {
    char text[160];
};

static struct path make_path(const struct path_form *form, const char *name) {
    struct path path;
    snprintf(path.text, sizeof path.text, "%s%s%s", form->folder, name, form->ending);
    return path;
}

static bool write_series_file(struct buffer *out, const struct series_file *file,
                              const struct dashboard *dashboard, const struct overview *overview,
                              const struct series *series, struct error *err) {
    if (file->load_and_write)
        return file->load_and_write(out, dashboard, series, err);
    file->write(out, &overview->facts, series);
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
    struct alerts alerts;
    struct values values;
    size_t result_count;
    struct buffer file;
    struct arena lasting;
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
    struct series_outline outline;
    arena_release(&walk->arena);
    if (!history_load_outline(history, walk->dashboard->store, &walk->arena, index, &series,
                              &walk->arena, &outline, err))
        return false;
    walk->result_count += outline.result_count;
    if (!series_latest(history, &series))
        return true;
    if (!releases_judge(history, walk->steps, &walk->arena, index, &series, err) ||
        !alerts_add_series(&walk->alerts, &walk->lasting, history, &series, err))
        return false;
    overview_add_series(&walk->overview, &series);
    values_add_series(&walk->values, &series);
    for (size_t i = 0; i < COUNT_OF(series_files); i++)
        if (!write_series_file(&walk->file, &series_files[i], walk->dashboard, &walk->overview,
                               &series, err) ||
            !emit(walk, make_path(&series_files[i].path, series_id(&series.key).text).text, err))
            return false;
    return true;
}

static bool visit_comparison(struct walk *walk, const char *id, struct error *err) {
    struct comparison comparison;
    arena_release(&walk->arena);
    if (!store_load_comparison(walk->dashboard->store, &walk->arena, id, &comparison, err))
        return false;
    data_comparison(&walk->file, &comparison);
    return emit(walk, make_path(&COMPARISON_PATH, id).text, err);
}

static bool visit_all(struct walk *walk, struct error *err) {
    const struct history *history = walk->dashboard->history;
    struct store *store = walk->dashboard->store;
    struct arena *arena = &walk->lasting;
    bool ok = values_begin(&walk->values, history, err) &&
              triage_load(store, arena, history, &walk->alerts.log, err) &&
              history_find_failures(history, store, arena, &walk->overview.facts.failures, err) &&
              releases_compare(history, store, arena, &walk->steps, err);
    for (size_t i = 0; ok && i < history->key_count; i++) {
        progress_update(i, history->key_count, "writing the dashboard");
        ok = interrupt_check(err) && visit_series(walk, i, err);
    }
    progress_end();
    ok = ok && alerts_finish(&walk->alerts, arena, err);

    size_t count = 0;
    struct comparison_entry *entries = NULL;
    ok = ok && store_list_comparisons(store, arena, 0, &entries, &count, err);
    for (size_t i = 0; ok && i < count; i++)
        ok = visit_comparison(walk, entries[i].id, err);
    return ok && overview_check(&walk->overview, err);
}

/* What a server does without, since it judges any pair when asked. */
static bool emit_pairs(struct walk *walk, struct error *err) {
    const struct history *history = walk->dashboard->history;
    struct commit_pair pairs[MOST_PAIRS];
    size_t count = pairs_choose(history, walk->result_count, pairs);
    for (size_t i = 0; i < count; i++)
        if (!pair_write(&walk->file, walk->dashboard, pairs[i], err) ||
            !emit(walk, make_path(&PAIR_PATH, pair_name(history, pairs[i]).text).text, err))
            return false;
    for (size_t i = 0; i < walk->values.file_count; i++) {
        char number[24];
        snprintf(number, sizeof number, "%zu", i);
        values_write(&walk->file, &walk->values, i);
        if (!emit(walk, make_path(&VALUES_PATH, number).text, err))
            return false;
    }
    pairs_write_list(&walk->file, history, pairs, count);
    return emit(walk, "data/pairs.js", err);
}

static bool emit_summaries(struct walk *walk, struct error *err) {
    const struct history *history = walk->dashboard->history;
    for (size_t i = 0; i < walk->overview.matrix_commit_count; i++) {
        const char *sha = history->commits[walk->overview.matrix_commits[i]].commit.sha;
        if (!write_matrix(&walk->file, walk->dashboard, sha, err) ||
            !emit(walk, make_path(&MATRIX_PATH, sha).text, err))
            return false;
    }
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(summary_files); i++)
        ok = write_summary_file(&walk->file, &summary_files[i], walk->dashboard, &walk->overview,
                                err) &&
             emit(walk, summary_files[i].path, err);
    return ok;
}

bool dashboard_each_file(const struct dashboard *dashboard, const struct file_sink *sink,
                         struct error *err) {
    struct walk walk = {
        .dashboard = dashboard,
        .sink = sink,
        .overview = {.facts = {.history = dashboard->history, .alerts = &walk.alerts},
                     .project = dashboard->project,
                     .repository_url = dashboard->repository_url,
                     .generated = clock_unix()},
    };
    bool ok = true;
    for (const struct asset *asset = assets; ok && asset->name; asset++)
        ok = asset_write(&walk.file, asset->name) && emit(&walk, asset->name, err);
    ok = ok && visit_all(&walk, err) && emit_pairs(&walk, err) && emit_summaries(&walk, err);
    values_release(&walk.values);
    arena_release(&walk.lasting);
    overview_release(&walk.overview);
    buffer_release(&walk.file);
    arena_release(&walk.arena);
    return ok;
}

/* One file. Each finder leaves `*found` alone unless the path is one of its own. */

static bool find_series_file(const struct dashboard *dashboard, const struct overview *overview,
                             struct arena *arena, const char *path, struct buffer *out, bool *found,
                             struct error *err) {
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
            return !*found || write_series_file(out, file, dashboard, overview, &series, err);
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

static bool find_pair(const struct dashboard *dashboard, const char *path, struct buffer *out,
                      bool *found, struct error *err) {
    struct commit_pair pair;
    if (!text_starts_with(path, PAIR_PATH.folder) ||
        !pair_parse(dashboard->history, path + strlen(PAIR_PATH.folder), &pair) ||
        !text_equal(make_path(&PAIR_PATH, pair_name(dashboard->history, pair).text).text, path))
        return true;
    *found = true;
    return pair_write(out, dashboard, pair, err);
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
    for (size_t i = 0; i < COUNT_OF(summary_files); i++) {
        *found = text_equal(path, summary_files[i].path);
        if (*found)
            return write_summary_file(out, &summary_files[i], dashboard, overview, err) &&
                   buffer_check(out, err);
    }
    struct arena arena = {0};
    bool ok = find_series_file(dashboard, overview, &arena, path, out, found, err) &&
              find_pair(dashboard, path, out, found, err) &&
              find_matrix(dashboard, path, out, found, err) &&
              find_comparison(dashboard, &arena, path, out, found, err) && buffer_check(out, err);
    arena_release(&arena);
    return ok;
}
