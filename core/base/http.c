#include "core/base/http.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/text.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { DEFAULT_TIMEOUT = 30, CONNECT_TIMEOUT = 10, MOST_REDIRECTS = 5, LARGEST_REPLY = 64 << 20 };

/* Far above real replies. curl goes through all the headers to find each next one. */
enum { MOST_HEADERS = 1000 };

static size_t on_body(char *bytes, size_t one, size_t count, void *context) {
    struct buffer *body = context;
    size_t size = one * count;
    if (body->size + size > LARGEST_REPLY)
        return 0;
    buffer_add(body, bytes, size);
    return body->failed ? 0 : size;
}

static int on_progress(void *unused, curl_off_t to_receive, curl_off_t received, curl_off_t to_send,
                       curl_off_t sent) {
    (void)unused, (void)to_receive, (void)received, (void)to_send, (void)sent;
    return interrupt_signal() != 0;
}

/* The caller frees the result with curl_free. NULL unless it is an http or https URL. */
static char *url_host(const char *url) {
    CURLU *parts = curl_url();
    char *host = NULL;
    bool is_http = strncasecmp(url, "http://", 7) == 0 || strncasecmp(url, "https://", 8) == 0;
    if (parts && is_http && curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
        curl_url_get(parts, CURLUPART_HOST, &host, 0);
    curl_url_cleanup(parts);
    return host;
}

bool http_url_is_valid(const char *url) {
    char *host = url_host(url);
    bool valid = host != NULL;
    curl_free(host);
    return valid;
}

bool http_url_is_within(const char *url, const char *domain) {
    char *host = url_host(url);
    bool within = false;
    if (host && strlen(host) >= strlen(domain)) {
        const char *end = host + strlen(host) - strlen(domain);
        within = strcasecmp(end, domain) == 0 && (end == host || end[-1] == '.');
    }
    curl_free(host);
    return within;
}

bool http_url_is_exposed(const char *url) {
    char *host = url_host(url);
    struct in_addr address;
    bool is_here = host && (strcasecmp(host, "localhost") == 0 || text_equal(host, "[::1]") ||
                            (inet_pton(AF_INET, host, &address) == 1 &&
                             ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET));
    curl_free(host);
    return !is_here && strncasecmp(url, "https:", 6) != 0;
}

void http_add_escaped(struct buffer *out, const char *text) {
    char *escaped = curl_easy_escape(NULL, text, 0);
    if (escaped)
        buffer_add_text(out, escaped);
    out->failed |= !escaped;
    curl_free(escaped);
}

static bool add_header(struct curl_slist **list, const char *header, struct error *err) {
    if (strpbrk(header, "\r\n"))
        return fail(err, "a header holds a line break: check the token for a stray newline");
    struct curl_slist *longer = curl_slist_append(*list, header);
    if (!longer)
        return fail_memory(err);
    *list = longer;
    return true;
}

static bool list_headers(const struct http_request *request, struct curl_slist **list,
                         struct error *err) {
    for (const char *const *header = request->headers; header && *header; header++)
        if (!add_header(list, *header, err))
            return false;
    /* Without this, a large body waits a second for a "100 Continue" that few servers send. */
    return add_header(list, "Expect:", err);
}

static bool allow_redirects(CURL *curl, const char *url) {
    bool secure = strncasecmp(url, "https:", 6) == 0;
    return !curl_easy_setopt(curl, CURLOPT_REDIR_PROTOCOLS_STR, secure ? "https" : "http,https") &&
           !curl_easy_setopt(curl, CURLOPT_FOLLOWLOCATION, 1L) &&
           !curl_easy_setopt(curl, CURLOPT_MAXREDIRS, (long)MOST_REDIRECTS) &&
           !curl_easy_setopt(curl, CURLOPT_POSTREDIR, (long)CURL_REDIR_POST_ALL);
}

static double timeout_of(const struct http_request *request) {
    return request->timeout > 0 ? request->timeout : DEFAULT_TIMEOUT;
}

static bool configure(CURL *curl, const struct http_request *request, struct curl_slist *headers,
                      struct buffer *body) {
    if (request->body &&
        (curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body_size) ||
         curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body)))
        return false;
    if (request->follow_redirects && !allow_redirects(curl, request->url))
        return false;
    /* As the curl program does, and libcurl does not. */
    const char *authorities = getenv("SSL_CERT_FILE");
    if (authorities && *authorities && curl_easy_setopt(curl, CURLOPT_CAINFO, authorities))
        return false;
    return !curl_easy_setopt(curl, CURLOPT_URL, request->url) &&
           !curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST,
                             request->method ? request->method : "GET") &&
           !curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers) &&
           !curl_easy_setopt(curl, CURLOPT_USERAGENT, "wick/" WICK_VERSION) &&
           !curl_easy_setopt(curl, CURLOPT_TIMEOUT_MS, (long)ceil(timeout_of(request) * 1000)) &&
           !curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT) &&
           !curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L) &&
           !curl_easy_setopt(curl, CURLOPT_NOPROGRESS, (long)request->despite_interrupt) &&
           !curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, on_progress) &&
           !curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, on_body) &&
           !curl_easy_setopt(curl, CURLOPT_WRITEDATA, body);
}

/* libcurl's detailed messages name the host, so only its fixed ones are used. */
static bool perform(CURL *curl, struct error *err) {
    CURLcode code = curl_easy_perform(curl);
    if (code == CURLE_OK)
        return true;
    if (code == CURLE_ABORTED_BY_CALLBACK)
        return fail(err, "interrupted");
    if (code == CURLE_OPERATION_TIMEDOUT)
        return fail(err, "no reply: timed out");
    if (code == CURLE_WRITE_ERROR)
        return fail(err, "the reply is too large");
    return fail(err, "no reply: %s", curl_easy_strerror(code));
}

static bool keep_reply(struct arena *arena, CURL *curl, struct buffer *body,
                       struct http_response *response, struct error *err) {
    response->body_size = body->size;
    response->body = buffer_finish(body, arena);
    if (!response->body)
        return fail_memory(err);
    const int last_request = -1; /* not those that were redirected */
    struct curl_header *header = NULL;
    while (response->header_names.count < MOST_HEADERS &&
           (header = curl_easy_nextheader(curl, CURLH_HEADER, last_request, header)))
        if (!strings_add(arena, &response->header_names, arena_text(arena, header->name), err) ||
            !strings_add(arena, &response->header_values, arena_text(arena, header->value), err))
            return false;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &response->status);
    return true;
}

void http_disconnect(struct http_connection *connection) {
    curl_easy_cleanup(connection->handle);
    connection->handle = NULL;
}

bool http_send(struct arena *arena, const struct http_request *request,
               struct http_response *response, struct error *err) {
    *response = (struct http_response){.body = ""};
    if (!http_url_is_valid(request->url))
        return fail(err, "the URL is not valid: it must start with https:// or http://");
    struct http_connection own = {0};
    struct http_connection *connection = request->connection ? request->connection : &own;
    if (!connection->handle)
        connection->handle = curl_easy_init();
    CURL *curl = connection->handle;
    struct curl_slist *headers = NULL;
    struct buffer body = {0};
    bool ok = list_headers(request, &headers, err);
    if (ok && !(curl && configure(curl, request, headers, &body)))
        ok = fail(err, "cannot set up libcurl");
    ok = ok && perform(curl, err) && keep_reply(arena, curl, &body, response, err);
    if (curl)
        curl_easy_reset(curl); /* its options point into this call */
    http_disconnect(&own);
    curl_slist_free_all(headers);
    buffer_release(&body);
    return ok;
}

bool http_succeeded(const struct http_response *response) {
    return response->status >= 200 && response->status < 300;
}

const char *http_header(const struct http_response *response, const char *name) {
    for (size_t i = 0; i < response->header_names.count; i++)
        if (strcasecmp(response->header_names.items[i], name) == 0)
            return response->header_values.items[i];
    return NULL;
}

double http_retry_after(const struct http_response *response) {
    const char *value = http_header(response, "Retry-After");
    double seconds;
    if (!value)
        return -1;
    if (text_to_number(value, &seconds))
        return seconds;
    time_t date = curl_getdate(value, NULL);
    return date < 0 ? -1 : fmax(0, (double)(date - clock_unix()));
}
