/* The slowdowns that a comment showed, as text to hide in that comment. The accepting label covers
 * these and no more, so that a further slowdown blocks again. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/comparison.h"
#include "core/model/policy.h"

enum { LONGEST_SLOWDOWNS = 12000 };

/* Base64 of at most LONGEST_SLOWDOWNS bytes. Slowdowns that are too many to list become one entry
 * for every benchmark, with the largest amount. */
bool slowdowns_encode(struct arena *arena, const struct comparison *comparison, const char **text,
                      struct error *err);
/* Appends an acceptance, with that reason, for each slowdown. */
bool slowdowns_decode(struct arena *arena, const char *text, const char *reason,
                      struct acceptances *list, struct error *err);
