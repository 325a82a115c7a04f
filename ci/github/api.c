#include "ci/github/api.h"

#include "core/base/clock.h"
#include "core/base/http.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/process.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <math.h>
#include <poll.h>
#include <string.h>

enum {
    MOST_ATTEMPTS = 4,
    MOST_PAGES = 200,
    /* In seconds. */
    WRITE_GAP = 1,
    FIRST_RATE_LIMIT_WAIT = 60,
    LONGEST_WAIT = 300,
    TIMEOUT = 30,
    TIMEOUT_WHEN_CANCELLED = 4,
};

bool api_open(struct api *api, struct error *err) {
    *api = (struct api){.repository = environment_get("GITHUB_REPOSITORY"),
                        .token = environment_get("GITHUB_TOKEN"),
                        .time_scale = 1};
    const char *url = environment_get("GITHUB_API_URL");
    const char *scale = environment_get("WICK_GITHUB_TIME_SCALE");
    if (!api->token)
        return fail(err, "GITHUB_TOKEN is not set: add it to the step's `env`");
    if (!url || !http_url_is_valid(url) || !api->repository)
        return fail(err, "GITHUB_API_URL or GITHUB_REPOSITORY is missing or invalid");
    if (scale && !(text_to_number(scale, &api->time_scale) && api->time_scale > 0))
        return fail(err, "WICK_GITHUB_TIME_SCALE must be a number above 0");
    api->url = url;
    return true;
}

static bool wait_for_turn(const struct api *api, bool writes, struct error *err) {
    double wait = fmax(api->next_request, writes ? api->next_write : 0) - clock_seconds();
    if (wait <= 0)
        return true;
    if (wait > LONGEST_WAIT * api->time_scale)
        return fail(err, "GitHub's rate limit lasts another %s: run the job again then",
                    units_format_duration(wait / api->time_scale).text);
    if (interrupt_signal() && wait <= WRITE_GAP * api->time_scale) {
        poll(NULL, 0, (int)ceil(wait * 1000));
        return true;
    }
    return interrupt_sleep(wait, err);
}

/* Seconds to stay away, or a negative number if this is no rate limit. */
static double rate_limit_wait(const struct http_response *response, unsigned attempt) {
    if (response->status != 403 && response->status != 429)
        return -1;
    double asked = http_retry_after(response), reset;
    if (asked >= 0)
        return asked;
    const char *reset_text = http_header(response, "x-ratelimit-reset");
    if (text_equal(http_header(response, "x-ratelimit-remaining"), "0") && reset_text &&
        text_to_number(reset_text, &reset))
        return fmax(0, reset - (double)clock_unix()) + 1;
    if (response->status == 429 || strcasestr(response->body, "rate limit"))
        return ldexp(FIRST_RATE_LIMIT_WAIT, (int)attempt);
    return -1;
}

static void describe_refusal(const struct api *api, const struct http_response *response,
                             struct error *err) {
    cJSON *json = cJSON_Parse(response->body);
    const char *message = json_get_text(json, "message");
    if (!message || strstr(message, api->token))
        message = "no usable message";
    error_set(err, "GitHub answered %ld (%.*s)", response->status, (int)text_fit(message, 300),
              message);
    cJSON_Delete(json);
}

/* The target of rel="next" in a Link header. */
static bool find_next_page(struct arena *arena, const char *links, const char **next,
                           struct error *err) {
    const char *end = links ? strstr(links, ">; rel=\"next\"") : NULL;
    const char *start = end ? memrchr(links, '<', (size_t)(end - links)) : NULL;
    *next = start ? arena_slice(arena, start + 1, (size_t)(end - start - 1)) : NULL;
    return !start || *next || fail_memory(err);
}

static bool exchange(struct api *api, struct arena *arena, const struct api_call *call,
                     const char *url, struct http_response *response, struct error *err) {
    const char *authorization = arena_format(arena, "Authorization: Bearer %s", api->token);
    if (!authorization)
        return fail_memory(err);
    const char *headers[] = {authorization, "Accept: application/vnd.github+json",
                             "X-GitHub-Api-Version: 2022-11-28",
                             call->body ? "Content-Type: application/json" : NULL, NULL};
    bool cancelled = interrupt_signal() != 0;
    struct http_request request = {.method = call->method,
                                   .url = url,
                                   .headers = headers,
                                   .body = call->body,
                                   .body_size = call->body ? strlen(call->body) : 0,
                                   .timeout = cancelled ? TIMEOUT_WHEN_CANCELLED : TIMEOUT,
                                   .follow_redirects = true,
                                   .despite_interrupt = cancelled};
    bool answered = http_send(arena, &request, response, err);
    if (call->method)
        api->next_write = clock_seconds() + WRITE_GAP * api->time_scale;
    if (answered && !http_succeeded(response))
        describe_refusal(api, response, err);
    return answered && http_succeeded(response);
}

static bool send_to(struct api *api, struct arena *arena, const struct api_call *call,
                    const char *url, struct api_reply *reply, struct error *err) {
    for (unsigned attempt = 0;; attempt++) {
        *reply = (struct api_reply){0};
        api->is_unavailable = true;
        if (!wait_for_turn(api, call->method != NULL, err))
            return false;
        struct http_response response = {.body = ""};
        bool ok = exchange(api, arena, call, url, &response, err);
        reply->status = response.status;
        api->is_unavailable = !ok;
        if (ok)
            return call->method ||
                   (find_next_page(arena, http_header(&response, "link"), &reply->next, err) &&
                    json_parse(response.body, response.body_size, "GitHub's answer", &reply->json,
                               err));

        reply->uncertain = response.status == 0 || response.status >= 500;
        double wait = reply->uncertain ? fmax(ldexp(1, (int)attempt), http_retry_after(&response))
                                       : rate_limit_wait(&response, attempt);
        api->is_unavailable = wait >= 0;
        if (wait < 0)
            return false;
        api->next_request = clock_seconds() + wait * api->time_scale;
        if (attempt + 1 == MOST_ATTEMPTS || interrupt_signal() ||
            (reply->uncertain && call->not_twice))
            return false;
        if (wait <= LONGEST_WAIT)
            log_info("%s; trying again in %s", err->message, units_format_duration(wait).text);
    }
}

/* Without the API URL's closing slash, if it has one. */
static int root_length(const struct api *api) {
    return (int)strlen(api->url) - text_ends_with(api->url, "/");
}

bool api_send(struct api *api, struct arena *arena, const struct api_call *call,
              struct api_reply *reply, struct error *err) {
    *reply = (struct api_reply){0};
    const char *url = NULL;
    if (call->path && call->from_root)
        url = arena_format(arena, "%.*s%s", root_length(api), api->url, call->path);
    else if (call->path)
        url = arena_format(arena, "%.*s/repos/%s%s", root_length(api), api->url, api->repository,
                           call->path);
    return url ? send_to(api, arena, call, url, reply, err) : fail_memory(err);
}

static bool search_page(const cJSON *page, bool (*matches)(const cJSON *item, void *context),
                        void *context, cJSON **found, struct error *err) {
    if (!cJSON_IsArray(page))
        return fail(err, "GitHub's answer is not a list");
    const cJSON *item;
    cJSON_ArrayForEach (item, page)
        if (matches(item, context))
            return (*found = cJSON_Duplicate(item, true)) || fail_memory(err);
    return true;
}

bool api_find(struct api *api, struct arena *arena, const char *path,
              bool (*matches)(const cJSON *item, void *context), void *context, cJSON **found,
              struct error *err) {
    struct api_call call = {.path = path ? arena_format(arena, "%s?per_page=100", path) : NULL};
    struct api_reply reply;
    *found = NULL;
    if (!api_send(api, arena, &call, &reply, err))
        return false;
    for (unsigned page = 1;; page++) {
        bool ok = search_page(reply.json, matches, context, found, err);
        cJSON_Delete(reply.json);
        if (!ok || *found || !reply.next)
            return ok;
        size_t root = (size_t)root_length(api);
        if (strncmp(reply.next, api->url, root) != 0 || reply.next[root] != '/')
            return fail(err, "the next page lies outside GITHUB_API_URL, where no token is sent");
        if (page == MOST_PAGES)
            return fail(err, "the list has over %d pages", MOST_PAGES);
        if (!send_to(api, arena, &call, reply.next, &reply, err))
            return false;
    }
}
