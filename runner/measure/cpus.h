/* The CPUs that this wick measures on. Other wicks on the machine keep off them while they can. */
#pragma once

#include "core/base/lanes.h"

/* Claims the idlest allowed CPU that no other wick has claimed, or else chooses the idlest of all.
 * An earlier claim ends. `*home` is -1 where a process cannot be pinned. */
bool cpus_claim_home(int *home, struct error *err);

/* Fills `cpus` with the home, then with further CPUs that no other wick has now, one for each
 * physical core. They are this wick's until the next call. Returns how many there are. */
unsigned cpus_borrow(int cpus[MOST_LANES]);
void cpus_give_back(void);

/* The home too. */
void cpus_release(void);
