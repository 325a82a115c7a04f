/* A run as on a machine that lacks some files, which costs the user none of them.
 *
 * The list has a time in seconds since 1970, the paths to hide, an empty item, the expendable
 * paths, and another empty item. Each item ends with a NUL, and no path has a link. What is hidden
 * seems not to exist, and cannot be made. A program that thinks itself new may set up its data
 * afresh, so any other file that is older than the time can only be added to, unless it is
 * expendable. */
#pragma once

#include "calls.h"
#include "records.h"

#include <stdint.h>
#include <stdio.h>
#include <sys/types.h>

bool pretence_read(FILE *list);
bool pretence_is_wanted(void);

/* A process that has stopped at a call. */
struct request {
    pid_t pid;
    const struct call *call;
    uint64_t flags;     /* of one that opens */
    const char *path;   /* absolute */
    const char *source; /* what a rename takes away; else NULL */
};

/* Whether it has answered the call in the kernel's place, and told `record` why. */
bool pretence_answer(const struct request *request,
                     void (*record)(enum record kind, pid_t pid, const char *path));
/* The same, for a call to a server. That may have data to lose too. */
bool pretence_answer_connection(pid_t pid);
