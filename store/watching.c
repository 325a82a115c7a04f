#include "store/watching.h"

#include "store/sql.h"

bool watching_add_start(struct store *store, const char *remote, const char *choice,
                        struct error *err) {
    return sql_run(store, "INSERT OR IGNORE INTO watch_starts (remote, choice) VALUES (?, ?)",
                   SQL_VALUES(sql_text(remote), sql_text(choice)), err);
}

bool watching_list_starts(struct store *store, struct arena *arena, const char *remote,
                          struct strings *choices, struct error *err) {
    return sql_get_strings(store, arena, "SELECT choice FROM watch_starts WHERE remote = ?",
                           SQL_VALUES(sql_text(remote)), choices, err);
}

static bool read_ref(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct ref *ref = item;
    return sql_column_text(row, 0, arena, &ref->name, err) &&
           sql_column_text(row, 1, arena, &ref->sha, err);
}

bool watching_load_refs(struct store *store, struct arena *arena, const char *remote,
                        struct refs *refs, struct error *err) {
    return sql_get_list(store, "SELECT name, sha FROM watched_refs WHERE remote = ? ORDER BY name",
                        SQL_VALUES(sql_text(remote)),
                        SQL_LIST(arena, refs->items, refs->count, read_ref), err);
}

bool watching_set_ref(struct store *store, const char *remote, struct ref ref, struct error *err) {
    if (!ref.sha)
        return sql_run(store, "DELETE FROM watched_refs WHERE remote = ? AND name = ?",
                       SQL_VALUES(sql_text(remote), sql_text(ref.name)), err);
    return sql_run(store, "REPLACE INTO watched_refs (remote, name, sha) VALUES (?, ?, ?)",
                   SQL_VALUES(sql_text(remote), sql_text(ref.name), sql_text(ref.sha)), err);
}

static bool read_commit(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct watched_commit *commit = item;
    commit->judged = true;
    commit->finished = sqlite3_column_int(row, 0);
    return sql_column_text(row, 1, arena, &commit->failure, err);
}

bool watching_load_commit(struct store *store, struct arena *arena, const char *sha,
                          struct watched_commit *commit, struct error *err) {
    struct watched_commit *found;
    size_t count;
    bool ok =
        sql_get_list(store, "SELECT finished, failure FROM watched_commits WHERE sha = ?",
                     SQL_VALUES(sql_text(sha)), SQL_LIST(arena, found, count, read_commit), err);
    *commit = count ? *found : (struct watched_commit){0};
    return ok;
}

bool watching_set_commit(struct store *store, const char *sha, const struct watched_commit *commit,
                         struct error *err) {
    return sql_run(
        store, "REPLACE INTO watched_commits (sha, failure, finished) VALUES (?, ?, ?)",
        SQL_VALUES(sql_text(sha), sql_text(commit->failure), sql_integer(commit->finished)), err);
}
