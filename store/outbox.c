#include "store/outbox.h"

#include "store/sql.h"

bool outbox_add(struct store *store, const struct outbox_message *message, int64_t now,
                struct error *err) {
    return sql_run(store,
                   "INSERT OR IGNORE INTO outbox (target, uid, event, created_at, due_at) "
                   "VALUES (?, ?, ?, ?, 0)",
                   SQL_VALUES(sql_text(message->target), sql_text(message->id),
                              sql_text(message->event), sql_integer(now)),
                   err);
}

struct listing {
    struct arena *arena;
    struct outbox_message *messages;
    size_t count;
};

static bool list_message(sqlite3_stmt *row, void *context, struct error *err) {
    struct listing *listing = context;
    struct outbox_message *message =
        ARENA_APPEND(listing->arena, listing->messages, listing->count);
    if (!message)
        return fail_memory(err);
    return sql_column_text(row, 0, listing->arena, &message->target, err) &&
           sql_column_text(row, 1, listing->arena, &message->id, err) &&
           sql_column_text(row, 2, listing->arena, &message->event, err);
}

bool outbox_due(struct store *store, struct arena *arena, const char *target, int64_t now,
                size_t limit, struct outbox_message **messages, size_t *count, struct error *err) {
    struct listing listing = {.arena = arena};
    bool ok = sql_each(store,
                       "SELECT target, uid, event FROM outbox WHERE target = ? AND due_at <= ? "
                       "ORDER BY id LIMIT ?",
                       SQL_VALUES(sql_text(target), sql_integer(now), sql_integer((int64_t)limit)),
                       list_message, &listing, err);
    *messages = listing.messages;
    *count = listing.count;
    return ok;
}

bool outbox_claim(struct store *store, const struct outbox_message *message, int64_t now,
                  int64_t until, bool *claimed, struct error *err) {
    bool ok =
        sql_run(store, "UPDATE outbox SET due_at = ? WHERE target = ? AND uid = ? AND due_at <= ?",
                SQL_VALUES(sql_integer(until), sql_text(message->target), sql_text(message->id),
                           sql_integer(now)),
                err);
    *claimed = ok && sql_changes(store) > 0;
    return ok;
}

bool outbox_postpone(struct store *store, const struct outbox_message *message, int64_t until,
                     struct error *err) {
    bool found;
    return outbox_claim(store, message, INT64_MAX, until, &found, err);
}

bool outbox_remove(struct store *store, const struct outbox_message *message, struct error *err) {
    return sql_run(store, "DELETE FROM outbox WHERE target = ? AND uid = ?",
                   SQL_VALUES(sql_text(message->target), sql_text(message->id)), err);
}

bool outbox_expire(struct store *store, int64_t cutoff, size_t *dropped, struct error *err) {
    bool ok = sql_run(store, "DELETE FROM outbox WHERE created_at < ?",
                      SQL_VALUES(sql_integer(cutoff)), err);
    *dropped = ok ? (size_t)sql_changes(store) : 0;
    return ok;
}

bool outbox_count(struct store *store, const char *target, size_t *count, struct error *err) {
    int64_t rows = 0;
    bool ok =
        sql_get_integer(store, "SELECT count(*) FROM outbox WHERE target = coalesce(?, target)",
                        SQL_VALUES(sql_text(target)), &rows, err);
    *count = (size_t)rows;
    return ok;
}

bool announcement_add(struct store *store, const struct announcement *announcement,
                      struct error *err) {
    return sql_run(store,
                   "INSERT INTO announcements (audience, finding, place, size) VALUES (?, ?, ?, ?) "
                   "ON CONFLICT (audience, finding, place) "
                   "DO UPDATE SET size = max(size, excluded.size)",
                   SQL_VALUES(sql_text(announcement->audience), sql_text(announcement->finding),
                              sql_text(announcement->place), sql_real(announcement->size)),
                   err);
}

bool announcement_places(struct store *store, struct arena *arena,
                         const struct announcement *announcement, struct strings *places,
                         struct error *err) {
    return sql_get_strings(
        store, arena,
        "SELECT place FROM announcements WHERE audience = ? AND finding = ? AND size >= ?",
        SQL_VALUES(sql_text(announcement->audience), sql_text(announcement->finding),
                   sql_real(announcement->size)),
        places, err);
}
