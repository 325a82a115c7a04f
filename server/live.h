/* The side of the server that follows from the results: histories, dashboards and webhooks. */
#pragma once

#include "server/exchange.h"

/* Checks the projects' settings, sets service->live, and starts the threads of those that have
 * webhooks. The others get theirs when they are first used. */
bool live_start(struct service *service, struct error *err);
/* Call it after the project's revision has advanced. It does not wait. */
void live_results_added(struct service *service, struct hosted_project *project);
/* Call it when no request is left. A failed start needs it too. */
void live_stop(struct service *service);

request_handler api_get_history, api_list_changes, page_dashboard;

/* What a handler reads. */
struct live_view {
    struct snapshot *snapshot; /* the handler drops it */
    bool is_stale;             /* it lacks something that has been acknowledged */
};

/* The request's project, as fresh as its parameter `fresh` asks for. With a `benchmark`, which
 * may be NULL, it may lack the others. */
bool live_view(struct request *request, struct response *response, const char *benchmark,
               struct live_view *view, struct error *err);
