/* `wick watch`: measuring each new commit of a remote (docs/watch.md). */
#pragma once

#include "engine/client/client.h"
#include "engine/job.h"
#include "reports/render.h"
#include "store/watching.h"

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

/* Asking a remote what it has, and fetching it as `git fetch` would: into refs/remotes/ and
 * refs/tags/. The data branch is left out. */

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
