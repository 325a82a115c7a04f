#include "engine/history/triage.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/secrets.h"
#include "engine/history/source.h"
#include "store/records.h"

#include <string.h>

/* So many fit in a record. They are the worst of the alert's changes. */
enum { MOST_MARKS = 4000 };

static size_t index_of(const struct history *history, const char *sha) {
    const struct node *node = timeline_find(&history->source->timeline, sha);
    return node ? node->index : NOWHERE;
}

static bool place_entry(const struct history *history, struct triage *entry) {
    entry->commit_index = index_of(history, entry->commit);
    entry->from_index = index_of(history, entry->from);
    if (entry->from_index >= entry->commit_index)
        entry->from_index = entry->commit_index - (entry->commit_index > 0);
    return entry->commit_index != NOWHERE;
}

bool triage_load(struct store *store, struct arena *arena, const struct history *history,
                 struct triage_log *log, struct error *err) {
    struct record *records;
    size_t count;
    if (!store_list_records(store, arena, RECORD_TRIAGE, &records, &count, err))
        return false;
    *log = (struct triage_log){.entries = arena_alloc(arena, count, sizeof *log->entries)};
    if (!log->entries)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++) {
        struct triage *entry = &log->entries[log->count];
        cJSON *json = NULL;
        struct error unreadable;
        entry->id = records[i].id.hex;
        log->count +=
            json_parse(records[i].json, strlen(records[i].json), "a record", &json, &unreadable) &&
            triage_read_json(arena, json, entry, &unreadable) &&
            (!history || place_entry(history, entry));
        cJSON_Delete(json);
    }
    return true;
}

bool alerts_load(struct store *store, struct arena *arena, const struct history *history,
                 struct alerts *alerts, struct error *err) {
    *alerts = (struct alerts){0};
    bool ok = triage_load(store, arena, history, &alerts->log, err);
    for (size_t i = 0; ok && i < history->key_count; i++) {
        struct arena work = {0};
        struct series series;
        ok = interrupt_check(err) && history_load_series(history, store, &work, i, &series, err) &&
             alerts_add_series(alerts, arena, history, &series, err);
        arena_release(&work);
    }
    return ok && alerts_finish(alerts, arena, err);
}

bool triage_make(struct arena *arena, const struct history *history, const struct alert *alert,
                 struct remark remark, struct triage *entry, struct error *err) {
    const struct alert_change *worst = &alert->changes[0];
    struct buffer marks = {0};
    for (size_t i = 0; i < alert->change_count && i < MOST_MARKS; i++)
        buffer_format(&marks, "%s%s", i > 0 ? " " : "",
                      change_mark(&alert->changes[i].key, &alert->changes[i].change).text);
    *entry = (struct triage){.made_at = clock_unix(),
                             .remark = remark,
                             .commit = history->commits[alert->commit].commit.sha,
                             .from = history->commits[worst->change.from].commit.sha,
                             .benchmark = worst->key.name,
                             .metric = worst->key.metric,
                             .marks = buffer_finish(&marks, arena)};
    /* It must follow all that it has seen, within one second and whatever others' clocks said. */
    if (alert->entry_count > 0 && alert->entries[alert->entry_count - 1]->made_at >= entry->made_at)
        entry->made_at = alert->entries[alert->entry_count - 1]->made_at + 1;
    if (remark.asks_bisect && alert->verdict != VERDICT_REGRESSED)
        return fail(err, "only a regression can be bisected");
    return (entry->marks || fail_memory(err)) &&
           secrets_mask_text(arena, &entry->remark.note, err) &&
           secrets_mask_text(arena, &entry->remark.link, err) && remark_check(&entry->remark, err);
}

bool triage_add(struct store *store, const struct triage *entry, struct error *err) {
    struct arena arena = {0};
    struct buffer json = {0};
    struct record record;
    record_begin(&json, RECORD_TRIAGE, entry->commit, entry->made_at);
    triage_write_json(&json, entry);
    bool ok =
        record_finish(&json, &arena, &record, err) && store_add_record(store, &record, NULL, err);
    arena_release(&arena);
    return ok;
}
