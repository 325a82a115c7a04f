#include "server/routes.h"

#include "core/base/text.h"
#include "core/model/json.h"
#include "reports/history/json.h"
#include "store/records.h"
#include "store/run_file.h"
#include "store/served.h"

#include <string.h>

enum { DEFAULT_PAGE = 100, LARGEST_PAGE = 1000, SHORTEST_PREFIX = 4, LONGEST_SHA = 64 };
enum { LONGEST_SEARCH = 200 };

/* One request's reading of its project. */
struct reading {
    struct request *request;
    struct response *response;
    struct store *store;
    struct arena arena; /* released before the response waits for a slow client */
    struct page page;
};

typedef bool reader(struct reading *reading, struct buffer *out, struct error *err);

static bool read_with(reader *read, struct reading *reading, struct error *err) {
    struct hosted_project *project = reading->request->project;
    if (!project_borrow_reader(project, &reading->store, err))
        return false;
    bool ok = read(reading, &reading->response->body, err);
    project_return_reader(project, reading->store);
    return ok;
}

static bool answer_item(reader *write_item, struct request *request, struct response *response,
                        struct error *err) {
    struct reading reading = {.request = request, .response = response};
    bool ok = read_with(write_item, &reading, err);
    arena_release(&reading.arena);
    return ok;
}

static bool answer_page(const char *key, reader *write_items, struct request *request,
                        struct response *response, struct error *err) {
    struct reading reading = {.request = request, .response = response};
    struct buffer *out = &response->body;
    const char *cursor = request_query(request, "cursor");
    int64_t limit = DEFAULT_PAGE;
    if (!request_whole_number(request, response, "limit", 1, LARGEST_PAGE, &limit, err))
        return false;
    reading.page =
        (struct page){.limit = (size_t)limit, .cursor = cursor && *cursor ? cursor : NULL};
    json_begin_document(out, API_SCHEMA);
    json_begin_array(out, key);
    bool ok = read_with(write_items, &reading, err);
    json_end_array(out);
    json_text(out, "cursor", reading.page.cursor);
    json_bool(out, "more", reading.page.more);
    json_end_document(out);
    if (reading.page.fault != CURSOR_SOUND)
        response->status = reading.page.fault == CURSOR_STALE ? 410 : 400;
    arena_release(&reading.arena);
    return ok;
}

static bool is_start_of_sha(const char *text) {
    size_t digits = strspn(text, "0123456789abcdef");
    return !text[digits] && digits >= SHORTEST_PREFIX && digits <= LONGEST_SHA;
}

static bool write_runs(struct reading *reading, struct buffer *out, struct error *err) {
    const char *commit = request_query(reading->request, "commit");
    struct run *runs;
    if (commit && !is_start_of_sha(commit))
        return refuse(reading->response, 400, err,
                      "'commit' must be a SHA in lower case, or at least %d digits of its start",
                      SHORTEST_PREFIX);
    if (!store_page_runs(reading->store, &reading->arena, commit, &reading->page, &runs, err))
        return false;
    for (size_t i = 0; i < reading->page.count; i++) {
        json_begin_object(out, NULL);
        json_text(out, "id", runs[i].id.hex);
        commit_write_json(out, "commit", &runs[i].commit);
        json_number(out, "measured_at", (double)runs[i].measured_at);
        json_text(out, "source", runs[i].source);
        json_text(out, "reference", runs[i].reference);
        json_end_object(out);
    }
    return true;
}

static bool write_benchmarks(struct reading *reading, struct buffer *out, struct error *err) {
    struct measurement *benchmarks;
    if (!store_page_benchmarks(reading->store, &reading->arena, &reading->page, &benchmarks, err))
        return false;
    for (size_t i = 0; i < reading->page.count; i++) {
        json_begin_object(out, NULL);
        const struct measurement *item = &benchmarks[i];
        history_write_key(out, &(struct series_key){item->name, item->metric, item->unit,
                                                    item->higher_is_better, item->lacks_direction});
        json_end_object(out);
    }
    return true;
}

static bool write_comparisons(struct reading *reading, struct buffer *out, struct error *err) {
    struct comparison_entry *entries;
    const char *order = request_query(reading->request, "order");
    struct comparison_query query = {.search = request_query(reading->request, "search"),
                                     .newest_first = text_equal(order, "newest")};
    if (order && !query.newest_first && !text_equal(order, "oldest"))
        return refuse(reading->response, 400, err, "'order' must be oldest or newest");
    if (query.search && strlen(query.search) > LONGEST_SEARCH)
        return refuse(reading->response, 400, err, "'search' is over %d bytes", LONGEST_SEARCH);
    if (!store_page_comparisons(reading->store, &reading->arena, query, &reading->page, &entries,
                                err))
        return false;
    for (size_t i = 0; i < reading->page.count; i++) {
        json_begin_object(out, NULL);
        json_text(out, "id", entries[i].id);
        json_text(out, "base", entries[i].base);
        json_text(out, "head", entries[i].head);
        json_text(out, "head_subject", entries[i].head_subject);
        json_bool(out, "head_is_dirty", entries[i].head_is_dirty);
        json_text(out, "verdict", outcome_name(entries[i].outcome));
        json_number(out, "measured_at", (double)entries[i].measured_at);
        json_bool(out, "needs_look", entries[i].outcome == OUTCOME_LOOK);
        json_number(out, "regressed", (double)entries[i].regressed);
        json_number(out, "improved", (double)entries[i].improved);
        pull_write_json(out, &entries[i].pull);
        json_end_object(out);
    }
    return true;
}

static bool write_run(struct reading *reading, struct buffer *out, struct error *err) {
    const char *id = reading->request->item;
    const char *accepted = request_header(reading->request, "Accept");
    struct run run;
    bool found;
    if (!store_has_run(reading->store, id, &found, err))
        return false;
    if (!found)
        return refuse(reading->response, 404, err, "the project has no run '%.64s'", id);
    if (!store_load_run(reading->store, &reading->arena, id, &run, err))
        return false;
    if (accepted && strcasestr(accepted, "application/gzip")) {
        reading->response->content_type = "application/gzip";
        return run_file_write(out, &run, RUN_FILE_SENT, err);
    }
    run_write_json(out, NULL, &run);
    buffer_add_char(out, '\n');
    return true;
}

static bool write_comparison(struct reading *reading, struct buffer *out, struct error *err) {
    const char *id = reading->request->item;
    struct comparison comparison;
    bool found;
    if (!store_has_comparison(reading->store, id, &found, err))
        return false;
    if (!found)
        return refuse(reading->response, 404, err, "the project has no comparison '%.64s'", id);
    if (!store_load_comparison(reading->store, &reading->arena, id, &comparison, err))
        return false;
    comparison_write_json(out, NULL, &comparison);
    buffer_add_char(out, '\n');
    return true;
}

static bool write_records(struct reading *reading, struct buffer *out, struct error *err) {
    const char **ids;
    if (!store_page_records(reading->store, &reading->arena, &reading->page, &ids, err))
        return false;
    for (size_t i = 0; i < reading->page.count; i++) {
        json_begin_object(out, NULL);
        json_text(out, "id", ids[i]);
        json_end_object(out);
    }
    return true;
}

static bool write_record(struct reading *reading, struct buffer *out, struct error *err) {
    const char *id = reading->request->item;
    struct record record;
    if (!store_load_record(reading->store, &reading->arena, id, &record, err))
        return false;
    if (!record.json)
        return refuse(reading->response, 404, err, "the project has no record '%.64s'", id);
    buffer_add_text(out, record.json);
    return true;
}

bool api_list_runs(struct request *request, struct response *response, struct error *err) {
    return answer_page("runs", write_runs, request, response, err);
}

bool api_list_benchmarks(struct request *request, struct response *response, struct error *err) {
    return answer_page("benchmarks", write_benchmarks, request, response, err);
}

bool api_list_comparisons(struct request *request, struct response *response, struct error *err) {
    return answer_page("comparisons", write_comparisons, request, response, err);
}

bool api_get_run(struct request *request, struct response *response, struct error *err) {
    return answer_item(write_run, request, response, err);
}

bool api_get_comparison(struct request *request, struct response *response, struct error *err) {
    return answer_item(write_comparison, request, response, err);
}

bool api_list_records(struct request *request, struct response *response, struct error *err) {
    return answer_page("records", write_records, request, response, err);
}

bool api_get_record(struct request *request, struct response *response, struct error *err) {
    return answer_item(write_record, request, response, err);
}
