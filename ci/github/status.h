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
