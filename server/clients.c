#include "server/clients.h"

#include "core/base/clock.h"
#include "core/base/units.h"
#include "server/metrics.h"

#include <microhttpd.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/socket.h>

enum {
    HEAD_START_SECONDS = 5,
    LINGER_SECONDS = 5,
    LINGER_SILENCE_MS = 1000,
    /* For a connection that was accepted just before the server began to stop. */
    FIRST_LINE_GRACE_SECONDS = 1,
};

struct client {
    struct clients *clients;
    struct client *next;
    int socket;
    enum phase phase;
    double since; /* the phase began */
    double heard; /* its last bytes arrived */
};

/* The connection is closed next, so a client with no room for this goes without. */
static void send_refusal(const struct client *client, unsigned status, const char *message) {
    struct buffer body = {0};
    struct buffer out = {0};
    error_write_json(&body, message);
    buffer_format(&out,
                  "HTTP/1.1 %u %s\r\nConnection: close\r\nContent-Type: application/json\r\n"
                  "X-Content-Type-Options: nosniff\r\n%sContent-Length: %zu\r\n\r\n%s",
                  status, MHD_get_reason_phrase_for(status),
                  status == 503 ? "Retry-After: 1\r\n" : "", body.size, buffer_text(&body));
    if (!body.failed && !out.failed)
        send(client->socket, out.data, out.size, MSG_DONTWAIT | MSG_NOSIGNAL);
    buffer_release(&body);
    buffer_release(&out);
}

/* Its thread wakes, finds the connection ended, and closes it. */
static void drop(struct client *client, unsigned status, const char *message) {
    if (client->phase != PHASE_BETWEEN && client->phase != PHASE_SENDING)
        send_refusal(client, status, message);
    shutdown(client->socket, SHUT_RDWR);
    client->phase = PHASE_DROPPED;
}

/* The lowest is displaced first. A transfer is worth more than a connection that has asked nothing.
 */
static double standing(const struct client *client) {
    bool transfers = client->phase == PHASE_UPLOAD || client->phase == PHASE_SENDING;
    return client->since + (transfers ? HEAD_START_SECONDS : 0);
}

static void make_room(struct clients *clients, struct client *newcomer) {
    struct client *loser = newcomer;
    size_t others = 0;
    for (struct client *each = clients->list; each; each = each->next) {
        others += each->phase != PHASE_DROPPED;
        if (each->phase != PHASE_DROPPED && each->phase != PHASE_WORKING &&
            (loser == newcomer || standing(each) < standing(loser)))
            loser = each;
    }
    if (others < clients->service->config->limits.connections)
        return;
    drop(loser, 503, "the server has too many connections: try again");
    metrics_count(clients->service->metrics, COUNTER_CONNECTIONS_DISPLACED, 1);
}

struct client *clients_add(struct clients *clients, int socket) {
    struct client *client = malloc(sizeof *client);
    if (!client)
        return NULL;
    pthread_mutex_lock(&clients->lock);
    double now = clock_seconds();
    *client = (struct client){clients, clients->list, socket, PHASE_NEW, now, now};
    make_room(clients, client);
    clients->list = client;
    pthread_mutex_unlock(&clients->lock);
    metrics_count(clients->service->metrics, COUNTER_CONNECTIONS_OPENED, 1);
    return client;
}

void client_remove(struct client *client) {
    struct clients *clients = client->clients;
    pthread_mutex_lock(&clients->lock);
    struct client **link = &clients->list;
    while (*link != client)
        link = &(*link)->next;
    *link = client->next;
    pthread_mutex_unlock(&clients->lock);
    metrics_count(clients->service->metrics, COUNTER_CONNECTIONS_CLOSED, 1);
    free(client);
}

bool client_enter(struct client *client, enum phase phase) {
    pthread_mutex_lock(&client->clients->lock);
    bool alive = client->phase != PHASE_DROPPED;
    client->heard = clock_seconds();
    if (alive && client->phase != phase) {
        client->phase = phase;
        client->since = client->heard;
    }
    pthread_mutex_unlock(&client->clients->lock);
    return alive;
}

void client_interrupt(struct client *client, unsigned status, const char *message) {
    if (client_enter(client, PHASE_SENDING))
        send_refusal(client, status, message);
}

void client_linger(struct client *client) {
    char discarded[16 * 1024];
    struct pollfd waiting = {.fd = client->socket, .events = POLLIN};
    double end = clock_seconds() + LINGER_SECONDS;
    shutdown(client->socket, SHUT_WR);
    while (clock_seconds() < end && poll(&waiting, 1, LINGER_SILENCE_MS) > 0)
        if (recv(client->socket, discarded, sizeof discarded, MSG_DONTWAIT) <= 0)
            break;
}

/* Fails with what to tell the client. libmicrohttpd notices one that stops reading. */
static bool check_deadline(const struct client *client, const struct server_limits *limits,
                           double now, struct error *err) {
    if (client->phase <= PHASE_HEADERS)
        return now - client->since <= limits->idle_seconds ||
               fail(err, "the request's headers took over %s",
                    units_format_duration(limits->idle_seconds).text);
    if (client->phase != PHASE_SENDING && now - client->heard > limits->idle_seconds)
        return fail(err, "the request's body stopped for over %s",
                    units_format_duration(limits->idle_seconds).text);
    return now - client->since <= limits->transfer_seconds ||
           fail(err, "the request's body took over %s",
                units_format_duration(limits->transfer_seconds).text);
}

static bool is_unused(const struct client *client, double now) {
    return client->phase == PHASE_BETWEEN ||
           (client->phase == PHASE_NEW && now - client->since > FIRST_LINE_GRACE_SECONDS);
}

size_t clients_sweep(struct clients *clients, bool draining) {
    size_t left = 0;
    struct error late;
    pthread_mutex_lock(&clients->lock);
    double now = clock_seconds();
    for (struct client *each = clients->list; each; each = each->next) {
        if (each->phase == PHASE_DROPPED)
            continue;
        if (draining && is_unused(each, now)) {
            drop(each, 503, "the server is stopping: try again");
        } else if (each->phase != PHASE_WORKING &&
                   !check_deadline(each, &clients->service->config->limits, now, &late)) {
            drop(each, 408, late.message);
            metrics_count(clients->service->metrics, COUNTER_CONNECTIONS_TIMED_OUT, 1);
        } else {
            left++;
        }
    }
    pthread_mutex_unlock(&clients->lock);
    return left;
}
