/* The two things that travel between a store and a server, as the bodies of requests. */
#pragma once

#include "core/base/buffer.h"
#include "store/server_lists.h"

struct payload {
    const char *id; /* under which the server listed it */
    const char *bytes;
    size_t size;
};

union contents {
    struct run run;
    struct comparison comparison;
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
