/* A project's dashboard: the files of `wick report`, made when they are asked for. */
#include "server/access.h"
#include "server/snapshot.h"

#include "core/base/text.h"
#include "engine/dashboard/dashboard.h"
#include "reports/dashboard/assets.h"
#include "reports/dashboard/data.h"

#define PAGE_POLICY                                                                   \
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; " \
    "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"

static void describe_file(const struct request *request, struct response *response,
                          const char *path) {
    if (text_ends_with(path, ".html")) {
        response->content_type = "text/html; charset=utf-8";
        response_add_header(response, "Content-Security-Policy", PAGE_POLICY);
    } else if (text_ends_with(path, ".svg")) {
        response->content_type = "image/svg+xml";
        /* Other sites may show a public project's badges. They may never run the data files, which
         * are scripts. */
        if (request->project->config->is_public)
            response_add_header(response, "Cross-Origin-Resource-Policy", "cross-origin");
    } else {
        response->content_type = text_ends_with(path, ".css") ? "text/css; charset=utf-8"
                                                              : "text/javascript; charset=utf-8";
    }
}

/* What an open page polls for. */
static bool write_state(struct buffer *out, struct request *request,
                        const struct snapshot *snapshot, struct error *err) {
    struct strings projects;
    if (!session_list_projects(request, &projects, err))
        return false;
    data_begin(out);
    json_text(out, "stamp", snapshot->stamp.hex);
    json_bool(out, "signed_in", request->is_signed_in);
    json_bool(out, "can_write", request->is_signed_in && request->token->may_write);
    json_bool(out, "is_public", request->project->config->is_public);
    json_strings(out, "projects", &projects);
    data_end(out);
    return true;
}

static bool write_from_snapshot(struct buffer *out, struct request *request,
                                const struct snapshot *snapshot, const char *path, bool *found,
                                struct error *err) {
    *found = text_equal(path, "data/state.js");
    if (*found)
        return write_state(out, request, snapshot, err);
    if (snapshot->base && text_equal(path, "data/releases.js"))
        snapshot = snapshot->base;
    struct dashboard dashboard = {.history = &snapshot->history};
    if (!project_borrow_reader(request->project, &dashboard.store, err))
        return false;
    bool ok = dashboard_file(&dashboard, &snapshot->overview, path, out, found, err);
    project_return_reader(request->project, dashboard.store);
    return ok;
}

bool page_dashboard(struct request *request, struct response *response, struct error *err) {
    const char *path = request->item && *request->item ? request->item : "index.html";
    bool found = asset_write(&response->body, path);
    if (!found) {
        struct snapshot *snapshot;
        bool is_stale;
        if (!snapshot_for_request(request, response, NULL, &snapshot, &is_stale, err))
            return false;
        bool ok = write_from_snapshot(&response->body, request, snapshot, path, &found, err);
        snapshot_drop(snapshot);
        if (!ok)
            return false;
    }
    if (!found)
        return refuse(response, 404, err, "the dashboard has no such file");
    describe_file(request, response, path);
    return true;
}
