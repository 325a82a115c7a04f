/* What the kernel says of the machine that does the measuring. */
#pragma once

#include "core/base/error.h"

#include <stddef.h>
#include <stdint.h>

/* Adds `sign` times each CPU's idle clock ticks since boot. */
void machine_add_idle_ticks(int64_t *idle, size_t cpu_count, int sign);

/* The first CPU of the physical core that this one is part of. */
int machine_core_of(int cpu);

/* The bytes that processes could still take, also within this container; 0 if unknown. */
double machine_free_memory(void);

/* Whether there are several CPUs, and a measured process would have none of them to itself. It
 * spins for a moment to find out. */
bool machine_is_crowded(bool *is_crowded, struct error *err);
