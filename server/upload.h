/* The body of an upload, from bytes to results. It touches neither the network nor a store. */
#pragma once

#include "core/model/comparison.h"
#include "core/model/record.h"

enum upload_kind {
    UPLOAD_RUNS_JSON, /* one run, or the output of `wick export` */
    UPLOAD_RUN_FILE,
    UPLOAD_COMPARISON,
};

struct upload {
    struct run *runs;
    size_t run_count;
    struct comparison *comparisons; /* each has an id */
    size_t comparison_count;
    bool is_bundle; /* its runs are still in the body, and are read as they are stored */
    const struct record *record; /* may be NULL */
    bool too_large;              /* set if that is why reading failed */
};

/* `limit` is the largest body that is allowed. It also bounds what a body may unpack to, and so
 * the memory that reading it takes. */
bool upload_read(struct arena *arena, enum upload_kind kind, const char *bytes, size_t size,
                 size_t limit, struct upload *upload, struct error *err);

/* A hash of everything that the comparison holds. */
bool comparison_digest(const struct comparison *comparison, struct digest *digest,
                       struct error *err);

/* Bounds on the parts of an upload. What is stored stays for good, so nothing may get in that would
 * make every later read of its project slow, or too large to answer.
 * Sets the upload's too_large, unless memory ran out. */
bool upload_check_bounds(struct upload *upload, struct error *err);
