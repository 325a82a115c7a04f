#include "server/reply.h"

#include "core/base/log.h"
#include "core/base/text.h"
#include "server/exchange.h"

#include <microhttpd.h>

enum { MOST_BACKLOG_BYTES = 32 << 20 };

static const struct response_header DEFAULT_HEADERS[] = {
    {"Content-Security-Policy", "default-src 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "no-referrer"},
    {"Cache-Control", "no-store"},
};

static bool is_set_by_refusals(const char *name) {
    return text_equal(name, "Allow") || text_equal(name, "WWW-Authenticate") ||
           text_equal(name, "Retry-After");
}

void reply_with_error(struct response *response, const struct error *err) {
    bool is_refusal = response->status >= 400;
    size_t kept = 0;
    if (!is_refusal) {
        log_error("%s", err->message);
        response->status = 500;
    }
    /* A handler may have got as far as saying how long its answer can be cached. */
    for (size_t i = 0; i < response->header_count; i++)
        if (is_set_by_refusals(response->headers[i].name))
            response->headers[kept++] = response->headers[i];
    response->header_count = kept;
    response->content_type = "application/json";
    buffer_release(&response->body);
    error_write_json(&response->body,
                     is_refusal ? err->message : "the server failed: its log says why");
}

static bool from_file(const char *folder, const struct buffer *body, struct MHD_Response **reply,
                      struct error *err) {
    struct spool spool = {.folder = folder};
    bool ok =
        spool_add(&spool, body->data, body->size, err) &&
        ((*reply = MHD_create_response_from_fd64(spool.size, spool.file)) || fail_memory(err));
    if (!ok)
        spool_release(&spool);
    return ok;
}

static bool take_body(struct reply_backlog *backlog, struct buffer *body, size_t *held,
                      struct MHD_Response **reply, struct error *err) {
    if (body->size > LARGEST_UNSPOOLED && backlog->bytes + body->capacity > MOST_BACKLOG_BYTES)
        return from_file(backlog->folder, body, reply, err);
    *reply = MHD_create_response_from_buffer(body->size, body->data, MHD_RESPMEM_MUST_FREE);
    if (!*reply)
        return fail_memory(err);
    *held = body->capacity;
    backlog->bytes += *held;
    *body = (struct buffer){0};
    return true;
}

static bool add_headers(struct MHD_Response *reply, const struct response *response) {
    bool ok = MHD_add_response_header(reply, "Content-Type", response->content_type);
    for (size_t i = 0; ok && i < response->header_count; i++)
        ok = MHD_add_response_header(reply, response->headers[i].name, response->headers[i].value);
    for (size_t i = 0; ok && i < COUNT_OF(DEFAULT_HEADERS); i++)
        ok = MHD_get_response_header(reply, DEFAULT_HEADERS[i].name) ||
             MHD_add_response_header(reply, DEFAULT_HEADERS[i].name, DEFAULT_HEADERS[i].value);
    return ok;
}

bool reply_queue(struct reply_backlog *backlog, struct MHD_Connection *connection,
                 struct response *response, size_t *held, struct error *err) {
    struct MHD_Response *reply = NULL;
    bool ok = buffer_check(&response->body, err) &&
              take_body(backlog, &response->body, held, &reply, err) &&
              ((add_headers(reply, response) &&
                MHD_queue_response(connection, response->status, reply)) ||
               fail(err, "cannot queue a response"));
    if (reply)
        MHD_destroy_response(reply);
    buffer_release(&response->body);
    return ok;
}

void reply_finish(struct reply_backlog *backlog, size_t held) {
    backlog->bytes -= held;
}
