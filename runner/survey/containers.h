/* No trace sees into a container, or a daemon that wick did not start. But it shows when they open
 * a file of the checkout. Where none that holds code under test is opened, every commit gets the
 * same code: that of the image, or of the daemon. */
#pragma once

#include "runner/survey/trace.h"

/* Whether the suite's settings suggest that it hands work to either. */
bool suite_may_delegate(const struct suite *suite);
/* The program through which the run handed work to either; NULL if there is none. */
const char *trace_find_delegator(const struct trace *trace);

/* Whether code under test is among the files that the trace has, and those that were `opened`
 * meanwhile, to which it adds the former. Their paths are from the checkout's root. */
bool containers_find_own_code(struct arena *arena, const struct site *site,
                              const struct trace *trace, struct strings *opened, bool *is_found,
                              struct error *err);
/* Fails with the message for a trace that has a delegator, where none is. */
bool containers_refuse(const struct trace *trace, struct error *err);
