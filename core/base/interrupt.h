/* Ctrl-C, SIGTERM and SIGHUP set a flag, so that work unwinds through its normal error paths. */
#pragma once

#include "core/base/error.h"

/* Called once, by main. Also makes a write to a closed pipe an ordinary error. */
bool interrupt_install(struct error *err);
/* The signal that arrived, or 0. A loop that goes on past failures must stop when it is set. */
int interrupt_signal(void);
/* Fails with "interrupted" once a signal has arrived. */
bool interrupt_check(struct error *err);
/* Sleeps; fails as soon as a signal arrives. */
bool interrupt_sleep(double seconds, struct error *err);
