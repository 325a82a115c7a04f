#include "store/server_lists.h"

#include "store/sql.h"

#include <string.h>

bool server_list_open(struct store *store, struct arena *arena, const char *url,
                      enum listed_kind kind, struct server_list *list, struct error *err) {
    static const char FIND[] = "SELECT id FROM server_lists WHERE list = ?";
    struct digest key = hash_bytes(url, strlen(url));
    const struct sql_value *values = SQL_VALUES(sql_text(key.hex));
    struct strings cursors = {0};
    *list = (struct server_list){.store = store, .kind = kind};
    if (!sql_get_integer(store, FIND, values, &list->number, err))
        return false;
    if (!list->number)
        return sql_run(store, "INSERT OR IGNORE INTO server_lists (list) VALUES (?)", values,
                       err) &&
               sql_get_integer(store, FIND, values, &list->number, err);
    bool ok = sql_get_strings(store, arena,
                              "SELECT cursor FROM server_lists WHERE list = ? AND cursor NOT NULL",
                              values, &cursors, err);
    list->cursor = cursors.count ? cursors.items[0] : NULL;
    return ok;
}

/* Unless another process has moved it, so that the copy never claims what it lacks. */
static bool move_cursor(struct server_list *list, const char *cursor, struct error *err) {
    const char *old = list->cursor;
    list->cursor = cursor;
    return sql_run(list->store, "UPDATE server_lists SET cursor = ? WHERE id = ? AND cursor IS ?",
                   SQL_VALUES(sql_text(cursor), sql_integer(list->number), sql_text(old)), err);
}

bool server_list_extend(struct server_list *list, const struct strings *ids, const char *cursor,
                        struct error *err) {
    if (!store_begin(list->store, err))
        return false;
    bool ok = move_cursor(list, cursor, err);
    for (size_t i = 0; ok && i < ids->count; i++)
        ok = sql_run(list->store, "INSERT OR IGNORE INTO server_items (list, uid) VALUES (?, ?)",
                     SQL_VALUES(sql_integer(list->number), sql_text(ids->items[i])), err);
    return store_end(list->store, ok, err);
}

bool server_list_clear(struct server_list *list, struct error *err) {
    struct store *store = list->store;
    const struct sql_value *values = SQL_VALUES(sql_integer(list->number));
    list->cursor = NULL;
    return store_begin(store, err) &&
           store_end(store,
                     sql_run(store, "DELETE FROM server_items WHERE list = ?", values, err) &&
                         sql_run(store, "UPDATE server_lists SET cursor = NULL WHERE id = ?",
                                 values, err),
                     err);
}

#define ONLY_LISTED(table)                                                               \
    "SELECT uid FROM server_items WHERE list = ? AND uid NOT IN (SELECT uid FROM " table \
    ") AND uid NOT IN removed ORDER BY id"
#define NOT_LISTED(table) \
    "NOT EXISTS (SELECT 1 FROM server_items WHERE list = ? AND uid = " table ".uid) ORDER BY id"

bool server_list_incoming(const struct server_list *list, struct arena *arena, struct strings *ids,
                          struct error *err) {
    static const char *const QUERIES[] = {[LISTED_RUNS] = ONLY_LISTED("runs"),
                                          [LISTED_COMPARISONS] = ONLY_LISTED("comparisons"),
                                          [LISTED_RECORDS] = ONLY_LISTED("records")};
    return sql_get_strings(list->store, arena, QUERIES[list->kind],
                           SQL_VALUES(sql_integer(list->number)), ids, err);
}

bool server_list_outgoing(const struct server_list *list, struct arena *arena, struct strings *ids,
                          struct error *err) {
    static const char *const QUERIES[] = {
        [LISTED_RUNS] = "SELECT uid FROM runs WHERE " NOT_LISTED("runs"),
        [LISTED_COMPARISONS] =
            "SELECT uid FROM comparisons WHERE NOT head_is_dirty AND " NOT_LISTED("comparisons"),
        [LISTED_RECORDS] = "SELECT uid FROM records WHERE " NOT_LISTED("records"),
    };
    return sql_get_strings(list->store, arena, QUERIES[list->kind],
                           SQL_VALUES(sql_integer(list->number)), ids, err);
}
