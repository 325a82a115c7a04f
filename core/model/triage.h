/* What people have said of change points (docs/triage.md). Entries are only ever added. */
#pragma once

#include "core/base/json.h"

#include <stdint.h>

#define RECORD_TRIAGE "triage"

enum alert_state {
    ALERT_OPEN,
    ALERT_EXPECTED,
    ALERT_BUG,
    ALERT_NOISE,
    ALERT_RECOVERED, /* follows from the results; nobody sets it */
};

const char *alert_state_name(enum alert_state state);
bool alert_state_parse(const char *name, enum alert_state *state);

/* What a person says of an alert at one time. Any text may be NULL. */
struct remark {
    bool sets_state;
    enum alert_state state;
    const char *note;
    const char *link; /* a web address */
    const char *author;
    bool asks_bisect;
};

/* From "state", "note", "link", "author" and "bisect". Fails unless it passes remark_check. */
bool remark_read_json(struct arena *arena, const cJSON *json, struct remark *remark,
                      struct error *err);
void remark_write_json(struct buffer *out, const struct remark *remark);
/* That it says something, within the limits. */
bool remark_check(const struct remark *remark, struct error *err);

/* One entry of an alert's history. */
struct triage {
    const char *id;
    int64_t made_at;
    struct remark remark;
    /* The alert as it was then, since a change point may move as results arrive. */
    const char *commit;
    const char *from;
    const char *benchmark; /* these two: its worst change */
    const char *metric;
    const char *marks; /* of its changes, with spaces between */

    const char *answers; /* the id of the entry whose bisection this reports; else NULL */
    const char *culprit; /* the SHA that the bisection found; may be NULL */

    size_t commit_index; /* these two are in history.commits */
    size_t from_index;
};

/* Oldest first. */
struct triage_log {
    struct triage *entries;
    size_t count;
};

/* The fields of its record, but for "kind", "subject" and "made_at". */
void triage_write_json(struct buffer *out, const struct triage *entry);
/* From a whole record. It leaves the id and the indices. */
bool triage_read_json(struct arena *arena, const cJSON *json, struct triage *entry,
                      struct error *err);
/* Whether the entry asks for a bisection that nobody has reported on. */
bool triage_awaits_bisect(const struct triage_log *log, const struct triage *entry);
