/* A server's counters, for Prometheus. Labels come from the table of routes and never from a
 * request, so they are few, and name no project. Any thread may call these. */
#pragma once

#include "server/routes.h"

enum counter {
    COUNTER_RUNS_ADDED,
    COUNTER_CONNECTIONS_OPENED,
    COUNTER_CONNECTIONS_CLOSED,
    COUNTER_CONNECTIONS_TIMED_OUT,
    COUNTER_CONNECTIONS_DISPLACED,
    COUNTERS
};

/* NULL when memory runs out. The caller frees it with free. */
struct metrics *metrics_new(void);

void metrics_count(struct metrics *metrics, enum counter counter, size_t amount);
/* `route` is NULL for a request that matched none. */
void metrics_count_request(struct metrics *metrics, const struct route *route, unsigned status,
                           double seconds);
void metrics_write(struct metrics *metrics, struct buffer *out);
