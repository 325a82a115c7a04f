/* The limit on each client's requests. Any thread may call these. */
#pragma once

#include "server/exchange.h"

#include <pthread.h>

enum { RATE_SLOTS = 4096 };

/* A client that finds its slot taken starts afresh, so memory is fixed and nobody suffers for
 * another. Set the lock and zero the rest. */
struct rates {
    pthread_mutex_t lock;
    struct rate_slot {
        struct digest client;
        double rested_at; /* when it has its whole allowance again */
    } slots[RATE_SLOTS];
};

/* Counts the request against its token or, without one, its address. Refuses with 429. */
bool rates_admit(struct rates *rates, struct request *request, struct response *response,
                 struct error *err);
