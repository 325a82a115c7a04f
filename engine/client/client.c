#include "engine/client/client.h"

#include "core/base/interrupt.h"
#include "core/base/json.h"
#include "core/base/log.h"
#include "core/base/random.h"
#include "core/base/text.h"
#include "core/model/run.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_ATTEMPTS = 4,
    LONGEST_PAUSE = 30, /* seconds; a server that asks for more is left to a later sync */
    TIMEOUT = 60,
    LONGEST_REASON = 300,
    FULL = 507, /* the status of a project that has reached its limit */
    /* A server that refuses a large body hangs up on it, and its answer would be lost. */
    ASK_BEFORE_BYTES = 64 << 10,
};

/* A bad URL is not quoted, since it may hold a password. */
bool project_address_check(struct project_address address, struct error *err) {
    if (!address.server && !address.project)
        return true;
    if (!address.server || !address.project)
        return fail(err, "a server and a project go together: give both");
    if (!http_url_is_valid(address.server))
        return fail(err, "the server's URL is not valid: it must start with https:// or http://");
    if (strpbrk(address.server, "@?#"))
        return fail(err, "the server's URL holds a user, a query or a fragment: give its address "
                         "alone, and the token in WICK_TOKEN");
    return project_name_is_valid(address.project) ||
           fail(err, "invalid project '%s': use " PROJECT_NAME_RULE, address.project);
}

bool client_open(struct arena *arena, struct project_address address, struct client *client,
                 struct error *err) {
    if (!project_address_check(address, err))
        return false;
    size_t length = strlen(address.server);
    while (address.server[length - 1] == '/')
        length--;
    const char *server = arena_slice(arena, address.server, length);
    const char *variable = getenv("WICK_TOKEN");
    char *token = arena_text(arena, variable ? variable : "");
    const char *dashboard =
        server ? arena_format(arena, "%s/projects/%s/", server, address.project) : NULL;
    if (!token || !dashboard)
        return fail_memory(err);
    token = text_trim(token);
    for (const char *at = token; *at; at++)
        if (!isgraph((unsigned char)*at))
            return fail(err, "WICK_TOKEN holds more than a token: set it to the one word that "
                             "'wick token create' printed");
    *client = (struct client){server, address.project, dashboard, *token ? token : NULL};
    if (client->token && http_url_is_exposed(server))
        log_warning("the token goes to %s unencrypted: use https", server);
    return true;
}

const char *client_url(const struct client *client, struct arena *arena, const char *path) {
    return arena_format(arena, "%s/api/v1/projects/%s/%s", client->server, client->project, path);
}

const char *client_comparison_page(const struct client *client, struct arena *arena,
                                   const char *id) {
    return arena_format(arena, "%scomparisons/%s", client->dashboard, id);
}

static bool list_headers(const struct client *client, struct arena *arena,
                         const struct client_call *call, struct strings *headers,
                         struct error *err) {
    const char *field = call->body ? "Content-Type" : "Accept";
    return strings_add(arena, headers, arena_format(arena, "%s: %s", field, call->type), err) &&
           (!client->token ||
            strings_add(arena, headers,
                        arena_format(arena, "Authorization: Bearer %s", client->token), err)) &&
           (!call->body || call->body->size < ASK_BEFORE_BYTES ||
            strings_add(arena, headers, "Expect: 100-continue", err));
}

bool client_send(const struct client *client, struct arena *arena, const struct client_call *call,
                 struct http_response *response, struct error *err) {
    struct strings headers = {0};
    const char *url = call->path ? client_url(client, arena, call->path) : NULL;
    if (!url)
        return fail_memory(err);
    if (!list_headers(client, arena, call, &headers, err))
        return false;
    struct http_request request = {.method = call->body ? "POST" : NULL,
                                   .url = url,
                                   .headers = headers.items,
                                   .body = call->body ? buffer_text(call->body) : NULL,
                                   .body_size = call->body ? call->body->size : 0,
                                   .timeout = TIMEOUT,
                                   .connection = call->connection};
    struct random jitter = random_fresh();
    for (int attempt = 1;; attempt++) {
        bool replied = http_send(arena, &request, response, err);
        long status = response->status;
        if (replied && status != 408 && status != 429 && (status < 500 || status == FULL))
            return true;
        double backoff = 0.05 * pow(3, attempt) * (1 + random_uniform(&jitter));
        double pause = fmax(backoff, replied ? http_retry_after(response) : 0);
        if (attempt == MOST_ATTEMPTS || pause > LONGEST_PAUSE)
            return replied || fail_within(err, "cannot reach %s", client->server);
        if (!interrupt_sleep(pause, err))
            return false;
    }
}

/* Adds the server's own words, unless they repeat the token. */
static bool fail_quoting(const struct client *client, const struct http_response *response,
                         const char *problem, struct error *err) {
    cJSON *json = NULL;
    struct error ignored;
    json_parse(response->body, response->body_size, "the reply", &json, &ignored);
    const char *reason = json_get_text(json, "error");
    if (reason && !(client->token && strstr(reason, client->token)))
        error_set(err, "%s %s (HTTP %ld): %.*s", client->server, problem, response->status,
                  (int)text_fit(reason, LONGEST_REASON), reason);
    else
        error_set(err, "%s %s (HTTP %ld)", client->server, problem, response->status);
    cJSON_Delete(json);
    return false;
}

bool client_check(const struct client *client, const struct http_response *response,
                  struct error *err) {
    const char *server = client->server, *project = client->project;
    long status = response->status;
    if (http_succeeded(response))
        return true;
    if (status >= 300 && status < 400)
        return fail(err,
                    "%s redirects (HTTP %ld), and a token follows no redirect: give the "
                    "server's final URL",
                    server, status);
    if (status == 401)
        return fail(err,
                    "%s %s (HTTP 401): set WICK_TOKEN to one from 'wick token create "
                    "--project %s'",
                    server,
                    client->token ? "does not know the token, or has revoked it" : "wants a token",
                    project);
    if (status == 403)
        return fail(err,
                    "%s does not let this token do that (HTTP 403): sending needs a write "
                    "token of project '%s'",
                    server, project);
    if (status == 404)
        return fail(err,
                    "%s has no project '%s' for this token (HTTP 404): check the URL, the "
                    "name, and that the token is that project's",
                    server, project);
    if (status == 413)
        return fail(err, "it is too large for %s, or for a proxy in front of it (HTTP 413)",
                    server);
    return fail_quoting(client, response, status >= 500 && status != FULL ? "failed" : "refused it",
                        err);
}
