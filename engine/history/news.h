/* Change points as the webhooks tell of them. */
#pragma once

#include "core/model/history.h"
#include "engine/webhook/event.h"

/* Whether the change is among the last points of its series, where it can be news. */
bool change_is_recent(const struct series *series, const struct change *change);
/* The result points into the history, and not into the series. */
bool change_describe(struct arena *arena, const struct history *history,
                     const struct series *series, const struct change *change,
                     struct announced_change *news, struct error *err);
