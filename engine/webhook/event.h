/* What there is to tell, in the JSON of docs/webhooks.md. That JSON is what the outbox keeps and
 * what a plain webhook receives; the chat flavours are made from it at delivery. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/history.h"

/* Of those that apply to a comparison, a webhook gets the first that it asked for. */
enum event_kind {
    EVENT_REGRESSION,
    EVENT_ERROR,
    EVENT_INCONCLUSIVE,
    EVENT_IMPROVEMENT,
    EVENT_PASS,
    EVENT_CHANGE_POINT,
    EVENT_KINDS
};

/* By kind; ends with NULL. */
extern const char *const event_names[];

/* A lasting step in one benchmark's history. */
struct announced_change {
    struct series_key key;
    struct change step;  /* its two levels are 0 when not known */
    const char *sha;     /* the first commit at the new level */
    const char *subject; /* may be NULL */
    /* Commits close to `sha`. As points arrive a step may be placed at a neighbour, and one that
     * was announced at any of these is not new. */
    struct strings nearby;
    const char *tag; /* of `sha`; may be NULL */
};

/* Either may be NULL. */
struct event_origin {
    const char *project;
    const char *link;
};

bool event_applies(enum event_kind kind, const struct comparison *comparison);
/* Whether an event of that kind is about this row. */
bool event_concerns(enum event_kind kind, const struct row *row);

/* Each appends an event of under 20 kB, which counts what it had to leave out. */
void event_write_comparison(struct buffer *out, enum event_kind kind,
                            const struct comparison *comparison, struct event_origin origin);
void event_write_changes(struct buffer *out, const struct announced_change *changes, size_t count,
                         struct event_origin origin);
void event_write_test(struct buffer *out, struct event_origin origin);
