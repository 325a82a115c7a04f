/* What a server says of itself. Anyone may ask, so none of it names a project. */
#include "server/routes.h"

#include "core/base/embedded.h"
#include "core/base/json.h"
#include "server/metrics.h"
#include "store/registry.h"

extern const struct embedded_file server_openapi[];

bool api_describe(struct request *request, struct response *response, struct error *err) {
    (void)request;
    response->content_type = "application/yaml";
    buffer_add(&response->body, server_openapi->data, embedded_size(server_openapi));
    return buffer_check(&response->body, err);
}

bool api_health(struct request *request, struct response *response, struct error *err) {
    struct projects *projects = request->service->projects;
    bool found;
    bool readable = registry_has_project(projects_lock_registry(projects), "", &found, err);
    projects_unlock_registry(projects);
    json_raw(&response->body, NULL, "{\"status\":\"ok\"}");
    buffer_add_char(&response->body, '\n');
    return readable;
}

bool api_metrics(struct request *request, struct response *response, struct error *err) {
    response->content_type = "text/plain; version=0.0.4; charset=utf-8";
    metrics_write(request->service->metrics, &response->body);
    return buffer_check(&response->body, err);
}
