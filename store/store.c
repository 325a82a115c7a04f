/* Opening, migrating, and transactions. */
#include "core/base/clock.h"
#include "core/base/embedded.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "store/connection.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

/* In the order of their names. The schema version is the number that have been applied. */
extern const struct embedded_file store_migrations[];

/* "wick", in the file's header. */
enum { APPLICATION_ID = 0x7769636b };
enum { LOCK_PATIENCE_SECONDS = 120 };

/* Short random pauses give every waiting process the same chance; SQLite's own growing pauses
 * starve the one that has waited longest. */
static int wait_for_lock(void *context, int attempts) {
    struct store *store = context;
    if (attempts == 0)
        store->waiting_since = clock_seconds();
    struct error interrupted;
    return clock_seconds() - store->waiting_since < store->patience &&
           interrupt_sleep(0.001 + 0.02 * random_uniform(&store->jitter), &interrupted);
}

static bool run_script(struct store *store, const char *script, struct error *err) {
    return sqlite3_exec(store->database, script, NULL, NULL, NULL) == SQLITE_OK ||
           sql_fail(store, err);
}

bool store_begin(struct store *store, struct error *err) {
    /* After an error such as a full disk, SQLite has already undone the outer transaction. */
    if (store->depth > 0 && sqlite3_get_autocommit(store->database))
        return fail(err, "an earlier write to the database '%s' failed", store->path);
    /* IMMEDIATE, since a reader that turns writer fails at once instead of waiting its turn. */
    if (!sql_run(store, store->depth == 0 ? "BEGIN IMMEDIATE" : "SAVEPOINT part", NULL, err))
        return false;
    store->depth++;
    return true;
}

static void forget_benchmarks(struct store *store) {
    for (size_t i = 0; i < store->benchmark_count; i++) {
        free(store->benchmarks[i].values);
        store->benchmarks[i].values = NULL;
    }
}

bool store_end(struct store *store, bool succeeded, struct error *err) {
    forget_benchmarks(store);
    bool outermost = --store->depth == 0;
    if (succeeded && sql_run(store, outermost ? "COMMIT" : "RELEASE part", NULL, err))
        return true;
    /* If this fails too, the journal undoes the writes when the file is next opened. */
    struct error second;
    run_script(store, outermost ? "ROLLBACK" : "ROLLBACK TO part; RELEASE part", &second);
    return false;
}

bool store_check_writable(struct store *store, struct error *err) {
    if (!store_begin(store, err))
        return false;
    /* SQLite finds that it cannot create its journal only when a page changes. */
    bool ok = run_script(store, "PRAGMA user_version = 0", err);
    store_end(store, false, err);
    return ok;
}

static int64_t latest_version(void) {
    int64_t count = 0;
    while (store_migrations[count].name)
        count++;
    return count;
}

static bool read_version(struct store *store, int64_t *version, struct error *err) {
    /* One statement, so that another process cannot create the schema halfway through it. */
    *version = -1;
    if (!sql_get_integer(store,
                         "SELECT user_version FROM pragma_user_version, pragma_application_id "
                         "WHERE application_id = ? "
                         "OR (user_version = 0 AND NOT EXISTS (SELECT 1 FROM sqlite_master))",
                         SQL_VALUES(sql_integer(APPLICATION_ID)), version, err))
        return false;
    if (*version < 0)
        return fail(err, "'%s' is another program's database: name a different file with --db",
                    store->path);
    if (*version > latest_version())
        return fail(err,
                    "the database '%s' was written by a newer wick (schema %lld, and this one "
                    "knows %lld): upgrade wick",
                    store->path, (long long)*version, (long long)latest_version());
    return true;
}

static bool apply_migrations(struct store *store, struct error *err) {
    /* Read again under the lock: another process may have migrated meanwhile. */
    int64_t version;
    if (!read_version(store, &version, err))
        return false;
    for (; store_migrations[version].name; version++)
        if (!run_script(store, store_migrations[version].data, err))
            return false;
    char stamp[96];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d",
             APPLICATION_ID, (int)version);
    return run_script(store, stamp, err);
}

static void close_database(struct store *store) {
    for (size_t i = 0; i < store->prepared_count; i++)
        sqlite3_finalize(store->prepared[i].statement);
    store->prepared = NULL;
    store->prepared_count = 0;
    sqlite3_close(store->database);
}

/* An older file that may not be written is read through a temporary copy, which refuses writes as
 * the file would. */
static bool migrate_copy(struct store *store, struct error *err) {
    sqlite3 *copy = NULL;
    sqlite3_backup *backup = sqlite3_open("", &copy) == SQLITE_OK
                                 ? sqlite3_backup_init(copy, "main", store->database, "main")
                                 : NULL;
    bool copied = backup && sqlite3_backup_step(backup, -1) == SQLITE_DONE;
    sqlite3_backup_finish(backup);
    close_database(store);
    store->database = copy;
    return (copied || sql_fail(store, err)) && apply_migrations(store, err) &&
           run_script(store, "PRAGMA query_only = ON", err);
}

static bool migrate(struct store *store, struct error *err) {
    int64_t version;
    if (!read_version(store, &version, err))
        return false;
    if (version == latest_version())
        return true;
    /* Only a write shows that the folder, where the journal goes, is read-only. */
    return (store_begin(store, err) && store_end(store, apply_migrations(store, err), err)) ||
           (store->is_read_only && migrate_copy(store, err));
}

/* The journal stays SQLite's default. A write-ahead log fails on network file systems, and loses
 * results when a CI cache copies the database without it. */
static bool open_file(struct store *store, const char *path, struct error *err) {
    store->path = arena_text(&store->arena, path);
    /* With a folder in front, ":memory:" and "file:x" are ordinary names. */
    const char *file = path_join(&store->arena, ".", path);
    const char *folder = path_parent(&store->arena, path);
    if (!store->path || !file || !folder)
        return fail_memory(err);
    if (!directory_create(folder, err))
        return false;
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(file, &store->database, flags, NULL) != SQLITE_OK)
        return sql_fail(store, err);
    store->patience = LOCK_PATIENCE_SECONDS;
    store->jitter = random_fresh();
    sqlite3_busy_handler(store->database, wait_for_lock, store);
    return run_script(store, "PRAGMA foreign_keys = ON; PRAGMA cache_size = -16384", err);
}

/* SQLite would count its memory, under one lock for all threads. */
static void configure_sqlite(void) {
    sqlite3_config(SQLITE_CONFIG_MEMSTATUS, 0);
}

bool store_open(const char *path, struct store **store, struct error *err) {
    static pthread_once_t configured = PTHREAD_ONCE_INIT;
    pthread_once(&configured, configure_sqlite);
    *store = calloc(1, sizeof **store);
    if (!*store)
        return fail_memory(err);
    if (open_file(*store, path, err) && migrate(*store, err))
        return true;
    store_close(*store);
    *store = NULL;
    return false;
}

void store_close(struct store *store) {
    if (!store)
        return;
    close_database(store);
    forget_benchmarks(store);
    arena_release(&store->arena);
    free(store);
}

const char *store_path(const struct store *store) {
    return store->path;
}
