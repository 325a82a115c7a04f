/* Pages of a project's trends, and of its change points. Both go from new to old, and a cursor
 * names a commit, so that uploads in between neither repeat nor skip anything. */
#include "core/base/json.h"
#include "core/base/text.h"
#include "reports/history/json.h"
#include "server/routes.h"
#include "server/snapshot.h"

#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LIMIT = 100, MOST_POINTS = 20000, MOST_CHANGES = 1000 };

struct page {
    struct request *request;
    struct response *response;
    struct snapshot *snapshot;
    bool is_stale;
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
    bool exists = snapshot_has_benchmark(page->snapshot, name);
    for (size_t i = 0; i < history->key_count; i++) {
        const struct series_key *key = &history->keys[i];
        page->chosen[i] =
            page->snapshot->series[i].point_count > 0 &&
            (exists ? text_equal(name, key->name) : history_selects(history, name, key->name)) &&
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
    json_begin_document(out, API_SCHEMA);
    json_number(out, "runs", (double)page->history->run_count);
    json_bool(out, "stale", page->is_stale);
}

static void end_page(struct page *page, const char *cursor) {
    struct buffer *out = &page->response->body;
    json_text(out, "cursor", cursor);
    json_bool(out, "more", cursor != NULL);
    json_end_document(out);
}

/* Trends */

/* The reader is held for one series at a time, since it keeps the write-ahead log from being
 * reused. */
static bool write_trend(struct page *page, const struct series_outline *outline,
                        struct commit_range range, struct error *err) {
    struct arena arena = {0};
    struct store *store;
    struct series series;
    if (!project_borrow_reader(page->request->project, &store, err))
        return false;
    bool ok = history_load_range(page->history, store, &arena, outline, range, &series, err);
    project_return_reader(page->request->project, store);
    if (ok)
        history_write_series(&page->response->body, page->history, &series);
    arena_release(&arena);
    return ok;
}

/* What fails now is the same on every page. */
static bool write_failures(struct page *page, struct error *err) {
    const struct failures *all = &page->snapshot->overview.facts.failures;
    const char *name = request_query(page->request, "benchmark");
    bool exists = snapshot_has_benchmark(page->snapshot, name);
    struct failures chosen = {arena_alloc(&page->request->arena, all->count, sizeof *all->items),
                              0};
    if (!chosen.items)
        return fail_memory(err);
    for (size_t i = 0; i < all->count; i++) {
        const struct failure *failure = &all->items[i];
        if (text_equal(name, failure->name) ||
            (failure->is_suite ? suite_may_match(failure->name, name)
                               : !exists && history_selects(page->history, name, failure->name)))
            chosen.items[chosen.count++] = *failure;
    }
    history_write_failures(&page->response->body, page->history, &chosen);
    return true;
}

/* All the series of a page have the same range of commits. */
static bool write_trends(struct page *page, struct error *err) {
    const struct history *history = page->history;
    const struct series_outline *outlines = page->snapshot->series;
    const char *cursor = request_query(page->request, "cursor");
    struct commit_range range = {0, history->commit_count};
    if (cursor && !find_cursor_commit(page, cursor, &range.end, err))
        return false;
    if (page->chosen_count > MOST_POINTS / page->limit)
        page->limit = page->chosen_count < MOST_POINTS ? MOST_POINTS / page->chosen_count : 1;
    for (size_t i = 0; i < history->key_count; i++)
        if (page->chosen[i])
            outline_narrow(&outlines[i], page->limit, &range);

    struct buffer *out = &page->response->body;
    begin_page(page);
    history_write_context(out, history);
    json_begin_array(out, "benchmarks");
    for (size_t i = 0; i < history->key_count; i++)
        if (page->chosen[i] && !write_trend(page, &outlines[i], range, err))
            return false;
    json_end_array(out);
    if (!write_failures(page, err))
        return false;
    end_page(page, range.first > 0 ? history->commits[range.first].commit.sha : NULL);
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
    const struct snapshot *snapshot = page->snapshot;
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
        struct listed_change listed = snapshot->changes[next];
        size_t commit = listed.change->to;
        if (!page->chosen[listed.series] || listed.change->is_drift != drifts ||
            commit > start.commit)
            continue;
        if (written == page->limit)
            break;
        passed = (struct change_cursor){commit, commit == passed.commit ? passed.count + 1 : 1};
        if (commit == start.commit && passed.count <= start.count)
            continue;
        json_begin_object(out, NULL);
        history_write_key(out, &page->history->keys[listed.series]);
        history_write_change(out, page->history, listed.change);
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
        !snapshot_for_request(request, response, request_query(request, "benchmark"),
                              &page.snapshot, &page.is_stale, err))
        return false;
    page.history = &page.snapshot->history;
    page.limit = (size_t)limit;
    bool ok = choose_series(&page, err) && write_page(&page, err);
    snapshot_drop(page.snapshot);
    return ok;
}

bool api_get_history(struct request *request, struct response *response, struct error *err) {
    return answer(request, response, MOST_POINTS, write_trends, err);
}

bool api_list_changes(struct request *request, struct response *response, struct error *err) {
    return answer(request, response, MOST_CHANGES, write_change_list, err);
}
