/* A move at the newest commits, too young to be a change point. */
#pragma once

#include "core/model/history.h"

/* Whether the series' last few points lie beyond the noise of those before them. It may be a spike,
 * so it blocks nothing and raises no alert. Of several machines, it gives the largest move. */
bool series_find_unconfirmed(const struct history *history, const struct series *series,
                             struct change *change);
