#include "server/exchange.h"

#include "core/base/json.h"

#include <errno.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_DIGITS = 18 };

void request_pause_turn(struct request *request) {
    if (request->turns)
        sem_post(request->turns);
}

void request_resume_turn(struct request *request) {
    while (request->turns && sem_wait(request->turns) != 0 && errno == EINTR)
        continue;
}

const char *request_query(const struct request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_GET_ARGUMENT_KIND, name);
}

const char *request_header(const struct request *request, const char *name) {
    return MHD_lookup_connection_value(request->connection, MHD_HEADER_KIND, name);
}

bool request_whole_number(const struct request *request, struct response *response,
                          const char *name, int64_t least, int64_t most, int64_t *number,
                          struct error *err) {
    const char *text = request_query(request, name);
    if (!text)
        return true;
    size_t digits = strspn(text, "0123456789");
    int64_t value = strtoll(text, NULL, 10);
    if (digits == 0 || digits > MOST_DIGITS || text[digits] || value < least || value > most)
        return refuse(response, 400, err, "'%s' must be a whole number from %lld to %lld", name,
                      (long long)least, (long long)most);
    *number = value;
    return true;
}

void response_add_header(struct response *response, const char *name, const char *value) {
    if (!value || response->header_count == MOST_RESPONSE_HEADERS)
        response->body.failed = true;
    else
        response->headers[response->header_count++] = (struct response_header){name, value};
}

void error_write_json(struct buffer *out, const char *message) {
    json_begin_document(out, API_SCHEMA);
    json_text(out, "error", message);
    json_end_document(out);
}
