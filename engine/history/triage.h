/* Triage in the store, where each entry is a record, and so travels with sync. */
#pragma once

#include "engine/history/history.h"
#include "judge/trend/alerts.h"

/* The entries about commits of the history. With a NULL history all of them, without indices.
 * One that this wick cannot read is left out. */
bool triage_load(struct store *store, struct arena *arena, const struct history *history,
                 struct triage_log *log, struct error *err);
/* Reads every series. */
bool alerts_load(struct store *store, struct arena *arena, const struct history *history,
                 struct alerts *alerts, struct error *err);

/* An entry that says this of the alert, now. Fails if the remark does not suit it. */
bool triage_make(struct arena *arena, const struct history *history, const struct alert *alert,
                 struct remark remark, struct triage *entry, struct error *err);
bool triage_add(struct store *store, const struct triage *entry, struct error *err);
