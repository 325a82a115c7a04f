#include "ci/server/request_log.h"

#include "ci/server/address.h"
#include "ci/server/metrics.h"
#include "ci/server/tokens.h"
#include "core/clock.h"
#include "core/log.h"
#include "core/text.h"

#include <microhttpd.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

enum { LONGEST_FIELD = 200 };

/* So that the room which one thread has seen is not taken by another. */
static pthread_mutex_t writing = PTHREAD_MUTEX_INITIALIZER;

static void add_field(struct buffer *line, const char *text) {
    size_t start = line->size;
    text_add_printable(line, text);
    if (line->failed || !line->data)
        return;
    tokens_conceal(line->data + start);
    buffer_truncate(line, start + text_fit(line->data + start, LONGEST_FIELD));
    buffer_add_char(line, ' ');
}

static bool write_if_room(const char *line) {
    pthread_mutex_lock(&writing);
    bool has_room = poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, 0) > 0;
    if (has_room)
        log_info("%s", line);
    pthread_mutex_unlock(&writing);
    return has_room;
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
    if (line.failed || !write_if_room(line.data))
        metrics_count(request->service->metrics, COUNTER_LOG_LINES_DROPPED, 1);
    buffer_release(&line);
}
