#include "server/rates.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "server/clients.h"

#include <math.h>
#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

/* A client may use this many seconds' allowance at once. */
enum { BURST_SECONDS = 60 };

/* A proxy on this machine speaks for the address that it added last. */
static struct digest client_of(const struct request *request) {
    if (request->token)
        return hash_bytes(request->token->id, strlen(request->token->id));
    struct address_text peer = address_format(
        MHD_get_connection_info(request->connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)
            ->client_addr);
    const char *forwarded = request_header(request, "X-Forwarded-For");
    if (forwarded &&
        (text_starts_with(peer.text, "127.") || text_starts_with(peer.text, "[::1]"))) {
        const char *last = strrchr(forwarded, ',');
        last = last ? last + 1 + strspn(last + 1, " ") : forwarded;
        return hash_bytes(last, strlen(last));
    }
    const char *port = strrchr(peer.text, ':');
    return hash_bytes(peer.text, port ? (size_t)(port - peer.text) : strlen(peer.text));
}

bool rates_admit(struct rates *rates, struct request *request, struct response *response,
                 struct error *err) {
    unsigned limit = request->service->config->limits.requests_per_minute;
    struct digest client = client_of(request);
    struct rate_slot *slot =
        &rates->slots[strtoul(client.hex + sizeof client.hex - 8, NULL, 16) % RATE_SLOTS];
    pthread_mutex_lock(&rates->lock);
    double now = clock_seconds();
    if (!text_equal(slot->client.hex, client.hex))
        *slot = (struct rate_slot){client, now};
    double debt = fmax(slot->rested_at - now, 0) + 60.0 / limit;
    if (debt <= BURST_SECONDS)
        slot->rested_at = now + debt;
    pthread_mutex_unlock(&rates->lock);
    if (debt <= BURST_SECONDS)
        return true;
    response_add_header(response, "Retry-After",
                        arena_format(&request->arena, "%.0f", ceil(debt - BURST_SECONDS)));
    return refuse(response, 429, err,
                  "this %s has made over %u requests a minute: slow down, or ask the server's "
                  "operator to raise limits.requests_per_minute",
                  request->token ? "token" : "address", limit);
}
