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

static bool read_message(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct outbox_message *message = item;
    return sql_column_text(row, 0, arena, &message->target, err) &&
           sql_column_text(row, 1, arena, &message->id, err) &&
           sql_column_text(row, 2, arena, &message->event, err);
}

bool outbox_due(struct store *store, struct arena *arena, const char *target, int64_t now,
                size_t limit, struct outbox_message **messages, size_t *count, struct error *err) {
    return sql_get_list(store,
                        "SELECT target, uid, event FROM outbox WHERE target = ? AND due_at <= ? "
                        "ORDER BY id LIMIT ?",
                        SQL_VALUES(sql_text(target), sql_integer(now), sql_integer((int64_t)limit)),
                        SQL_LIST(arena, *messages, *count, read_message), err);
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
