#include "reports/history/alerts.h"

#include "core/base/clock.h"
#include "core/base/units.h"
#include "reports/history/json.h"

void alert_write_json(struct buffer *out, const char *key, const struct history *history,
                      const struct alert *alert) {
    const struct commit *commit = &history->commits[alert->commit].commit;
    json_begin_object(out, key);
    json_text(out, "commit", commit->sha);
    json_text(out, "subject", commit->subject);
    json_number(out, "date", (double)commit->date);
    json_text(out, "verdict", verdict_name(alert->verdict));
    json_text(out, "state", alert_state_name(alert->state));
    json_text(out, "note", alert->note);
    json_text(out, "link", alert->link);
    json_bool(out, "awaits_bisect", alert->awaits_bisect);
    json_text(out, "culprit", alert->culprit);
    json_begin_array(out, "changes");
    for (size_t i = 0; i < alert->change_count; i++) {
        json_begin_object(out, NULL);
        history_write_key(out, &alert->changes[i].key);
        history_write_change(out, history, &alert->changes[i].change);
        json_text(out, "state", alert_state_name(alert->changes[i].state));
        json_bool(out, "drift", alert->changes[i].change.is_drift);
        json_end_object(out);
    }
    json_end_array(out);
    json_begin_array(out, "history");
    for (size_t i = 0; i < alert->entry_count; i++) {
        json_begin_object(out, NULL);
        json_number(out, "made_at", (double)alert->entries[i]->made_at);
        remark_write_json(out, &alert->entries[i]->remark);
        json_text(out, "culprit", alert->entries[i]->culprit);
        json_end_object(out);
    }
    json_end_array(out);
    json_end_object(out);
}

static void add_cell(struct listing *listing, const char *text) {
    listing_add(listing, text ? text : "");
}

/* Takes the result of arena_format. */
static void add_made_cell(struct listing *listing, const char *text) {
    listing->failed |= !text;
    add_cell(listing, text);
}

static void add_change(struct listing *listing, const struct alert_change *item, size_t more) {
    struct arena *arena = &listing->arena;
    add_made_cell(listing,
                  arena_format(arena, "%s%s", units_format_change(item->change.change).text,
                               item->change.is_drift ? " drift" : ""));
    add_cell(listing, verdict_name(item->change.verdict));
    add_made_cell(listing, more ? arena_format(arena, "%s and %zu more", item->key.name, more)
                                : item->key.name);
    add_cell(listing, item->key.metric);
}

bool render_alerts(struct buffer *out, const struct history *history, const struct alert *alerts,
                   size_t count, struct render_options options, struct error *err) {
    static const char *const COLUMNS[] = {"commit", "state",   "change", "verdict", "benchmark",
                                          "metric", "subject", "note",   "link",    NULL};
    if (options.format == FORMAT_JSON) {
        json_begin_document(out, REPORT_SCHEMA);
        json_begin_array(out, "alerts");
        for (size_t i = 0; i < count; i++)
            alert_write_json(out, NULL, history, &alerts[i]);
        json_end_array(out);
        json_end_document(out);
        return buffer_check(out, err);
    }
    struct listing listing = {.name = "alerts", .columns = COLUMNS};
    for (const struct alert *alert = alerts; alert < alerts + count; alert++) {
        const struct commit *commit = &history->commits[alert->commit].commit;
        struct short_sha label = sha_shorten(commit->sha);
        add_cell(&listing, options.format == FORMAT_CSV ? commit->sha : label.text);
        add_cell(&listing, alert_state_name(alert->state));
        add_change(&listing, &alert->changes[0], alert->change_count - 1);
        add_cell(&listing, commit->subject);
        add_cell(&listing, alert->note);
        add_cell(&listing, alert->link);
    }
    return listing_finish(out, &listing, options, err);
}

static bool add_changes(struct buffer *out, const struct alert *alert,
                        struct render_options options, struct error *err) {
    static const char *const COLUMNS[] = {"change", "verdict", "benchmark",
                                          "metric", "state",   NULL};
    struct listing listing = {.name = "changes", .columns = COLUMNS};
    for (size_t i = 0; i < alert->change_count; i++) {
        add_change(&listing, &alert->changes[i], 0);
        add_cell(&listing, alert_state_name(alert->changes[i].state));
    }
    buffer_add_char(out, '\n');
    return listing_finish(out, &listing, options, err);
}

static bool add_entries(struct buffer *out, const struct alert *alert,
                        struct render_options options, struct error *err) {
    static const char *const COLUMNS[] = {"when", "who", "did", "note", "link", NULL};
    struct listing listing = {.name = "history", .columns = COLUMNS};
    for (size_t i = 0; i < alert->entry_count; i++) {
        const struct remark *remark = &alert->entries[i]->remark;
        add_cell(&listing, clock_format(alert->entries[i]->made_at).text);
        add_cell(&listing, remark->author);
        add_made_cell(&listing,
                      arena_format(&listing.arena, "%s%s%s",
                                   remark->sets_state ? alert_state_name(remark->state) : "",
                                   remark->sets_state && remark->asks_bisect ? ", " : "",
                                   remark->asks_bisect ? "asked to bisect" : ""));
        add_cell(&listing, remark->note);
        add_cell(&listing, remark->link);
    }
    buffer_add_char(out, '\n');
    return listing_finish(out, &listing, options, err);
}

bool render_alert(struct buffer *out, const struct history *history, const struct alert *alert,
                  struct render_options options, struct error *err) {
    bool is_for_people = options.format == FORMAT_TEXT || options.format == FORMAT_MARKDOWN;
    return render_alerts(out, history, alert, 1, options, err) &&
           (!is_for_people || alert->change_count == 1 || add_changes(out, alert, options, err)) &&
           (!is_for_people || alert->entry_count == 0 || add_entries(out, alert, options, err));
}
