/* The benchmarks that fail now. A failure leaves no point, so no series shows it. */
#pragma once

#include "core/model/failure.h"
#include "engine/history/history.h"

/* Those on the main line that have had no result since, and are not gone from their suite. They
 * live in the arena. */
bool history_find_failures(const struct history *history, struct store *store, struct arena *arena,
                           struct failures *failures, struct error *err);
