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
/* How to build a commit to compare with `head`. It takes the head's config if it has no usable
 * one; `notes` then says so. Its overlay is left to plan_overlay. */
bool plan_base(struct job *job, struct arena *arena, const char *sha,
               const struct build_request *head, struct build_request *request,
               struct strings *notes, struct error *err);

/* Gives a planned commit the `overlay` of another config, with the files of `source`. */
bool plan_overlay(struct arena *arena, struct build_request *request, const struct config *newer,
                  const char *source, struct error *err);

/* gate.anchor: a fixed point in the past, against which slow creep adds up.
 * The anchor's revision, or the highest version among the matching tags that the head descends
 * from. `*name` is NULL when no tag is such. */
bool anchor_find(struct repo *repo, struct arena *arena, const char *anchor, const char *head_sha,
                 bool head_is_dirty, const char **name, struct commit *commit, struct error *err);

/* The policy with the anchor's threshold for time, and no acceptances. Thresholds by name stay. */
bool anchor_policy(struct arena *arena, const struct policy *policy, struct policy *out,
                   struct error *err);
