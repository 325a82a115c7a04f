#include "core/model/triage.h"

#include "core/base/fields.h"
#include "core/base/http.h"
#include "core/base/text.h"

#include <string.h>

enum { LONGEST_NOTE = 2000, LONGEST_LINK = 1000, LONGEST_AUTHOR = 200 };

static const char *const STATE_NAMES[] = {"open", "expected", "bug", "noise", "recovered"};

const char *alert_state_name(enum alert_state state) {
    return STATE_NAMES[state];
}

bool alert_state_parse(const char *name, enum alert_state *state) {
    for (*state = ALERT_OPEN; *state <= ALERT_RECOVERED; (*state)++)
        if (text_equal(name, STATE_NAMES[*state]))
            return true;
    return false;
}

static bool check_length(const char *text, const char *what, size_t longest, struct error *err) {
    return !text || strlen(text) <= longest || fail(err, "the %s is over %zu bytes", what, longest);
}

bool remark_check(const struct remark *remark, struct error *err) {
    const char *link = remark->link;
    if (remark->sets_state && remark->state == ALERT_RECOVERED)
        return fail(err, "an alert recovers by itself: set it to open, expected, bug or noise");
    if (!remark->sets_state && !remark->note && !link && !remark->asks_bisect)
        return fail(err, "nothing to record: give a state, a note or a link, or ask to bisect");
    if (link && !((text_starts_with(link, "https://") || text_starts_with(link, "http://")) &&
                  http_url_is_valid(link)))
        return fail(err, "the link must be an address that starts with https:// or http://");
    return check_length(remark->note, "note", LONGEST_NOTE, err) &&
           check_length(link, "link", LONGEST_LINK, err) &&
           check_length(remark->author, "author", LONGEST_AUTHOR, err);
}

/* A form sends the fields that were left blank too. */
static const char *filled(struct fields *fields, const char *key) {
    const char *text = fields_text(fields, key);
    text = text ? text_trim((char *)text) : "";
    return *text ? text : NULL;
}

bool remark_read_json(struct arena *arena, const cJSON *json, struct remark *remark,
                      struct error *err) {
    struct fields fields = fields_of(arena, json, "triage", err);
    const char *state = filled(&fields, "state");
    *remark = (struct remark){.sets_state = state != NULL};
    if (state && !alert_state_parse(state, &remark->state))
        fields_reject(&fields, "state", "open, expected, bug or noise");
    remark->note = filled(&fields, "note");
    remark->link = filled(&fields, "link");
    remark->author = filled(&fields, "author");
    remark->asks_bisect = fields_bool(&fields, "bisect", false);
    return fields.ok && remark_check(remark, err);
}

void remark_write_json(struct buffer *out, const struct remark *remark) {
    json_text(out, "state", remark->sets_state ? alert_state_name(remark->state) : NULL);
    json_text(out, "note", remark->note);
    json_text(out, "link", remark->link);
    json_text(out, "author", remark->author);
    json_bool(out, "bisect", remark->asks_bisect);
}

void triage_write_json(struct buffer *out, const struct triage *entry) {
    remark_write_json(out, &entry->remark);
    json_text(out, "from", entry->from);
    json_text(out, "benchmark", entry->benchmark);
    json_text(out, "metric", entry->metric);
    json_text(out, "marks", entry->marks);
    json_text(out, "answers", entry->answers);
    json_text(out, "culprit", entry->culprit);
}

bool triage_read_json(struct arena *arena, const cJSON *json, struct triage *entry,
                      struct error *err) {
    const double year_10000 = 253402300800;
    struct fields fields = fields_of(arena, json, "triage", err);
    entry->made_at = fields_whole(&fields, "made_at", 0, year_10000);
    entry->commit = fields_sha(&fields, "subject");
    entry->from = fields_sha(&fields, "from");
    entry->benchmark = fields_required_text(&fields, "benchmark");
    entry->metric = fields_required_text(&fields, "metric");
    entry->marks = fields_required_text(&fields, "marks");
    entry->answers = fields_text(&fields, "answers");
    entry->culprit = fields_sha(&fields, "culprit");
    return fields.ok && ((entry->commit && entry->from) || fail(err, "a commit is missing")) &&
           remark_read_json(arena, json, &entry->remark, err);
}

bool triage_awaits_bisect(const struct triage_log *log, const struct triage *entry) {
    for (size_t i = 0; entry->remark.asks_bisect && i < log->count; i++)
        if (text_equal(log->entries[i].answers, entry->id))
            return false;
    return entry->remark.asks_bisect;
}
