/* The machine that does the measuring. */
#pragma once

#include "core/model/run.h"

/* Describes this machine, chooses the idlest allowed CPU, and tries out pinning and priority, so
 * that the testbed says what was really granted. The compiler and flags are left to the builds. */
bool machine_probe(struct arena *arena, struct testbed *testbed, struct error *err);

/* Clock ticks of all CPUs since boot, for the share that the hypervisor took. Zero if unknown. */
struct cpu_ticks {
    uint64_t total;
    uint64_t stolen;
};
struct cpu_ticks machine_ticks(void);
