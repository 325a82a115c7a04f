/* Starting a child process. For core/base/process.c alone. */
#pragma once

#include "core/base/process.h"

#include <sys/types.h>

/* stdin, stdout, stderr, the request, the reply, and the two ends by which turns come and go. */
enum { CHILD_DESCRIPTORS = 7 };

/* Starts the child in a new process group, with descriptors[i] as its descriptor i (-1: none).
 * All of them must be CHILD_DESCRIPTORS or higher. `started` is the moment just before.
 * The guard must have been started. */
bool spawn(const struct process_options *options, const int descriptors[CHILD_DESCRIPTORS],
           pid_t *pid, double *started, struct error *err);
