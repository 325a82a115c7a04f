#include "core/base/interrupt.h"
#include "store/connection.h"

#include <string.h>

struct sql_value sql_integer(int64_t integer) {
    return (struct sql_value){.type = SQLITE_INTEGER, .integer = integer};
}

struct sql_value sql_real(double real) {
    return (struct sql_value){.type = SQLITE_FLOAT, .real = real};
}

struct sql_value sql_text(const char *text) {
    return (struct sql_value){.type = SQLITE_TEXT, .bytes = text, .size = text ? strlen(text) : 0};
}

struct sql_value sql_blob(const void *bytes, size_t size) {
    return (struct sql_value){.type = SQLITE_BLOB, .bytes = bytes, .size = size};
}

bool sql_fail(struct store *store, struct error *err) {
    const char *path = store->path;
    const char *reason = sqlite3_errmsg(store->database);
    switch (sqlite3_errcode(store->database) & 0xff) {
    case SQLITE_NOMEM:
        return fail_memory(err);
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB:
        return fail(err, "the database '%s' is damaged (%s): " DAMAGE_ADVICE, path, reason);
    case SQLITE_READONLY:
    case SQLITE_PERM:
        store->is_read_only = true;
        return fail(err,
                    "the database '%s' is read-only: make it and its folder writable, or name "
                    "another with --db",
                    path);
    case SQLITE_FULL:
        return fail(err, "the disk that holds the database '%s' is full: free some space", path);
    case SQLITE_IOERR:
        return fail(err, "cannot read or write the database '%s' (%s): is its disk or quota full?",
                    path, reason);
    case SQLITE_CANTOPEN:
        return fail(err,
                    "cannot open the database '%s' (%s): check it and its folder, or name another "
                    "with --db",
                    path, strerror(sqlite3_system_errno(store->database)));
    case SQLITE_BUSY:
        return interrupt_check(err) &&
               fail(err, "the database '%s' stays locked: is another program holding it?", path);
    default:
        /* Damage to the schema's text shows as a missing table or column. */
        return fail(err, "cannot use the database '%s' (%s): if it is damaged, " DAMAGE_ADVICE,
                    path, reason);
    }
}

static bool prepare(struct store *store, const char *text, sqlite3_stmt **statement,
                    struct error *err) {
    for (size_t i = 0; i < store->prepared_count; i++) {
        if (store->prepared[i].text == text) {
            *statement = store->prepared[i].statement;
            return true;
        }
    }
    if (sqlite3_prepare_v2(store->database, text, -1, statement, NULL) != SQLITE_OK)
        return sql_fail(store, err);
    struct prepared *kept = ARENA_APPEND(&store->arena, store->prepared, store->prepared_count);
    if (!kept) {
        sqlite3_finalize(*statement);
        return fail_memory(err);
    }
    *kept = (struct prepared){text, *statement};
    return true;
}

static int bind_value(sqlite3_stmt *statement, int index, const struct sql_value *value) {
    switch (value->type) {
    case SQLITE_INTEGER:
        return sqlite3_bind_int64(statement, index, value->integer);
    case SQLITE_FLOAT:
        return sqlite3_bind_double(statement, index, value->real);
    case SQLITE_TEXT:
        return sqlite3_bind_text64(statement, index, value->bytes, value->size, SQLITE_STATIC,
                                   SQLITE_UTF8);
    default:
        return sqlite3_bind_blob64(statement, index, value->bytes, value->size, SQLITE_STATIC);
    }
}

static bool step_through(struct store *store, sqlite3_stmt *statement,
                         const struct sql_value *values, sql_visitor *visit, void *context,
                         struct error *err) {
    for (int i = 0; values && values[i].type; i++)
        if (bind_value(statement, i + 1, &values[i]) != SQLITE_OK)
            return sql_fail(store, err);
    int status;
    while ((status = sqlite3_step(statement)) == SQLITE_ROW)
        if (visit && !visit(statement, context, err))
            return false;
    return status == SQLITE_DONE || sql_fail(store, err);
}

bool sql_each(struct store *store, const char *text, const struct sql_value *values,
              sql_visitor *visit, void *context, struct error *err) {
    sqlite3_stmt *statement = NULL;
    if (!prepare(store, text, &statement, err))
        return false;
    bool ok = step_through(store, statement, values, visit, context, err);
    sqlite3_reset(statement);
    sqlite3_clear_bindings(statement);
    return ok;
}

bool sql_run(struct store *store, const char *text, const struct sql_value *values,
             struct error *err) {
    return sql_each(store, text, values, NULL, NULL, err);
}

int64_t sql_changes(struct store *store) {
    return sqlite3_changes(store->database);
}

int64_t sql_last_id(struct store *store) {
    return sqlite3_last_insert_rowid(store->database);
}

static bool keep_first_integer(sqlite3_stmt *row, void *context, struct error *err) {
    (void)err;
    int64_t **wanted = context;
    if (*wanted)
        **wanted = sqlite3_column_int64(row, 0);
    *wanted = NULL;
    return true;
}

bool sql_get_integer(struct store *store, const char *text, const struct sql_value *values,
                     int64_t *integer, struct error *err) {
    return sql_each(store, text, values, keep_first_integer, &integer, err);
}

bool sql_column_text(sqlite3_stmt *row, int column, struct arena *arena, const char **text,
                     struct error *err) {
    *text = NULL;
    if (sqlite3_column_type(row, column) == SQLITE_NULL)
        return true;
    const char *lent = (const char *)sqlite3_column_text(row, column);
    *text = lent ? arena_text(arena, lent) : NULL;
    return *text || fail_memory(err);
}

static bool collect_item(sqlite3_stmt *row, void *context, struct error *err) {
    struct sql_list *list = context;
    void *item = arena_append(list->arena, list->array_address, list->count, list->item_size);
    return item ? list->read(row, list->arena, item, err) : fail_memory(err);
}

bool sql_get_list(struct store *store, const char *text, const struct sql_value *values,
                  struct sql_list list, struct error *err) {
    memset(list.array_address, 0, sizeof(void *));
    *list.count = 0;
    return sql_each(store, text, values, collect_item, &list, err);
}

struct string_collector {
    struct arena *arena;
    struct strings *list;
};

static bool collect_string(sqlite3_stmt *row, void *context, struct error *err) {
    struct string_collector *collector = context;
    const char *text;
    return sql_column_text(row, 0, collector->arena, &text, err) &&
           (!text || strings_add(collector->arena, collector->list, text, err));
}

bool sql_get_strings(struct store *store, struct arena *arena, const char *text,
                     const struct sql_value *values, struct strings *list, struct error *err) {
    return sql_each(store, text, values, collect_string, &(struct string_collector){arena, list},
                    err);
}
