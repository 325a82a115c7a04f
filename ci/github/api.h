/* GitHub's REST API for the job's repository: headers, pacing, rate limits, retries and paging. */
#pragma once

#include "core/base/json.h"

struct api {
    const char *url; /* NULL when api_open failed */
    const char *repository;
    const char *token;
    double time_scale; /* multiplies every wait */
    double next_write; /* on the monotonic clock */
    double next_request;
    bool is_unavailable; /* the last call ended in an outage or a rate limit, not in an answer */
};

/* From GITHUB_API_URL, GITHUB_REPOSITORY and GITHUB_TOKEN. There is nothing to close. */
bool api_open(struct api *api, struct error *err);

struct api_call {
    const char *method; /* NULL: GET */
    const char *path;   /* what follows /repos/OWNER/NAME */
    const char *body;   /* JSON */
    bool from_root;     /* the path follows the API's own URL */
    bool not_twice;     /* do not repeat it if it may have taken effect */
};

struct api_reply {
    long status;      /* 0: none came */
    bool uncertain;   /* it failed, but may have taken effect */
    cJSON *json;      /* only for a GET that succeeded; free it with cJSON_Delete */
    const char *next; /* the URL of the next page, or NULL */
};

/* Fails unless the answer is 2xx. `reply` is filled either way. Once wick is interrupted, a call
 * gets one short try, so that a cancelled job can still finish its status. */
bool api_send(struct api *api, struct arena *arena, const struct api_call *call,
              struct api_reply *reply, struct error *err);

/* Gives `*found` a copy of the first item of a list, on any page, that `matches`; else NULL. Free
 * it with cJSON_Delete. */
bool api_find(struct api *api, struct arena *arena, const char *path,
              bool (*matches)(const cJSON *item, void *context), void *context, cJSON **found,
              struct error *err);
