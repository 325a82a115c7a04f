/* One measurement at a time among the watchers of a machine, whichever users they run as. */
#pragma once

#include "core/base/error.h"

struct machine_lock {
    int descriptor;
};

/* Waits for its turn. The lock ends with the process, however that ends. */
bool machine_lock_take(struct machine_lock *lock, struct error *err);
void machine_lock_release(struct machine_lock *lock);
