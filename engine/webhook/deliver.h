/* Sending messages, and emptying the outbox. Nothing here needs a repository. */
#pragma once

#include "engine/webhook/target.h"
#include "store/outbox.h"

#include <stdint.h>

enum failure_kind {
    FAILURE_UNREACHABLE, /* no reply, a server error or a rate limit: other messages wait too */
    FAILURE_REFUSED,     /* this message, or the settings, may be at fault */
    FAILURE_GONE,        /* the service says never to try again */
};

struct delivery_failure {
    enum failure_kind kind;
    double retry_after; /* seconds that the service asked for; 0: none */
};

/* Sends one event, with a few attempts. The error holds neither the URL nor the secret. */
bool deliver_event(const struct target *target, const char *id, const char *event,
                   struct delivery_failure *failure, struct error *err);

struct delivery_totals {
    size_t delivered;
    size_t dropped;
    size_t waiting;  /* afterwards */
    size_t stranded; /* those of the waiting whose targets have no URL here */
};

/* Sends what is due, oldest first. A failed delivery is logged and counted; only trouble with the
 * store is an error. Several processes may do this at once. */
bool deliver_outbox(struct store *store, const struct targets *targets,
                    struct delivery_totals *totals, struct error *err);

/* Signatures of the Standard Webhooks scheme.
 * Appends the value of the webhook-signature header. `secrets` is one "whsec_BASE64", or several
 * with spaces between while one replaces another. Errors do not quote it. */
bool signature_add(struct buffer *out, const char *secrets, const char *id, int64_t timestamp,
                   const char *body, struct error *err);
