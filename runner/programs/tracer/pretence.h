/* A run as on a machine that lacks some files, which costs the user none of them.
 *
 * What is hidden seems not to exist, and cannot be made. A program that thinks itself new may set
 * up its data afresh, so no other old file can be written, replaced or removed, unless it is
 * expendable.
 *
 * The list has a head, the paths to hide, an empty item, the expendable paths, and another empty
 * item. Each item ends with a NUL, and no path has a link. The head has four numbers: the time, in
 * seconds since 1970, before which an old file was born; the time since which one must have changed
 * to be taken for a log, which may grow; 1 if no server may be called; and 1 if an old file may be
 * opened for both reading and writing, as databases are. */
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
