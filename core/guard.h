/* The guard: a sleeping process that ends wick's children once wick has ended, in whatever way,
 * SIGKILL included. For core/process.c and core/spawn.c alone. */
#pragma once

#include "core/process.h"

/* Starts the guard, unless this process has one. */
bool guard_start(struct error *err);
/* Called by a new child that leads its process group, before its exec. Makes system calls only. */
void guard_enlist(enum process_daemons daemons);
/* Called before that child is reaped, after which its id may name another group. */
void guard_discharge(void);
