/* Webhook messages that wait for delivery, and the record of what has been announced. Times are
 * in seconds since 1970. */
#pragma once

#include "store/store.h"

struct outbox_message {
    const char *target; /* a webhook's name, never its URL */
    const char *id;
    const char *event; /* JSON */
};

/* A message that already waits for that target adds nothing. */
bool outbox_add(struct store *store, const struct outbox_message *message, int64_t now,
                struct error *err);
/* The oldest `limit` of a target's messages that are due. */
bool outbox_due(struct store *store, struct arena *arena, const char *target, int64_t now,
                size_t limit, struct outbox_message **messages, size_t *count, struct error *err);
/* Keeps other processes off a message until `until`. `*claimed` is false if one was quicker. */
bool outbox_claim(struct store *store, const struct outbox_message *message, int64_t now,
                  int64_t until, bool *claimed, struct error *err);
bool outbox_postpone(struct store *store, const struct outbox_message *message, int64_t until,
                     struct error *err);
bool outbox_remove(struct store *store, const struct outbox_message *message, struct error *err);
/* Drops the messages made before `cutoff`. */
bool outbox_expire(struct store *store, int64_t cutoff, size_t *dropped, struct error *err);
/* A NULL target counts those of all. */
bool outbox_count(struct store *store, const char *target, size_t *count, struct error *err);

/* That an audience was told of a finding, such as one benchmark's regression, at a commit. */
struct announcement {
    const char *audience;
    const char *finding;
    const char *place;
    double size; /* finite */
};

bool announcement_add(struct store *store, const struct announcement *announcement,
                      struct error *err);
/* The places where the audience was told of that finding, at that size or a larger one. */
bool announcement_places(struct store *store, struct arena *arena,
                         const struct announcement *announcement, struct strings *places,
                         struct error *err);
