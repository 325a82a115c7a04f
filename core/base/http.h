/* One HTTP exchange. Errors never hold the URL, a header or the body, since any may be a secret. */
#pragma once

#include "core/base/buffer.h"

/* Keeps a connection open between exchanges. Start with a zeroed one, and disconnect it. */
struct http_connection {
    void *handle;
};
void http_disconnect(struct http_connection *connection);

struct http_request {
    const char *method; /* NULL: GET */
    const char *url;    /* http or https */
    /* "Name: value", ended by NULL; may be NULL. A User-Agent is always sent. */
    const char *const *headers;
    const char *body; /* may be NULL */
    size_t body_size;
    double timeout; /* seconds for the whole exchange; 0: 30 */
    /* Up to five, keeping the method and body. Authorization goes to no other host or port, and
     * https never becomes http. */
    bool follow_redirects;
    bool despite_interrupt;             /* for last words, such as the status of a cancelled job */
    struct http_connection *connection; /* NULL: one of its own */
};

struct http_response {
    long status;
    struct strings header_names, header_values; /* of the last reply; see http_header */
    const char *body;                           /* followed by a NUL; over 64 MiB is an error */
    size_t body_size;
};

/* True for any reply, whatever its status. False when none came: a bad URL, no connection, a
 * timeout or an interruption. The response lives in the arena. Nothing is retried. */
bool http_send(struct arena *arena, const struct http_request *request,
               struct http_response *response, struct error *err);

/* Whether the text is an http or https URL. */
bool http_url_is_valid(const char *url);
/* Whether the URL's host is `domain` or lies under it. */
bool http_url_is_within(const char *url, const char *domain);
/* Whether the URL is plain http to another host than this one. */
bool http_url_is_exposed(const char *url);
/* Appends text as a value in a URL's query. */
void http_add_escaped(struct buffer *out, const char *text);

/* Whether the status is 2xx. */
bool http_succeeded(const struct http_response *response);
/* The value of the first header of that name, in any case; NULL when absent. */
const char *http_header(const struct http_response *response, const char *name);
/* The seconds that Retry-After asks for, as a number or a date; negative when it is absent. */
double http_retry_after(const struct http_response *response);
