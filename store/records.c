#include "store/records.h"

#include "core/base/text.h"
#include "store/sql.h"

/* A report repeats what its runs hold, the text of failures too. It shares their time. */
#define REPORTS_OF_RUN                                                                           \
    "SELECT comparisons.uid FROM runs JOIN comparisons USING (measured_at) WHERE runs.uid = ?1 " \
    "AND source NOT LIKE '" SOURCE_IMPORT "%' AND instr(report, sha)"
#define THE_RUN "(SELECT id FROM runs WHERE uid = ?1)"
#define UNUSED_BENCHMARKS "FROM benchmarks WHERE id NOT IN (SELECT benchmark FROM measurements)"

/* Without the index, the check of the foreign key would read all measurements for each. */
static bool delete_unused_benchmarks(struct store *store, struct error *err) {
    int64_t count = 0;
    return sql_get_integer(store, "SELECT count(*) " UNUSED_BENCHMARKS, NULL, &count, err) &&
           (count == 0 ||
            (sql_run(store, "CREATE INDEX passing ON measurements (benchmark)", NULL, err) &&
             sql_run(store, "DELETE " UNUSED_BENCHMARKS, NULL, err) &&
             sql_run(store, "DROP INDEX passing", NULL, err)));
}

static bool remove_subject(struct store *store, const char *id, struct error *err) {
    static const char *const STEPS[] = {
        "INSERT OR IGNORE INTO removed SELECT ?1 UNION " REPORTS_OF_RUN,
        "DELETE FROM comparisons WHERE uid IN (SELECT ?1 UNION " REPORTS_OF_RUN ")",
        "DELETE FROM summaries WHERE run = " THE_RUN
        " AND benchmark IN (SELECT benchmark FROM measurements WHERE run = " THE_RUN ")",
        ("DELETE FROM measurements WHERE run = " THE_RUN),
        "DELETE FROM runs WHERE uid = ?1",
    };
    bool ok = sql_run(store, "PRAGMA secure_delete = ON", NULL, err);
    for (size_t i = 0; ok && i < COUNT_OF(STEPS); i++)
        ok = sql_run(store, STEPS[i], SQL_VALUES(sql_text(id)), err);
    return ok && (sql_changes(store) == 0 ||
                  (delete_unused_benchmarks(store, err) &&
                   sql_run(store, "DELETE FROM testbeds WHERE id NOT IN (SELECT testbed FROM runs)",
                           NULL, err)));
}

static bool insert_record(struct store *store, const struct record *record, bool *is_new,
                          struct error *err) {
    if (!sql_run(store,
                 "INSERT OR IGNORE INTO records (uid, kind, subject, made_at, json) VALUES (?, ?, "
                 "?, ?, ?)",
                 SQL_VALUES(sql_text(record->id.hex), sql_text(record->kind),
                            sql_text(record->subject), sql_integer(record->made_at),
                            sql_text(record->json)),
                 err))
        return false;
    *is_new = sql_changes(store) > 0;
    return !*is_new || !text_equal(record->kind, RECORD_REMOVAL) ||
           remove_subject(store, record->subject, err);
}

bool store_add_record(struct store *store, const struct record *record, bool *added,
                      struct error *err) {
    bool is_new = false;
    bool ok = store_begin(store, err) &&
              store_end(store, insert_record(store, record, &is_new, err), err);
    if (added)
        *added = ok && is_new;
    return ok;
}

static bool read_record(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    const char *json = (const char *)sqlite3_column_text(row, 0);
    return json ? record_read(arena, json, (size_t)sqlite3_column_bytes(row, 0), item, err)
                : fail_memory(err);
}

bool store_list_records(struct store *store, struct arena *arena, const char *kind,
                        struct record **records, size_t *count, struct error *err) {
    return sql_get_list(
        store, "SELECT json FROM records WHERE kind = coalesce(?, kind) ORDER BY made_at, uid",
        SQL_VALUES(sql_text(kind)), SQL_LIST(arena, *records, *count, read_record), err);
}

bool store_load_record(struct store *store, struct arena *arena, const char *id,
                       struct record *record, struct error *err) {
    struct record *found = NULL;
    size_t count = 0;
    bool ok =
        sql_get_list(store, "SELECT json FROM records WHERE uid = ?", SQL_VALUES(sql_text(id)),
                     SQL_LIST(arena, found, count, read_record), err);
    *record = ok && count > 0 ? *found : (struct record){0};
    return ok;
}

bool store_was_removed(struct store *store, const char *id, bool *was_removed, struct error *err) {
    int64_t one = 0;
    bool ok = sql_get_integer(store, "SELECT 1 FROM removed WHERE uid = ?",
                              SQL_VALUES(sql_text(id)), &one, err);
    *was_removed = one != 0;
    return ok;
}

bool store_removed_ids(struct store *store, struct arena *arena, struct strings *ids,
                       struct error *err) {
    return sql_get_strings(store, arena, "SELECT uid FROM removed", NULL, ids, err);
}

/* 'g' follows every hexadecimal digit. */
#define STARTING_SO(table) "SELECT uid FROM " table " WHERE uid >= ?1 AND uid < ?1 || 'g'"

bool store_find_ids(struct store *store, struct arena *arena, const char *prefix,
                    struct strings *ids, struct error *err) {
    return sql_get_strings(
        store, arena,
        STARTING_SO("runs") " UNION " STARTING_SO("comparisons") " UNION " STARTING_SO("removed"),
        SQL_VALUES(sql_text(prefix)), ids, err);
}

bool store_ids_of_commit(struct store *store, struct arena *arena, const char *sha,
                         struct strings *ids, struct error *err) {
    return sql_get_strings(store, arena,
                           "SELECT uid FROM runs WHERE sha = ?1 UNION ALL SELECT uid FROM "
                           "comparisons WHERE head = ?1 AND NOT head_is_dirty",
                           SQL_VALUES(sql_text(sha)), ids, err);
}
