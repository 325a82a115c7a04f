/* Measuring many past commits. */
#pragma once

#include "engine/job.h"
#include "reports/render.h"

struct backfill_request {
    const char *range; /* "A..B": the first parents after A, up to B; NULL with `tags` */
    const char *tags;  /* a pattern */
    bool again;        /* also measure commits that already have results */
};

/* Measures each commit that has no results yet, oldest first, and goes on past those that fail.
 * Appends what became of each to `out`. Fails when it is interrupted, or when in the end no commit
 * has results. */
bool backfill(struct job *job, const struct backfill_request *request, struct buffer *out,
              struct render_options options, struct error *err);
