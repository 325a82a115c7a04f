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

/* Whether this process may use more than one. */
bool machine_has_several_cpus(void);

/* Whether the caller is the only thread on the whole machine that wants a CPU just now. */
bool machine_is_quiet(void);

/* Whether two of the CPUs that this process may use are idle; true if the kernel does not say. It
 * sleeps for a moment to find out. */
bool machine_has_two_free_cpus(bool *has_two, struct error *err);
