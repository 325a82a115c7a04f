/* The branch that the trend follows. */
#pragma once

#include "core/git/git.h"

struct branch {
    const char *name;
    const char *tip; /* a SHA; NULL in a repository that has no commit yet */
};

/* `wanted` is a branch, here or on origin, or any revision. For NULL it is origin's default
 * branch, else main, else master, else HEAD. */
bool branch_find(struct repo *repo, struct arena *arena, const char *wanted, struct branch *branch,
                 struct error *err);

/* Whether the commit is on that branch. It is not known for one that has yet to be pushed, since
 * that may still be rewritten, nor where the clone cannot tell. */
enum run_line branch_line_of(struct repo *repo, const char *wanted, const char *sha);
