/* A handler's response, handed to libmicrohttpd. */
#pragma once

#include "server/exchange.h"

#include <stdatomic.h>

/* Where responses wait for their clients: in memory up to a total, and beyond that in files. */
struct reply_backlog {
    const char *folder;
    atomic_size_t bytes;
};

/* Turns the response into the JSON of a failure, as request_handler describes. */
void reply_with_error(struct response *response, const struct error *err);

/* Takes the response's body. Pass `*held` to reply_finish once it has been sent or given up. */
bool reply_queue(struct reply_backlog *backlog, struct MHD_Connection *connection,
                 struct response *response, size_t *held, struct error *err);
void reply_finish(struct reply_backlog *backlog, size_t held);
