/* A project's alerts, and recording what one is. */
#include "core/base/text.h"
#include "engine/history/triage.h"
#include "reports/history/alerts.h"
#include "server/routes.h"
#include "server/snapshot.h"

#include <string.h>

enum { DEFAULT_LIMIT = 100, MOST_ALERTS = 1000, FULL_PAGE_BYTES = 1 << 20 };
enum { DEEPEST_REMARK = 8, LONGEST_LABEL = 100 };

/* The commit that the page's alerts come before. */
static bool read_cursor(const struct request *request, struct response *response,
                        const struct history *history, size_t *end, struct error *err) {
    const char *sha = request_query(request, "cursor");
    *end = history->commit_count;
    if (!sha)
        return true;
    if (!sha_is_valid(sha))
        return refuse(response, 400, err, "'cursor' must be that of an earlier page");
    while ((*end)-- > 0)
        if (text_equal(history->commits[*end].commit.sha, sha))
            return true;
    return refuse(response, 410, err,
                  "the cursor's commit is not in the history: start again without it");
}

static bool write_page(const struct request *request, struct response *response,
                       const struct snapshot *snapshot, bool is_stale, struct error *err) {
    const struct history *history = &snapshot->history;
    const char *wanted = request_query(request, "state"), *last = NULL;
    struct buffer *out = &response->body;
    enum alert_state state;
    int64_t room = DEFAULT_LIMIT;
    size_t end;
    bool more = false;
    if (wanted && !alert_state_parse(wanted, &state))
        return refuse(response, 400, err,
                      "'state' must be open, expected, bug, noise or recovered");
    if (!request_whole_number(request, response, "limit", 1, MOST_ALERTS, &room, err) ||
        !read_cursor(request, response, history, &end, err))
        return false;
    json_begin_document(out, API_SCHEMA);
    json_number(out, "runs", (double)history->run_count);
    json_bool(out, "stale", is_stale);
    json_begin_array(out, "alerts");
    for (size_t i = 0; i < snapshot->alerts.count; i++) {
        const struct alert *alert = &snapshot->alerts.items[i];
        if (alert->commit >= end || (wanted && alert->state != state))
            continue;
        more = room-- == 0 || out->size >= FULL_PAGE_BYTES;
        if (more)
            break;
        alert_write_json(out, NULL, history, alert);
        last = history->commits[alert->commit].commit.sha;
    }
    json_end_array(out);
    json_text(out, "cursor", more ? last : NULL);
    json_bool(out, "more", more);
    json_end_document(out);
    return true;
}

bool api_list_alerts(struct request *request, struct response *response, struct error *err) {
    struct snapshot *snapshot;
    bool is_stale;
    if (!snapshot_for_request(request, response, NULL, &snapshot, &is_stale, err))
        return false;
    bool ok = write_page(request, response, snapshot, is_stale, err);
    snapshot_drop(snapshot);
    return ok;
}

/* With all that has been recorded. The caller drops the snapshot. */
static bool find_alert(struct request *request, struct response *response,
                       struct snapshot **snapshot, const struct alert **alert, struct error *err) {
    bool is_stale;
    request_pause_turn(request);
    bool ok = snapshot_take(request->project->snapshots, FRESH_RESULTS, snapshot, &is_stale, err);
    request_resume_turn(request);
    if (!ok)
        return false;
    *alert = alerts_find(&(*snapshot)->alerts, &(*snapshot)->history, request->item);
    if (*alert)
        return true;
    snapshot_drop(*snapshot);
    return refuse(response, 404, err,
                  "there is no alert at '%.64s': give a whole SHA from the list, which new results "
                  "may have changed",
                  request->item);
}

bool api_get_alert(struct request *request, struct response *response, struct error *err) {
    struct snapshot *snapshot;
    const struct alert *alert;
    if (!find_alert(request, response, &snapshot, &alert, err))
        return false;
    json_begin_document(&response->body, API_SCHEMA);
    alert_write_json(&response->body, "alert", &snapshot->history, alert);
    json_end_document(&response->body);
    snapshot_drop(snapshot);
    return true;
}

static bool read_remark(struct request *request, struct response *response, struct remark *remark,
                        struct error *err) {
    const char *body = buffer_text(&request->body), *label = request->token->label;
    const char *type = request_header(request, "Content-Type");
    /* Another site's page can make a browser send a form with the cookie, but not this type. */
    if (request->is_signed_in && !(type && text_starts_with(type, "application/json")))
        return refuse(response, 415, err, "the Content-Type must be application/json");
    if (json_measure(body, request->body.size).depth > DEEPEST_REMARK)
        return refuse(response, 413, err, "the body is far larger than a state and a note");
    cJSON *json = NULL;
    bool ok = json_parse(body, request->body.size, "body", &json, err) &&
              remark_read_json(&request->arena, json, remark, err);
    cJSON_Delete(json);
    if (!ok)
        response->status = 400;
    else if (!remark->author && label && strlen(label) <= LONGEST_LABEL)
        remark->author = label;
    return ok;
}

bool api_triage_alert(struct request *request, struct response *response, struct error *err) {
    struct snapshot *snapshot;
    const struct alert *alert;
    struct remark remark;
    struct triage entry;
    if (!read_remark(request, response, &remark, err) ||
        !find_alert(request, response, &snapshot, &alert, err))
        return false;
    bool ok = triage_make(&request->arena, &snapshot->history, alert, remark, &entry, err);
    if (ok) {
        struct store *store = project_lock_writer(request->project);
        ok = check_project_room(request, store, true, response, err) &&
             triage_add(store, &entry, err);
        project_unlock_writer(request->project, ok);
    } else {
        response->status = 400;
    }
    snapshot_drop(snapshot);
    if (!ok)
        return false;
    snapshot_cache_poke(request->project->snapshots);
    response->status = 201;
    return api_get_alert(request, response, err);
}
