/* Exchanging runs and comparisons with a server (docs/sync.md). */
#pragma once

#include "engine/client/client.h"
#include "store/store.h"

enum direction { DIRECTION_FETCH = 1, DIRECTION_SEND = 2, DIRECTION_BOTH = 3 };

struct tally {
    size_t received;
    size_t sent;
};

struct exchange_result {
    struct tally runs;
    struct tally comparisons;
    struct strings skipped; /* "runs/ID: why", for each that is damaged or was refused */
    bool is_read_only;      /* there was something to send, and no token that may write */
};

/* Transfers what the other side lacks. What is skipped is logged as a warning, and is no failure.
 * After a failure, `result` still says what was done, and a later exchange does the rest. */
bool exchange_results(const struct client *client, struct arena *arena, struct store *store,
                      enum direction direction, struct exchange_result *result, struct error *err);

/* For a caller that is meant to send: a token that may not is a failure. */
bool exchange_upload(const struct client *client, struct store *store, struct error *err);
