/* Which commits an event asks to have compared. */
#pragma once

#include "ci/github/trigger.h"
#include "core/git/git.h"

/* Every commit named here is present in the repository. */
struct plan {
    /* Oldest first, and never empty. Each is compared with the one before it. */
    struct strings heads;
    const char *base;     /* what the first head is compared with; NULL when there is nothing */
    struct strings notes; /* what a reader of the report should know about this choice */
};

/* `limit` is the most heads that a push gives. */
bool plan_event(struct repo *repo, struct arena *arena, const struct trigger *event, unsigned limit,
                struct plan *plan, struct error *err);
