/* Machines that are known by their clock: a testbed's `cpu` is then "3243 MHz, L3 32768 KiB". Many
 * report their current clock, so one machine has many such readings. */
#pragma once

#include "core/model/run.h"

#define CLOCK_UNIT " MHz"
enum { MOST_MEGAHERTZ = 20000 };

/* The readings of one machine. */
struct clocks {
    unsigned low;
    unsigned high;
};

/* The reading that starts `cpu`, which may be NULL, or 0. `*rest` is what else it says. */
unsigned clock_of(const char *cpu, const char **rest);
/* Whether the two may be of one machine. */
bool clocks_agree(struct clocks one, struct clocks other);
/* Gives the testbeds that are one machine, as far as all their readings tell, one `cpu`. */
bool clocks_unite(struct testbed *testbeds, size_t count, struct error *err);
