/* What a server on this machine runs, as far as /proc shows it to this user. */
#pragma once

#include "runner/survey/trace.h"

/* Appends an entry for the program that listens at a record_address, for its libraries, and for the
 * scripts and Python modules that its arguments name. `imports` gets the top-level names of the
 * modules that do not lie in its current folder. Where this user may not see who holds the socket,
 * each such process of the socket's owner is taken for it. */
bool listener_describe(struct arena *arena, const char *address, struct trace_log *log,
                       struct strings *imports, struct error *err);
