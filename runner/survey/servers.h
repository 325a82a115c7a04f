/* The servers that `prepare` leaves running. One that listens at a fixed place, and is started only
 * if it is not there, would answer for both sides. */
#pragma once

#include "runner/survey/trace.h"

/* Notes which code of the checkout's the servers in a trace of the site run. */
bool servers_remember(const struct site *site, const struct trace *trace, struct error *err);
/* Sets `*is_new` if the trace is the first to show that the suite makes do with a server that runs
 * other code, from another checkout. */
bool servers_find_sharing(const struct site *site, const struct trace *trace, bool *is_new,
                          struct error *err);
/* Called before `prepare`. For such a suite it ends the servers, so that each run gets its own. */
void servers_make_way(const struct site *site);
/* Ends every daemon, and forgets all this. */
void servers_end(void);
