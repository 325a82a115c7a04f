/* HTTP: from libmicrohttpd's callbacks to the routes' handlers. */
#pragma once

#include "server/clients.h"
#include "server/rates.h"
#include "server/reply.h"

#include <semaphore.h>

struct dispatcher {
    struct service *service;
    struct clients clients;
    struct rates rates;
    struct reply_backlog backlog;
    /* Only so many handlers run at once, which bounds their memory. */
    sem_t read_turns;
    sem_t upload_turns;
    atomic_bool draining;
    struct MHD_Daemon *daemon;
};

/* Serves the listening socket from new threads. The caller closes it after dispatcher_stop. */
bool dispatcher_start(struct dispatcher *dispatcher, struct service *service,
                      const char *spool_folder, int listener, struct error *err);
/* Takes no more connections, and closes each open one after its next response. */
void dispatcher_drain(struct dispatcher *dispatcher);
/* Cuts off what is left, and waits for the threads. */
void dispatcher_stop(struct dispatcher *dispatcher);
