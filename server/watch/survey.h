/* Which commits are new. For each branch and tag, the store has the last commit that was dealt
 * with; all the rest is worked out anew from the graph, so no push can leave it stale. */
#pragma once

#include "server/watch/watch.h"

struct survey {
    struct job *job; /* its repository and store are open */
    struct arena *arena;
    const struct watch_request *request;
    const struct remote_view *view;

    const struct ref *main; /* the branch that the history follows; may be NULL */
    struct refs reached;    /* how far each ref had been dealt with */
    struct refs moved;      /* the watched refs that are elsewhere now, the most urgent first */
};

/* Fills the last three fields. At a first start, it records what is there as dealt with, except
 * for the tip of the main branch. */
bool survey_take(struct survey *survey, struct error *err);
/* The commits of a moved ref that wait, oldest first. */
bool survey_new_commits(const struct survey *survey, const struct ref *ref, struct strings *shas,
                        struct error *err);

/* "main", "v1.0" */
const char *ref_short_name(const struct ref *ref);
bool ref_is_tag(const struct ref *ref);
