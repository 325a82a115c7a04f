/* Alerts: all the changes at one commit, with what has been said of them (docs/triage.md). */
#pragma once

#include "core/model/history.h"
#include "core/model/triage.h"

/* Of one of the series' changes, from the log and the later changes. */
enum alert_state change_state(const struct history *history, const struct triage_log *log,
                              const struct series *series, const struct change *change);

/* Tells a change from those of other series and of the other direction, wherever it is placed. */
struct change_mark {
    char text[9];
};
struct change_mark change_mark(const struct series_key *key, const struct change *change);

struct alert_change {
    struct series_key key;
    struct change change;
    enum alert_state state;
    const struct triage **entries; /* those that are about it */
    size_t entry_count;
};

struct alert {
    size_t commit;                /* in history.commits */
    struct alert_change *changes; /* worst first; at least one */
    size_t change_count;
    /* Regressed if any change is; else inconclusive if any has no direction; else improved. */
    enum verdict verdict;
    enum alert_state state;
    const struct triage **entries; /* oldest first */
    size_t entry_count;
    /* The latest of each that was given; may be NULL. */
    const char *note;
    const char *link;
    const char *culprit;
    bool awaits_bisect;
};

/* Set the log, zero the rest, add each series, and finish. It points into the history, and not into
 * the series. */
struct alerts {
    struct triage_log log;
    struct alert *items; /* newest first */
    size_t count;
    struct alert_change *changes;
    size_t change_count;
};

bool alerts_add_series(struct alerts *alerts, struct arena *arena, const struct history *history,
                       const struct series *series, struct error *err);
bool alerts_finish(struct alerts *alerts, struct arena *arena, struct error *err);
/* NULL if there is none at that commit. */
const struct alert *alerts_find(const struct alerts *alerts, const struct history *history,
                                const char *sha);
