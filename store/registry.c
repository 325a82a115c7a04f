#include "store/registry.h"

#include "core/base/clock.h"
#include "store/sql.h"

#define TOKEN_COLUMNS "id, project, may_write, label, created_at"

bool registry_add_project(struct store *store, const char *name, struct error *err) {
    return sql_run(store, "INSERT OR IGNORE INTO projects (name, created_at) VALUES (?, ?)",
                   SQL_VALUES(sql_text(name), sql_integer(clock_unix())), err);
}

bool registry_has_project(struct store *store, const char *name, bool *found, struct error *err) {
    int64_t count = 0;
    bool ok = sql_get_integer(store, "SELECT count(*) FROM projects WHERE name = ?",
                              SQL_VALUES(sql_text(name)), &count, err);
    *found = count > 0;
    return ok;
}

bool registry_list_projects(struct store *store, struct arena *arena, struct strings *names,
                            struct error *err) {
    *names = (struct strings){0};
    return sql_get_strings(store, arena, "SELECT name FROM projects ORDER BY name", NULL, names,
                           err);
}

static bool insert_token(struct store *store, const struct token *token, const char *hash,
                         struct error *err) {
    return registry_add_project(store, token->project, err) &&
           sql_run(store, "INSERT INTO tokens (" TOKEN_COLUMNS ", hash) VALUES (?, ?, ?, ?, ?, ?)",
                   SQL_VALUES(sql_text(token->id), sql_text(token->project),
                              sql_integer(token->may_write), sql_text(token->label),
                              sql_integer(token->created_at), sql_text(hash)),
                   err);
}

bool registry_add_token(struct store *store, const struct token *token, const char *hash,
                        struct error *err) {
    return store_begin(store, err) && store_end(store, insert_token(store, token, hash, err), err);
}

static bool read_token(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct token *token = item;
    token->may_write = sqlite3_column_int(row, 2);
    token->created_at = sqlite3_column_int64(row, 4);
    return sql_column_text(row, 0, arena, &token->id, err) &&
           sql_column_text(row, 1, arena, &token->project, err) &&
           sql_column_text(row, 3, arena, &token->label, err);
}

bool registry_find_token(struct store *store, struct arena *arena, const char *hash,
                         const struct token **token, struct error *err) {
    struct tokens found;
    bool ok = sql_get_list(store, "SELECT " TOKEN_COLUMNS " FROM tokens WHERE hash = ?",
                           SQL_VALUES(sql_text(hash)),
                           SQL_LIST(arena, found.items, found.count, read_token), err);
    *token = ok ? found.items : NULL;
    return ok;
}

bool registry_list_tokens(struct store *store, struct arena *arena, const char *project,
                          struct tokens *tokens, struct error *err) {
    return sql_get_list(store,
                        "SELECT " TOKEN_COLUMNS
                        " FROM tokens WHERE ?1 IS NULL OR project = ?1 ORDER BY rowid",
                        SQL_VALUES(sql_text(project)),
                        SQL_LIST(arena, tokens->items, tokens->count, read_token), err);
}

bool registry_remove_token(struct store *store, const char *id, struct error *err) {
    return sql_run(store, "DELETE FROM tokens WHERE id = ?", SQL_VALUES(sql_text(id)), err);
}

/* A script that signs in again and again must not fill the disk. */
static bool insert_session(struct store *store, const char *hash, const struct tokens *tokens,
                           int64_t expires_at, struct error *err) {
    enum { MOST_SESSIONS_OF_A_TOKEN = 5000 };
    bool ok = sql_run(store, "DELETE FROM sessions WHERE expires_at <= ?",
                      SQL_VALUES(sql_integer(clock_unix())), err);
    for (size_t i = 0; ok && i < tokens->count; i++) {
        struct sql_value id = sql_text(tokens->items[i].id);
        ok = sql_run(store,
                     "INSERT INTO sessions (hash, token, expires_at) "
                     "SELECT ?, id, ? FROM tokens WHERE id = ?",
                     SQL_VALUES(sql_text(hash), sql_integer(expires_at), id), err) &&
             sql_run(store,
                     "DELETE FROM sessions WHERE rowid IN (SELECT rowid FROM sessions "
                     "WHERE token = ? ORDER BY rowid DESC LIMIT -1 OFFSET ?)",
                     SQL_VALUES(id, sql_integer(MOST_SESSIONS_OF_A_TOKEN)), err);
    }
    return ok;
}

bool registry_add_session(struct store *store, const char *hash, const struct tokens *tokens,
                          int64_t expires_at, struct error *err) {
    return store_begin(store, err) &&
           store_end(store, insert_session(store, hash, tokens, expires_at, err), err);
}

bool registry_find_session(struct store *store, struct arena *arena, const char *hash,
                           struct tokens *tokens, struct error *err) {
    return sql_get_list(store,
                        "SELECT " TOKEN_COLUMNS " FROM sessions JOIN tokens ON id = token "
                        "WHERE sessions.hash = ? AND expires_at > ? ORDER BY project",
                        SQL_VALUES(sql_text(hash), sql_integer(clock_unix())),
                        SQL_LIST(arena, tokens->items, tokens->count, read_token), err);
}

bool registry_remove_session(struct store *store, const char *hash, struct error *err) {
    return sql_run(store, "DELETE FROM sessions WHERE hash = ?", SQL_VALUES(sql_text(hash)), err);
}
