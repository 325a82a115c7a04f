/* `wick watch`: measuring each new commit of a remote (docs/watch.md). */
#pragma once

#include "engine/client/client.h"
#include "engine/job.h"
#include "reports/listing.h"

/* Patterns for short names, such as "main" and "v*". */
struct watch_choice {
    struct strings branches;
    struct strings tags;
    struct strings ignored;
};

struct watch_request {
    const char *remote; /* a name */
    struct watch_choice choice;
    struct project_address address; /* zeroed: upload nothing */
    double interval;                /* seconds between polls */
};

/* Polls until a signal arrives, which is no failure. Fails only for a mistake in the request or
 * the setting: any later trouble is logged, and tried again. */
bool watch_forever(struct job *job, const struct watch_request *request, struct error *err);

/* Polls once, deals with all that is new, and appends the verdicts to `out`. Fails if it leaves
 * a commit waiting. */
bool watch_once(struct job *job, const struct watch_request *request, struct buffer *out,
                struct render_options options, struct error *err);
