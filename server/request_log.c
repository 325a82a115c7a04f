#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "server/access.h"
#include "server/clients.h"
#include "server/exchange.h"

#include <microhttpd.h>

enum { LONGEST_FIELD = 200 };

static void add_field(struct buffer *line, const char *text) {
    size_t start = line->size;
    text_add_printable(line, text);
    if (line->failed || !line->data)
        return;
    tokens_conceal(line->data + start);
    buffer_truncate(line, start + text_fit(line->data + start, LONGEST_FIELD));
    buffer_add_char(line, ' ');
}

void request_log(const struct request *request, const char *method, const char *path,
                 unsigned status, double seconds) {
    const union MHD_ConnectionInfo *peer =
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS);
    struct buffer line = {0};
    buffer_format(&line, "%s %s ", clock_format(clock_unix()).text,
                  address_format(peer->client_addr).text);
    add_field(&line, method);
    add_field(&line, path);
    buffer_format(&line, "%u %.1f ms", status, seconds * 1000);
    log_info("%s", buffer_text(&line));
    buffer_release(&line);
}
