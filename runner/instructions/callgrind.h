/* Runs a program under Valgrind's callgrind. Errors say what would make it work. */
#pragma once

#include "core/base/process.h"
#include "runner/instructions/profile.h"

#define CALLGRIND_MISSING "valgrind is not on PATH: install it (apt-get install valgrind)"

bool callgrind_is_installed(void);

/* Adds to `profile` the region that a worker marks while it answers `request`. Without a request,
 * adds all that the program and its children run. */
bool callgrind_run(struct arena *arena, struct process_options options, const char *request,
                   struct profile *profile, struct error *err);
