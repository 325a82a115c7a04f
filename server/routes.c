#include "server/routes.h"

#include "core/base/text.h"

#include <string.h>

const struct route routes[] = {
    {"POST", "/api/v1/projects/{project}/runs", ACCESS_WRITE, api_add_runs},
    {"GET", "/api/v1/projects/{project}/runs", ACCESS_READ, api_list_runs},
    {"GET", "/api/v1/projects/{project}/runs/{id}", ACCESS_READ, api_get_run},
    {"GET", "/api/v1/projects/{project}/benchmarks", ACCESS_READ, api_list_benchmarks},
    {"GET", "/api/v1/projects/{project}/history", ACCESS_READ, api_get_history},
    {"GET", "/api/v1/projects/{project}/changes", ACCESS_READ, api_list_changes},
    {"POST", "/api/v1/projects/{project}/comparisons", ACCESS_WRITE, api_add_comparison},
    {"GET", "/api/v1/projects/{project}/comparisons", ACCESS_READ, api_list_comparisons},
    {"GET", "/api/v1/projects/{project}/comparisons/{id}", ACCESS_READ, api_get_comparison},
    {"POST", "/api/v1/projects/{project}/records", ACCESS_WRITE, api_add_record},
    {"GET", "/api/v1/projects/{project}/records", ACCESS_READ, api_list_records},
    {"GET", "/api/v1/projects/{project}/records/{id}", ACCESS_READ, api_get_record},
    {"GET", "/api/v1/projects/{project}/alerts", ACCESS_READ, api_list_alerts},
    {"GET", "/api/v1/projects/{project}/alerts/{id}", ACCESS_READ, api_get_alert},
    {"POST", "/api/v1/projects/{project}/alerts/{id}", ACCESS_WRITE, api_triage_alert},
    {"GET", "/api/v1/openapi.yaml", ACCESS_OPEN, api_describe},
    {"GET", "/healthz", ACCESS_OPEN, api_health},
    {"GET", "/metrics", ACCESS_OPEN, api_metrics},
    {"GET", "/", ACCESS_OPEN, page_front},
    {"POST", "/sign-in", ACCESS_OPEN, page_sign_in},
    {"POST", "/sign-out", ACCESS_OPEN, page_sign_out},
    {"GET", "/server.css", ACCESS_OPEN, page_style},
    {"GET", "/projects/{project}", ACCESS_OPEN, page_add_slash},
    {"GET", "/projects/{project}/sign-in", ACCESS_OPEN, page_account},
    {"POST", "/projects/{project}/sign-in", ACCESS_OPEN, page_sign_in},
    {"POST", "/projects/{project}/", ACCESS_OPEN, page_sign_in},
    {"POST", "/projects/{project}/index.html", ACCESS_OPEN, page_sign_in},
    {"POST", "/projects/{project}/sign-out", ACCESS_OPEN, page_sign_out},
    {"GET", "/projects/{project}/comparisons/{id}", ACCESS_OPEN, page_find_comparison},
    {"POST", "/projects/{project}/alerts/{id}", ACCESS_PAGE_WRITE, api_triage_alert},
    {"GET", "/projects/{project}/{path}", ACCESS_PAGE, page_dashboard},
    {0},
};

struct span {
    const char *start; /* NULL: the pattern has no such part */
    size_t length;
};

struct captures {
    struct span project;
    struct span item;
};

static bool matches(const char *pattern, const char *path, struct captures *captures) {
    *captures = (struct captures){0};
    while (*pattern) {
        if (*pattern != '{') {
            if (*pattern++ != *path++)
                return false;
            continue;
        }
        bool takes_rest = text_starts_with(pattern, "{path}");
        struct span span = {path, strcspn(path, takes_rest ? "" : "/")};
        if (span.length == 0 && !takes_rest)
            return false;
        *(text_starts_with(pattern, "{project}") ? &captures->project : &captures->item) = span;
        path += span.length;
        pattern += strcspn(pattern, "}") + 1;
    }
    return !*path;
}

static bool keep_span(struct arena *arena, struct span span, const char **text, struct error *err) {
    *text = span.start ? arena_slice(arena, span.start, span.length) : NULL;
    return !span.start || *text || fail_memory(err);
}

static bool keep_captures(struct request *request, struct response *response,
                          const struct captures *captures, struct error *err) {
    return keep_span(&request->arena, captures->project, &request->project_name, err) &&
           keep_span(&request->arena, captures->item, &request->item, err) &&
           (!request->project_name || project_name_is_valid(request->project_name) ||
            refuse(response, 404, err, "no such project: a name is " PROJECT_NAME_RULE));
}

bool route_find(struct request *request, struct response *response, const char *method,
                const char *path, const struct route **route, struct error *err) {
    bool can_get = false;
    bool can_post = false;
    if (text_equal(method, "HEAD"))
        method = "GET";
    for (const struct route *each = routes; each->pattern; each++) {
        struct captures captures;
        if (!matches(each->pattern, path, &captures))
            continue;
        if (text_equal(each->method, method)) {
            *route = each;
            return keep_captures(request, response, &captures, err);
        }
        *(text_equal(each->method, "GET") ? &can_get : &can_post) = true;
    }
    if (!can_get && !can_post)
        return refuse(response, 404, err, "no such path: /api/v1/openapi.yaml lists them");
    const char *allowed = !can_get ? "POST" : can_post ? "GET, HEAD, POST" : "GET, HEAD";
    response_add_header(response, "Allow", allowed);
    return refuse(response, 405, err, "this path takes only %s", allowed);
}
