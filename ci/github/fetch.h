/* Getting from `origin` what a CI checkout lacks: by default it has one commit and no tags. No
 * branch, working file or setting of the checkout is changed. */
#pragma once

#include "core/git/git.h"

/* Lets git use GITHUB_TOKEN for GITHUB_SERVER_URL, so that the checkout need not keep a token
 * where the benchmarks' code could read it. The arena must outlive the repository. */
bool fetch_use_job_token(struct repo *repo, struct arena *arena, struct error *err);

/* Reads a commit, which is fetched if it is absent. */
bool fetch_commit(struct repo *repo, struct arena *arena, const char *sha, struct commit *commit,
                  struct error *err);
/* The SHA at the tip of a branch, with that commit present. */
bool fetch_branch(struct repo *repo, struct arena *arena, const char *branch, const char **sha,
                  struct error *err);
/* Deepens the history until the merge base is certain. `*sha` is NULL if there is none. */
bool fetch_merge_base(struct repo *repo, struct arena *arena, const char *one, const char *other,
                      const char **sha, struct error *err);

/* Appends the names of origin's tags; in a full clone that cannot ask origin, of its own. */
bool fetch_tag_names(struct repo *repo, struct arena *arena, struct strings *names,
                     struct error *err);
/* Fetches a tag unless it is there, and reads its commit. */
bool fetch_tag(struct repo *repo, struct arena *arena, const char *name, struct commit *commit,
               struct error *err);
/* Makes `wanted` available as an anchor or reference of `head`: a SHA, a tag, a branch, or for a
 * pattern the highest matching tag that `head` descends from. Nothing to fetch is no failure. */
bool fetch_landmark(struct repo *repo, struct arena *arena, const char *wanted, const char *head,
                    struct error *err);
