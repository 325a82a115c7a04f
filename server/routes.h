/* What the server answers, as a table. openapi.yaml describes each row. */
#pragma once

#include "server/exchange.h"

enum access {
    ACCESS_OPEN,
    ACCESS_PAGE,       /* as ACCESS_READ, or signed in; a stranger gets the sign-in form */
    ACCESS_READ,       /* a public project, or any of its tokens */
    ACCESS_WRITE,      /* one of its write tokens */
    ACCESS_PAGE_WRITE, /* the same, or signed in with one */
};

struct route {
    const char *method; /* a GET also answers HEAD */
    /* {project} and {id} match one segment. {path} matches all the rest, which may be empty. */
    const char *pattern;
    enum access access;
    request_handler *handle;
};

/* The first that matches wins. Ends with a zeroed one. */
extern const struct route routes[];

/* Also sets the request's project_name and item. Refuses with 404 or 405. */
bool route_find(struct request *request, struct response *response, const char *method,
                const char *path, const struct route **route, struct error *err);

/* The handlers of the JSON API that openapi.yaml describes.
 * api_uploads.c */
request_handler api_add_runs, api_add_comparison, api_add_record;

/* api_reads.c */
request_handler api_list_runs, api_get_run, api_list_benchmarks, api_list_comparisons,
    api_get_comparison, api_list_records, api_get_record;

/* api_history.c */
request_handler api_get_history, api_list_changes;

/* api_alerts.c */
request_handler api_list_alerts, api_get_alert, api_triage_alert;

/* api_status.c */
request_handler api_describe, api_health, api_metrics;

/* The server's own pages: the list of projects, and signing in. Every link
 * is relative, so a proxy may put the server under any path. */

request_handler page_front, page_style, page_add_slash, page_find_comparison;
/* The form that signs in, or out, and what it posts to. */
request_handler page_account, page_sign_in, page_sign_out;
/* What a stranger gets in place of any file of a private dashboard. */
request_handler page_demand_sign_in;
/* Any file of a project's dashboard. */
request_handler page_dashboard;

/* Refuses with 507 if the project's `store` is over its limit. Records have a reserve beyond it, so
 * that a project which is full of results can still be triaged. */
bool check_project_room(const struct request *request, struct store *store, bool is_for_record,
                        struct response *response, struct error *err);
