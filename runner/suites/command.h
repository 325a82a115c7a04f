/* The option that `command:` and `harness:` suites share: `prepare`. */
#pragma once

#include "runner/suite.h"

bool command_suite_check(const struct suite *suite, struct error *err);
/* Before each run: arranges the site's strays, and runs the untimed `prepare` if there is one. */
bool command_suite_prepare(struct site *site, struct arena *arena, struct error *err);
/* Runs `prepare`, then gives the options for `line` as site_prepare does. */
bool command_suite_set_up(struct site *site, struct arena *arena, const char *line,
                          struct process_options *options, struct error *err);
