/* Requests to one project of a `wick serve`. The token is in no message, and follows no redirect.
 */
#pragma once

#include "core/base/http.h"

/* Where results go. */
struct project_address {
    const char *server; /* a URL; NULL: there is no server */
    const char *project;
};

/* Fails unless both are absent, or both are well formed. */
bool project_address_check(struct project_address address, struct error *err);

struct client {
    const char *server; /* without a closing slash */
    const char *project;
    const char *dashboard; /* its URL */
    const char *token;     /* NULL: none */
};

/* Takes the token from WICK_TOKEN, and warns if it would cross a network in the clear. Nothing is
 * sent. The client lives in the arena. */
bool client_open(struct arena *arena, struct project_address address, struct client *client,
                 struct error *err);
/* The URL of `path` under the project's API. NULL when memory runs out. */
const char *client_url(const struct client *client, struct arena *arena, const char *path);

struct client_call {
    struct http_connection *connection;
    const char *path;          /* as in client_url; NULL counts as running out of memory */
    const char *type;          /* of the body, or without one, of the reply that is wanted */
    const struct buffer *body; /* NULL: GET */
};

/* Tries again while the server is away or busy. True for any reply, whatever its status. */
bool client_send(const struct client *client, struct arena *arena, const struct client_call *call,
                 struct http_response *response, struct error *err);
/* Fails unless the status is 2xx, and says what to do about it. */
bool client_check(const struct client *client, const struct http_response *response,
                  struct error *err);
