#include "server/dispatch.h"
#include "server/routes.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/units.h"
#include "server/access.h"
#include "server/exchange.h"
#include "server/metrics.h"

#include <malloc.h>
#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    MOST_READS_AT_ONCE = 8,
    UPLOADS_AT_ONCE = 1,
    LARGEST_FORM = 4096,
    LARGEST_REMARK = 32 << 10,
    LARGE_BODY = 1 << 20,
    HEADER_BYTES = 32 * 1024,
    STACK_BYTES = 2 << 20,
    /* Connections that have been dropped, and whose threads have yet to end. */
    CLOSING_CONNECTIONS = 512,
};

/* One request, from its headers until its response has left. */
struct exchange {
    struct dispatcher *dispatcher;
    struct client *client;
    const char *method; /* this and the path are libmicrohttpd's */
    const char *path;
    double started;
    const struct route *route; /* NULL if none matched */
    struct request request;
    struct response response;
    struct spool body;
    bool is_refused;
    bool has_unread_body;
    size_t held;
};

static struct client *client_of(struct MHD_Connection *connection) {
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

static void record(const struct exchange *exchange) {
    unsigned status = exchange->response.status;
    double seconds = clock_seconds() - exchange->started;
    request_log(&exchange->request, exchange->method, exchange->path, status, seconds);
    metrics_count_request(exchange->dispatcher->service->metrics, exchange->route, status, seconds);
}

static bool send_response(struct exchange *exchange) {
    struct dispatcher *dispatcher = exchange->dispatcher;
    struct error err;
    if (dispatcher->draining)
        response_add_header(&exchange->response, "Connection", "close");
    record(exchange);
    bool ok = reply_queue(&dispatcher->backlog, exchange->request.connection, &exchange->response,
                          &exchange->held, &err);
    if (!ok)
        log_error("%s", err.message);
    arena_release(&exchange->request.arena);
    return client_enter(exchange->client, PHASE_SENDING) && ok;
}

static bool is_upload(const struct exchange *exchange) {
    return exchange->route->access == ACCESS_WRITE;
}

static bool check_size(struct exchange *exchange, uint64_t size, struct error *err) {
    size_t limit = exchange->route->handle == api_triage_alert ? LARGEST_REMARK
                   : is_upload(exchange) ? exchange->dispatcher->service->config->limits.body_bytes
                                         : LARGEST_FORM;
    return size <= limit ||
           refuse(&exchange->response, 413, err, "the body is over the limit of %s",
                  units_format((double)limit, UNIT_BYTES).text);
}

static bool expect_body(struct exchange *exchange) {
    return client_enter(exchange->client,
                        !exchange->is_refused && is_upload(exchange) ? PHASE_UPLOAD : PHASE_BODY);
}

/* Whatever the headers are enough to refuse is refused before the body is read. */
static bool take_headers(struct exchange *exchange) {
    struct request *request = &exchange->request;
    struct response *response = &exchange->response;
    const char *length = request_header(request, "Content-Length");
    uint64_t size = length ? strtoull(length, NULL, 10) : 0;
    struct error err;
    if (!client_enter(exchange->client, PHASE_WORKING))
        return false;
    exchange->is_refused =
        !route_find(request, response, exchange->method, exchange->path, &exchange->route, &err) ||
        !access_check(request, response, exchange->route->access, &err) ||
        !check_size(exchange, size, &err);
    /* Refusals count too, but monitors are always answered. */
    request_handler *handler = exchange->route ? exchange->route->handle : NULL;
    if (handler != api_health && handler != api_metrics &&
        !rates_admit(&exchange->dispatcher->rates, request, response, &err))
        exchange->is_refused = true;
    if (!exchange->is_refused)
        return expect_body(exchange);
    reply_with_error(response, &err);
    /* Answering this early closes the connection, so it is done only to spare a body. */
    exchange->has_unread_body = size > 0 || request_header(request, "Transfer-Encoding");
    return exchange->has_unread_body ? send_response(exchange) : expect_body(exchange);
}

static bool take_bytes(struct exchange *exchange, const char *bytes, size_t size) {
    struct response *response = &exchange->response;
    struct error err;
    if (exchange->is_refused || !expect_body(exchange))
        return false;
    if (check_size(exchange, (uint64_t)exchange->body.size + size, &err) &&
        spool_add(&exchange->body, bytes, size, &err))
        return true;
    if (response->status < 400) {
        log_error("%s", err.message);
        response->status = 500;
        error_set(&err, "the server cannot keep the body: its log says why");
    }
    record(exchange);
    client_interrupt(exchange->client, response->status, err.message);
    exchange->has_unread_body = true;
    return false;
}

/* glibc would keep the many small blocks of a parsed document for good. */
static void return_free_memory(void) {
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}

static bool call_handler(struct exchange *exchange, struct error *err) {
    struct request *request = &exchange->request;
    struct response *response = &exchange->response;
    bool is_stranger = exchange->route->access == ACCESS_PAGE && !request->project;
    if (interrupt_signal())
        return refuse(response, 503, err, "the server is stopping: try again");
    bool ok =
        spool_read(&exchange->body, &request->body, err) &&
        (is_stranger ? page_demand_sign_in : exchange->route->handle)(request, response, err) &&
        buffer_check(&response->body, err);
    buffer_release(&request->body);
    if (exchange->body.size > LARGE_BODY)
        return_free_memory();
    spool_release(&exchange->body);
    return ok;
}

static bool answer(struct exchange *exchange) {
    struct dispatcher *dispatcher = exchange->dispatcher;
    struct error err;
    if (!client_enter(exchange->client, PHASE_WORKING))
        return false;
    if (exchange->is_refused)
        return send_response(exchange);
    /* What reads no project is cheap, and /healthz should answer however busy the rest is. */
    if (exchange->request.project)
        exchange->request.turns =
            is_upload(exchange) ? &dispatcher->upload_turns : &dispatcher->read_turns;
    request_resume_turn(&exchange->request);
    if (!call_handler(exchange, &err))
        reply_with_error(&exchange->response, &err);
    bool ok = send_response(exchange);
    request_pause_turn(&exchange->request);
    return ok;
}

static struct exchange *new_exchange(struct dispatcher *dispatcher,
                                     struct MHD_Connection *connection, const char *method,
                                     const char *path) {
    struct exchange *exchange = client_of(connection) ? malloc(sizeof *exchange) : NULL;
    if (exchange)
        *exchange = (struct exchange){
            .dispatcher = dispatcher,
            .client = client_of(connection),
            .method = method,
            .path = path,
            .started = clock_seconds(),
            .request = {.service = dispatcher->service, .connection = connection},
            .response = {.status = 200, .content_type = "application/json"},
            .body = {.folder = dispatcher->backlog.folder},
        };
    return exchange;
}

/* Called with the headers, with each piece of the body, and at its end. MHD_NO hangs up. */
static enum MHD_Result on_request(void *context, struct MHD_Connection *connection,
                                  const char *path, const char *method, const char *version,
                                  const char *bytes, size_t *size, void **state) {
    (void)version;
    bool ok;
    if (!*state) {
        *state = new_exchange(context, connection, method, path);
        ok = *state && take_headers(*state);
    } else if (*size > 0) {
        ok = take_bytes(*state, bytes, *size);
        *size = 0;
    } else {
        ok = answer(*state);
    }
    return ok ? MHD_YES : MHD_NO;
}

static void *on_first_line(void *context, const char *address, struct MHD_Connection *connection) {
    (void)context;
    (void)address;
    if (client_of(connection))
        client_enter(client_of(connection), PHASE_HEADERS);
    return NULL;
}

static void on_completed(void *context, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode how) {
    (void)connection;
    struct dispatcher *dispatcher = context;
    struct exchange *exchange = *state;
    if (!exchange)
        return;
    reply_finish(&dispatcher->backlog, exchange->held);
    spool_release(&exchange->body);
    buffer_release(&exchange->response.body);
    arena_release(&exchange->request.arena);
    if (exchange->has_unread_body)
        client_linger(exchange->client);
    client_enter(exchange->client,
                 how == MHD_REQUEST_TERMINATED_COMPLETED_OK ? PHASE_BETWEEN : PHASE_DROPPED);
    free(exchange);
    *state = NULL;
}

static void on_connection(void *context, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode event) {
    struct dispatcher *dispatcher = context;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *client = clients_add(
            &dispatcher->clients,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*client)
        client_remove(*client);
}

/* More would finish no sooner, and would starve the thread that brings a history up to date. */
static unsigned reads_at_once(void) {
    long cores = sysconf(_SC_NPROCESSORS_ONLN);
    return cores > 0 && cores < MOST_READS_AT_ONCE ? (unsigned)cores + 1 : MOST_READS_AT_ONCE;
}

bool dispatcher_start(struct dispatcher *dispatcher, struct service *service,
                      const char *spool_folder, int listener, struct error *err) {
    const struct server_limits *limits = &service->config->limits;
    *dispatcher = (struct dispatcher){
        .service = service,
        .clients = {.service = service, .lock = PTHREAD_MUTEX_INITIALIZER},
        .rates = {.lock = PTHREAD_MUTEX_INITIALIZER},
        .backlog = {.folder = spool_folder},
    };
    if (sem_init(&dispatcher->read_turns, 0, reads_at_once()) != 0 ||
        sem_init(&dispatcher->upload_turns, 0, UPLOADS_AT_ONCE) != 0)
        return fail_errno(err, "cannot start the server");
    /* libmicrohttpd hangs up without a word, so its limits lie behind those of clients.c. */
    // clang-format off
    dispatcher->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_THREAD_PER_CONNECTION | MHD_USE_ITC,
        0, NULL, NULL, on_request, dispatcher,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, limits->connections + CLOSING_CONNECTIONS,
        MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)ceil(limits->idle_seconds) + 2,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, (size_t)HEADER_BYTES,
        MHD_OPTION_THREAD_STACK_SIZE, (size_t)STACK_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, dispatcher,
        MHD_OPTION_URI_LOG_CALLBACK, on_first_line, dispatcher,
        MHD_OPTION_NOTIFY_COMPLETED, on_completed, dispatcher,
        MHD_OPTION_END);
    // clang-format on
    return dispatcher->daemon || fail_errno(err, "cannot start the server");
}

void dispatcher_drain(struct dispatcher *dispatcher) {
    dispatcher->draining = true;
    /* It may not be closed while the daemon runs, and left alone it would go on queueing clients.
     */
    int listener = MHD_quiesce_daemon(dispatcher->daemon);
    if (listener >= 0)
        shutdown(listener, SHUT_RDWR);
}

void dispatcher_stop(struct dispatcher *dispatcher) {
    if (!dispatcher->daemon)
        return;
    dispatcher_drain(dispatcher);
    MHD_stop_daemon(dispatcher->daemon);
    sem_destroy(&dispatcher->read_turns);
    sem_destroy(&dispatcher->upload_turns);
    dispatcher->daemon = NULL;
}
