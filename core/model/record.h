/* What people decided about results, such as that one is removed. A record is a small JSON object
 * that never changes, and travels wherever runs do. One of an unknown kind is kept and passed on.
 */
#pragma once

#include "core/base/buffer.h"
#include "core/base/hash.h"

#include <stdint.h>

enum { LARGEST_RECORD = 64 << 10 };

#define RECORD_REMOVAL "removal" /* its subject is the id of a run or of a comparison */

struct record {
    struct digest id; /* the hash of `json` */
    const char *kind;
    const char *subject; /* what it is about; its kind says what that means */
    int64_t made_at;
    const char *json; /* those three, and the fields of its kind */
};

/* Opens the object, to which the caller may add fields. */
void record_begin(struct buffer *json, const char *kind, const char *subject, int64_t made_at);
/* Closes it, and releases the buffer. The record lives in the arena. */
bool record_finish(struct buffer *json, struct arena *arena, struct record *record,
                   struct error *err);

/* Checks everything, since the bytes may come from anywhere. */
bool record_read(struct arena *arena, const char *bytes, size_t size, struct record *record,
                 struct error *err);
