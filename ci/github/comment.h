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
    double id;             /* 0: there is no comment yet */
    const char *slowdowns; /* as in slowdowns.h; may be NULL */
};

bool comment_find(struct api *api, struct arena *arena, struct comment_place place,
                  struct comment *comment, struct error *err);

/* Updates the comment, or creates it. `link` may be NULL. */
bool comment_post(struct api *api, struct comment_place place, const struct report *report,
                  const char *link, struct error *err);

/* The slowdowns that a comment showed, as text to hide in that comment. The accepting label covers
 * these and no more, so that a further slowdown blocks again. */

enum { LONGEST_SLOWDOWNS = 12000 };

/* Base64 of at most LONGEST_SLOWDOWNS bytes. Slowdowns that are too many to list become one entry
 * for every benchmark, with the largest amount. */
bool slowdowns_encode(struct arena *arena, const struct comparison *comparison, const char **text,
                      struct error *err);
/* Appends an acceptance, with that reason, for each slowdown. */
bool slowdowns_decode(struct arena *arena, const char *text, const char *reason,
                      struct acceptances *list, struct error *err);
