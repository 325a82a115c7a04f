/* Pages of a project's trends, and of its change points. Both go from new to old, and a cursor
 * names a commit, so that uploads in between neither repeat nor skip anything. */
#include "core/base/json.h"
#include "core/base/text.h"
#include "reports/history/data.h"
#include "server/live.h"
#include "server/snapshot.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LIMIT = 100, MOST_POINTS = 20000, MOST_CHANGES = 1000, POINTS_AT_ONCE = 100 };

struct page {
    struct request *request;
    struct response *response;
    struct live_view view;
    const struct history *history;
    size_t limit;
    bool *chosen; /* for each series */
    size_t chosen_count;
};

/* A name that exists is taken as it is, whatever it would mean as a pattern. */
static bool choose_series(struct page *page, struct error *err) {
    const struct history *history = page->history;
    const char *name = request_query(page->request, "benchmark");
    const char *metric = request_query(page->request, "metric");
    page->chosen = arena_alloc(&page->request->arena, history->key_count, sizeof(bool));
    if (!page->chosen)
        return fail_memory(err);
    bool exists = snapshot_has_benchmark(page->view.snapshot, name);
    for (size_t i = 0; i < history->key_count; i++) {
        const struct series_key *key = &history->keys[i];
        page->chosen[i] =
            page->view.snapshot->series[i].point_count > 0 &&
            (exists ? text_equal(name, key->name) : benchmark_matches(name, key->name)) &&
            text_matches(metric, key->metric);
        page->chosen_count += page->chosen[i];
    }
    return true;
}

static bool refuse_cursor(struct page *page, struct error *err) {
    return refuse(page->response, 400, err, "'cursor' must be that of an earlier page");
}

static bool find_cursor_commit(struct page *page, const char *sha, size_t *commit,
                               struct error *err) {
    if (!sha_is_valid(sha))
        return refuse_cursor(page, err);
    for (*commit = page->history->commit_count; (*commit)-- > 0;)
        if (strcmp(page->history->commits[*commit].commit.sha, sha) == 0)
            return true;
    return refuse(page->response, 410, err,
                  "the cursor's commit is not in the history, as after a force push: start again "
                  "without it");
}

static void begin_page(struct page *page) {
    struct buffer *out = &page->response->body;
    json_begin_object(out, NULL);
    json_number(out, "schema", API_SCHEMA);
    json_number(out, "runs", (double)page->history->run_count);
    json_bool(out, "stale", page->view.is_stale);
}

static void end_page(struct page *page, const char *cursor) {
    struct buffer *out = &page->response->body;
    json_text(out, "cursor", cursor);
    json_bool(out, "more", cursor != NULL);
    json_end_object(out);
    buffer_add_char(out, '\n');
}

static void write_change(struct page *page, const struct change *change) {
    const struct history_commit *commits = page->history->commits;
    history_write_change(&page->response->body, change, &commits[change->from].commit,
                         &commits[change->to].commit);
}

/* Trends */

/* The commits [first, end) of a page, which are the same for all of its series. */
struct window {
    size_t first;
    size_t end;
};

/* How many of a series' points are before that commit. */
static bool count_before(const struct page *page, const struct kept_series *series, size_t commit,
                         size_t *count, struct error *err) {
    size_t high = series->point_count;
    *count = commit == page->history->commit_count ? high : 0;
    while (*count < high) {
        size_t middle = *count + (high - *count) / 2;
        struct point point;
        if (!snapshot_read_points(page->view.snapshot, series, middle, 1, &point, err))
            return false;
        if (point.raw.commit < commit)
            *count = middle + 1;
        else
            high = middle;
    }
    return true;
}

/* Narrows the window until the series has no more than the limit in it. `*end` is the first of its
 * points after the window. */
static bool fit_window(const struct page *page, const struct kept_series *series,
                       struct window *window, size_t *end, struct error *err) {
    struct point oldest;
    if (!count_before(page, series, window->end, end, err))
        return false;
    if (*end <= page->limit)
        return true;
    if (!snapshot_read_points(page->view.snapshot, series, *end - page->limit, 1, &oldest, err))
        return false;
    if (oldest.raw.commit > window->first)
        window->first = oldest.raw.commit;
    return true;
}

static bool write_points(struct page *page, const struct kept_series *series, struct window window,
                         size_t end, struct error *err) {
    struct buffer *out = &page->response->body;
    struct point points[POINTS_AT_ONCE];
    json_begin_array(out, "points");
    for (size_t next = end > page->limit ? end - page->limit : 0; next < end;) {
        size_t count = end - next < POINTS_AT_ONCE ? end - next : POINTS_AT_ONCE;
        if (!snapshot_read_points(page->view.snapshot, series, next, count, points, err))
            return false;
        for (size_t i = 0; i < count; i++)
            if (points[i].raw.commit >= window.first)
                history_write_point(out, page->history, &points[i]);
        next += count;
    }
    json_end_array(out);
    return true;
}

static void write_changes_within(struct page *page, const struct kept_series *series,
                                 struct window window, bool drifts) {
    struct buffer *out = &page->response->body;
    json_begin_array(out, drifts ? "drifts" : "changes");
    for (size_t i = 0; i < series->change_count; i++) {
        const struct change *change = &series->changes[i].change;
        if (series->changes[i].is_drift != drifts || change->to < window.first ||
            change->to >= window.end)
            continue;
        json_begin_object(out, NULL);
        write_change(page, change);
        json_end_object(out);
    }
    json_end_array(out);
}

static bool write_trends(struct page *page, struct error *err) {
    const struct history *history = page->history;
    const struct kept_series *all = page->view.snapshot->series;
    const char *cursor = request_query(page->request, "cursor");
    struct window window = {0, history->commit_count};
    size_t *ends = arena_alloc(&page->request->arena, history->key_count, sizeof *ends);
    if (!ends)
        return fail_memory(err);
    if (cursor && !find_cursor_commit(page, cursor, &window.end, err))
        return false;
    if (page->chosen_count > MOST_POINTS / page->limit)
        page->limit = page->chosen_count < MOST_POINTS ? MOST_POINTS / page->chosen_count : 1;
    for (size_t i = 0; i < history->key_count; i++)
        if (page->chosen[i] && !fit_window(page, &all[i], &window, &ends[i], err))
            return false;

    struct buffer *out = &page->response->body;
    begin_page(page);
    history_write_context(out, history);
    json_begin_array(out, "benchmarks");
    for (size_t i = 0; i < history->key_count; i++) {
        if (!page->chosen[i])
            continue;
        json_begin_object(out, NULL);
        history_write_key(out, &history->keys[i]);
        if (!write_points(page, &all[i], window, ends[i], err))
            return false;
        write_changes_within(page, &all[i], window, false);
        write_changes_within(page, &all[i], window, true);
        json_end_object(out);
    }
    json_end_array(out);
    end_page(page, window.first > 0 ? history->commits[window.first].commit.sha : NULL);
    return true;
}

/* Change points */

/* "SHA.COUNT": so many of the changes at that commit have been given, and all later ones. */
struct change_cursor {
    size_t commit;
    size_t count;
};

static bool read_change_cursor(struct page *page, struct change_cursor *cursor, struct error *err) {
    const char *text = request_query(page->request, "cursor");
    *cursor = (struct change_cursor){page->history->commit_count, 0};
    if (!text)
        return true;
    const char *dot = strchr(text, '.');
    if (!dot || !dot[1] || dot[1 + strspn(dot + 1, "0123456789")])
        return refuse_cursor(page, err);
    cursor->count = strtoul(dot + 1, NULL, 10);
    const char *sha = arena_slice(&page->request->arena, text, (size_t)(dot - text));
    return sha ? find_cursor_commit(page, sha, &cursor->commit, err) : fail_memory(err);
}

static bool write_change_list(struct page *page, struct error *err) {
    const struct snapshot *snapshot = page->view.snapshot;
    const char *kind = request_query(page->request, "kind");
    bool drifts = text_equal(kind, "drift");
    struct change_cursor start, passed = {SIZE_MAX, 0};
    if (kind && !drifts && !text_equal(kind, "step"))
        return refuse(page->response, 400, err, "'kind' must be step or drift");
    if (!read_change_cursor(page, &start, err))
        return false;

    struct buffer *out = &page->response->body;
    begin_page(page);
    json_begin_array(out, "changes");
    size_t next = 0;
    for (size_t written = 0; next < snapshot->change_count; next++) {
        const struct kept_change *kept = snapshot->changes[next];
        size_t commit = kept->change.to;
        if (!page->chosen[kept->series] || kept->is_drift != drifts || commit > start.commit)
            continue;
        if (written == page->limit)
            break;
        passed = (struct change_cursor){commit, commit == passed.commit ? passed.count + 1 : 1};
        if (commit == start.commit && passed.count <= start.count)
            continue;
        json_begin_object(out, NULL);
        history_write_key(out, &page->history->keys[kept->series]);
        write_change(page, &kept->change);
        json_end_object(out);
        written++;
    }
    json_end_array(out);

    const char *cursor = NULL;
    if (next < snapshot->change_count &&
        !(cursor = arena_format(&page->request->arena, "%s.%zu",
                                page->history->commits[passed.commit].commit.sha, passed.count)))
        return fail_memory(err);
    end_page(page, cursor);
    return true;
}

static bool answer(struct request *request, struct response *response, int64_t most,
                   bool (*write_page)(struct page *, struct error *), struct error *err) {
    struct page page = {.request = request, .response = response};
    int64_t limit = DEFAULT_LIMIT;
    if (!request_whole_number(request, response, "limit", 1, most, &limit, err) ||
        !live_view(request, response, request_query(request, "benchmark"), &page.view, err))
        return false;
    page.history = &page.view.snapshot->history;
    page.limit = (size_t)limit;
    bool ok = choose_series(&page, err) && write_page(&page, err);
    snapshot_drop(page.view.snapshot);
    return ok;
}

bool api_get_history(struct request *request, struct response *response, struct error *err) {
    return answer(request, response, MOST_POINTS, write_trends, err);
}

bool api_list_changes(struct request *request, struct response *response, struct error *err) {
    return answer(request, response, MOST_CHANGES, write_change_list, err);
}
