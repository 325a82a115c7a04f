/* The machine behind one run. */
#pragma once

#include "store/store.h"

/* In full, unlike a history's testbeds, which merge machines that differ only in kernel, flags or
 * pinning. It is zeroed if there is no such run. */
bool store_load_testbed(struct store *store, struct arena *arena, const char *run_id,
                        struct testbed *testbed, struct error *err);
