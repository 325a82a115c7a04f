/* Requests to one project of a `wick serve`. The token is in no message, and follows no redirect.
 */
#pragma once

#include "core/base/http.h"
#include "core/model/record.h"
#include "store/server_lists.h"

/* Where results go. */
struct project_address {
    const char *server; /* a URL; NULL: there is no server */
    const char *project;
};

/* Fails unless both are absent, or both are well formed. */
bool project_address_check(struct project_address address, struct error *err);

struct client {
    const char *server; /* without a closing slash */
    const char *project;
    const char *dashboard; /* its URL */
    const char *token;     /* NULL: none */
};

/* Takes the token from WICK_TOKEN, and warns if it would cross a network in the clear. Nothing is
 * sent. The client lives in the arena. */
bool client_open(struct arena *arena, struct project_address address, struct client *client,
                 struct error *err);
/* The URL of `path` under the project's API. NULL when memory runs out. */
const char *client_url(const struct client *client, struct arena *arena, const char *path);
/* The address of a comparison's page. It may be given a query or a fragment. Likewise. */
const char *client_comparison_page(const struct client *client, struct arena *arena,
                                   const char *id);

struct client_call {
    struct http_connection *connection;
    const char *path;          /* as in client_url; NULL counts as running out of memory */
    const char *type;          /* of the body, or without one, of the reply that is wanted */
    const struct buffer *body; /* NULL: GET */
};

/* Tries again while the server is away or busy. True for any reply, whatever its status. */
bool client_send(const struct client *client, struct arena *arena, const struct client_call *call,
                 struct http_response *response, struct error *err);
/* Fails unless the status is 2xx, and says what to do about it. */
bool client_check(const struct client *client, const struct http_response *response,
                  struct error *err);

/* Exchanging runs and comparisons with a server (docs/sync.md). */

enum direction { DIRECTION_FETCH = 1, DIRECTION_SEND = 2, DIRECTION_BOTH = 3 };

struct tally {
    size_t received;
    size_t sent;
};

struct exchange_result {
    struct tally runs;
    struct tally comparisons;
    struct tally records;
    struct strings skipped; /* "runs/ID: why", for each that is damaged or was refused */
    struct strings pages;   /* of the comparisons that were sent, oldest first */
    bool is_read_only;      /* there was something to send, and no token that may write */
};

/* Transfers what the other side lacks. What is skipped is logged as a warning, and is no failure.
 * After a failure, `result` still says what was done, and a later exchange does the rest. */
bool exchange_results(const struct client *client, struct arena *arena, struct store *store,
                      enum direction direction, struct exchange_result *result, struct error *err);

/* For a caller that is meant to send: a token that may not is a failure. */
bool exchange_upload(const struct client *client, struct store *store, struct error *err);

/* Exchanges the records alone, and fails unless the server has them all afterwards. */
bool exchange_records(const struct client *client, struct store *store, struct error *err);

/* The things that travel between a store and a server, as the bodies of requests. */

struct payload {
    const char *id; /* under which the server listed it */
    const char *bytes;
    size_t size;
};

union contents {
    struct run run;
    struct comparison comparison;
    struct record record;
};

struct payload_kind {
    const char *path; /* under the project; also the key of its lists and receipts */
    const char *type; /* the media type */
    enum listed_kind listed;
    bool (*pack)(struct store *store, struct arena *arena, const char *id, struct buffer *out,
                 struct error *err);
    /* Checks everything, including the id. */
    bool (*unpack)(struct arena *arena, const struct payload *payload, union contents *contents,
                   struct error *err);
    bool (*add)(struct store *store, const union contents *contents, struct error *err);
};

extern const struct payload_kind run_payloads;
extern const struct payload_kind comparison_payloads;

/* Sends many runs quickly, and sets the flag of each id that the server acknowledged. The others
 * are for the caller to send one by one, which tells what is wrong with them. */
bool bulk_send(const struct client *client, struct http_connection *connection, struct store *store,
               const struct strings *ids, bool *is_sent, struct error *err);
extern const struct payload_kind record_payloads;
