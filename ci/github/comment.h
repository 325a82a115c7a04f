/* A configuration's one comment on a pull request, known by a hidden marker and by its author. */
#pragma once

#include "ci/github/api.h"
#include "ci/github/saved.h"
#include "core/model/policy.h"

struct comment_place {
    unsigned pull;
    const char *name;   /* of the configuration */
    const char *author; /* a login; the token's own also counts, where GitHub tells it */
};

struct comment {
    double id; /* 0: there is no comment yet */
    /* Slowdowns, encoded; either may be NULL. */
    const char *shown;   /* in the comment's report */
    const char *covered; /* by the label, while it stays; without one, the same as shown */
};

bool comment_find(struct api *api, struct arena *arena, struct comment_place place,
                  struct comment *comment, struct error *err);

/* Updates the comment, or creates it unless the project is untouched. `link` may be NULL. */
bool comment_post(struct api *api, struct comment_place place, const struct report *report,
                  const char *link, struct error *err);

/* The slowdowns that a report showed, and what it left unmeasured, as text to hide in its comment
 * or status. The accepting label covers these and no more, so that a further slowdown blocks again.
 */

enum { LONGEST_SLOWDOWNS = 12000 };

/* Base64 of at most `limit` bytes, itself no more than LONGEST_SLOWDOWNS. Of too many, the worst
 * are kept. */
bool slowdowns_encode(struct arena *arena, const struct comparison *comparison, size_t limit,
                      const char **text, struct error *err);
/* Appends an acceptance, with that reason, for each slowdown. */
bool slowdowns_decode(struct arena *arena, const char *text, const char *reason,
                      struct acceptances *list, struct error *err);
