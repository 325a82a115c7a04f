/* Commit statuses. A configuration's context is "wick", or "wick/NAME". */
#pragma once

#include "ci/github/api.h"
#include "ci/github/saved.h"

struct status_target {
    const char *sha;
    const char *name; /* of the configuration */
    const char *link; /* may be NULL */
};

/* `description` is ASCII, of at most 140 bytes. */
bool status_post(struct api *api, struct status_target target, const char *state,
                 const char *description, struct error *err);
/* The final status, from the verdict. */
bool status_post_verdict(struct api *api, struct status_target target, const struct report *report,
                         struct error *err);
