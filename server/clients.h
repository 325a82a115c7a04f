/* The open connections, and the limits on how many there are and how long each may take. When the
 * server is full, a newcomer displaces whoever has kept it waiting longest, so slow clients cannot
 * shut others out. Any thread may call these. */
#pragma once

#include "server/projects.h"

#include <pthread.h>
#include <sys/socket.h>

enum phase {
    PHASE_NEW,     /* it has not sent a whole line yet */
    PHASE_BETWEEN, /* kept open after a request */
    PHASE_HEADERS,
    PHASE_BODY,
    PHASE_UPLOAD,  /* a body with a write token */
    PHASE_WORKING, /* it waits for us, so it has no deadline */
    PHASE_SENDING,
    PHASE_DROPPED,
};

struct clients {
    struct service *service;
    pthread_mutex_t lock;
    struct client *list;
};

/* The socket must stay open until client_remove. NULL when memory runs out. */
struct client *clients_add(struct clients *clients, int socket);
void client_remove(struct client *client);

/* Entering the same phase again says that bytes have arrived. False once it has been dropped. */
bool client_enter(struct client *client, enum phase phase);
/* Refuses a request in the middle of its body, which libmicrohttpd cannot. */
void client_interrupt(struct client *client, unsigned status, const char *message);
/* Discards for a moment what the client is still sending. Closing at once would reset the
 * connection, and most clients would report that instead of the refusal. */
void client_linger(struct client *client);

/* Drops those that are past a deadline, and when `draining` also those with no request under way.
 * Returns how many are left. */
size_t clients_sweep(struct clients *clients, bool draining);

/* Socket addresses, and listening on one. */

struct address_text {
    char text[96];
};
/* "127.0.0.1:8080" or "[::1]:8080" */
struct address_text address_format(const struct sockaddr *address);

struct listener {
    int socket;                  /* the caller closes it; -1 after a failure */
    struct address_text address; /* with the port that was picked for port 0 */
    bool is_loopback;
};

/* `wanted` is HOST:PORT or [IPv6]:PORT. Without a host it is 127.0.0.1. */
bool address_listen(struct arena *arena, const char *wanted, struct listener *listener,
                    struct error *err);
