/* The guard: a sleeping process that ends wick's children once wick has ended, in whatever way,
 * SIGKILL included. */
#pragma once

#include "core/base/process.h"

#include <sys/types.h>

/* Kills the daemons that children have left so far, but for DAEMONS_STAY. */
void guard_end_daemons(void);

/* The rest is for running children. */

/* Starts the guard, unless this process has one. */
bool guard_start(struct error *err);
/* Called by a new child that leads its process group, before its exec. Makes system calls only. */
void guard_enlist(enum process_daemons daemons);
/* Called before that child is reaped, after which its id may name another group. */
void guard_discharge(void);
/* The lane whose child, other than DAEMONS_STAY, the process descends from. -1 for none, and for
 * another user's process. */
int guard_lane_of(pid_t pid);
