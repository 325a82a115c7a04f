/* `wick init`: writes what a repository needs for a gate, and overwrites nothing. */
#pragma once

#include "engine/job.h"

struct init_result {
    struct strings written; /* paths from the repository's root */
    struct strings kept;    /* they were there already */
    struct strings notes;   /* what the user has to see to */
    const char *branch;     /* the default one */
};

/* `action` is as in engine/init/templates.h. The result is in the job's arena. */
bool init_repository(struct job *job, const char *action, struct init_result *result,
                     struct error *err);
