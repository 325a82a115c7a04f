/* Commit statuses. A configuration's context is "wick", or "wick/NAME". */
#pragma once

#include "ci/github/api.h"
#include "ci/github/saved.h"

/* These two append a status as JSON. `link` may be NULL. */
void status_write(struct buffer *out, const char *name, const char *state, const char *description,
                  const char *link);
void status_write_verdict(struct buffer *out, const struct report *report, const char *link);

bool status_post(struct api *api, const char *sha, const struct buffer *status, struct error *err);
bool status_post_verdict(struct api *api, const char *sha, const struct report *report,
                         const char *link, struct error *err);

/* For a configuration without a comment: what the label covered when it was added at this commit,
 * for slowdowns_decode. NULL if it was not added there. */
bool status_find_slowdowns(struct api *api, struct arena *arena, const char *sha, const char *name,
                           const char **slowdowns, struct error *err);

/* What a configuration's newest status on a pull request's head says. */
struct standing {
    bool is_pending;
    bool has_verdict; /* on this pull request; the rest is set only then */
    bool had_label;
    const char *verdict;  /* as in the report */
    enum outcome outcome; /* OUTCOME_PASS for anything that did not fail the job */
};

bool status_find_standing(struct api *api, struct arena *arena, const char *sha, const char *name,
                          unsigned pull, struct standing *standing, struct error *err);
