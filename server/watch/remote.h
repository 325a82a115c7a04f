/* Asking a remote what it has, and fetching it as `git fetch` would: into refs/remotes/ and
 * refs/tags/. The data branch is left out. */
#pragma once

#include "core/git/git.h"
#include "store/watching.h"

#define BRANCH_PREFIX "refs/heads/"
#define TAG_PREFIX "refs/tags/"

struct remote_view {
    struct refs refs;   /* branches, then tags, by name; a tag's SHA is of what it leads to */
    const char *head;   /* the name of the default branch, with its prefix; may be NULL */
    struct digest hash; /* of all that */
};

bool remote_check(struct repo *repo, struct arena *arena, const char *remote, struct error *err);
bool remote_look(struct repo *repo, struct arena *arena, const char *remote,
                 struct remote_view *view, struct error *err);
/* Commits may have arrived even if it fails, as when one ref cannot be written. */
bool remote_fetch(struct repo *repo, struct arena *arena, const char *remote, struct error *err);
/* git's own housekeeping, if it is due. wick's fetches leave it out. */
bool remote_tidy(struct repo *repo, struct error *err);

/* In a list that is ordered by name; NULL when absent. */
const struct ref *refs_find(const struct refs *refs, const char *name);
