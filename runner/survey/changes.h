/* Which data differs between two builds, and which addresses may lead to it. */
#pragma once

#include "runner/survey/places.h"

/* Pairs the pieces of two files that are understood, and marks their changed data. `*is_bounded` is
 * false if that may be read without an address that `changes_may_reach`, other than by its name. */
bool changes_mark(struct arena *arena, struct places *base, struct places *head, bool *is_bounded,
                  struct error *err);

/* Whether they are equally far into twins, whatever those hold. */
bool changes_correspond(const struct places *base, uint64_t old, const struct places *head,
                        uint64_t new);
/* Whether changed data lies there. */
bool changes_hold(const struct places *places, uint64_t address);
/* Whether whoever has that address may read changed data through it. One that `is_handed_on` as
 * it is, and lies in a string, is not biased. */
bool changes_may_reach(const struct places *places, uint64_t address, bool is_handed_on);
