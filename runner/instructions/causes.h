/* Which functions, and which of their lines, account for the difference between two profiles. */
#pragma once

#include "core/model/comparison.h"
#include "runner/instructions/profile.h"

enum { MOST_CAUSES = 20 };

/* Largest change of own instructions first. The causes do not point into the profiles. */
bool causes_find(struct arena *arena, const struct profile *base, const struct profile *head,
                 struct cause **causes, size_t *count, struct error *err);
