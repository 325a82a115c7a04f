/* The runner's side of docs/protocol.md. */
#pragma once

#include "runner/suite.h"
#include "runner/suites/worker_reply.h"

extern const struct suite_kind worker_suite;

/* Runs prepared options as a worker with one request, given without its newline, and reads its
 * reply as worker_read_lines does. */
bool worker_ask(struct arena *arena, const struct process_options *options, const char *request,
                struct strings *lines, struct error *err);
