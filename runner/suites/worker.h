/* The runner's side of docs/protocol.md. */
#pragma once

#include "runner/suite.h"

extern const struct suite_kind worker_suite;

/* Runs prepared options as a worker with one request, given without its newline, and gives the
 * lines between "wick 1" and "end". A crash, a timeout, a `fail` line or no reply is an error. */
bool worker_ask(struct arena *arena, const struct process_options *options, const char *request,
                struct strings *lines, struct error *err);

/* What follows `word` and a space in a reply line; NULL for any other line. */
const char *worker_value(const char *line, const char *word);
