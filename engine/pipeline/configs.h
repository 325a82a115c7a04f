/* Which wick.yml builds which commit.
 *
 * A commit is built by its own, so that a change of build flags is measured like any other. The
 * working tree's stands in where a commit has none, and its uncommitted edits apply to commits that
 * share HEAD's. */
#pragma once

#include "engine/job.h"
#include "runner/build/build.h"

/* How to build one commit that is measured by itself. */
bool plan_single(struct job *job, struct arena *arena, const char *sha,
                 struct build_request *request, struct error *err);
/* How to build the head of a comparison; a NULL sha is the working tree. */
bool plan_head(struct job *job, struct arena *arena, const char *sha, struct build_request *request,
               struct error *err);
/* How to build a commit to compare with `head`. It takes the head's overlay, and the head's whole
 * config if it has no usable one; `notes` then says so. */
bool plan_base(struct job *job, struct arena *arena, const char *sha,
               const struct build_request *head, struct build_request *request,
               struct strings *notes, struct error *err);
