#include "store/served.h"

#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "store/connection.h"

/* A connection looks at its file, and takes a snapshot, only when it reads. */
#define FIRST_READ "SELECT 1 FROM sqlite_master LIMIT 1"

enum { LONGEST_LOG_PAGES = 4000, COPIED_PAGES_AT_ONCE = 1024 };
static const double WRITER_PATIENCE_SECONDS = 0.25;

/* SQLite's own checkpoint never waits for readers, so under steady reading the log would grow for
 * ever. If they outlast this one's patience, as a backup does, it lets the log grow as much again.
 */
static int shorten_log(void *context, sqlite3 *database, const char *name, int pages) {
    struct store *store = context;
    if (pages < store->pages_at_checkpoint)
        store->pages_at_checkpoint = 0;
    if (pages - store->pages_at_checkpoint >= LONGEST_LOG_PAGES) {
        int status =
            sqlite3_wal_checkpoint_v2(database, name, SQLITE_CHECKPOINT_RESTART, NULL, NULL);
        store->pages_at_checkpoint = status == SQLITE_OK ? 0 : pages;
    }
    return SQLITE_OK;
}

bool store_become_writer(struct store *store, struct error *err) {
    /* The checkpoint syncs what a killed writer had written but not synced. An upload that is sent
     * again finds it there, and is acknowledged without another write. */
    bool ok = sql_run(store, "PRAGMA journal_mode = WAL", NULL, err) &&
              sql_run(store, "PRAGMA synchronous = FULL", NULL, err) &&
              sql_run(store, "PRAGMA journal_size_limit = 33554432", NULL, err) &&
              sql_run(store, "PRAGMA cache_size = -4096", NULL, err) &&
              sql_run(store, FIRST_READ, NULL, err) &&
              sql_run(store, "PRAGMA wal_checkpoint", NULL, err);
    store->patience = WRITER_PATIENCE_SECONDS;
    sqlite3_wal_hook(store->database, shorten_log, store);
    return ok;
}

bool store_empty_log(struct store *store, struct error *err) {
    return sql_run(store, "PRAGMA wal_checkpoint(TRUNCATE)", NULL, err);
}

bool store_met_lock(struct store *store) {
    return sqlite3_errcode(store->database) == SQLITE_BUSY;
}

bool store_become_reader(struct store *store, struct error *err) {
    return sql_run(store, "PRAGMA query_only = ON", NULL, err) &&
           sql_run(store, "PRAGMA cache_size = -1024", NULL, err);
}

bool store_begin_snapshot(struct store *store, struct error *err) {
    return sql_run(store, "BEGIN", NULL, err) && sql_run(store, FIRST_READ, NULL, err);
}

bool store_end_snapshot(struct store *store, struct error *err) {
    return sqlite3_get_autocommit(store->database) || sql_run(store, "ROLLBACK", NULL, err);
}

bool store_size(struct store *store, uint64_t *bytes, struct error *err) {
    int64_t size = 0;
    bool ok = sql_get_integer(store,
                              "SELECT (page_count - freelist_count) * page_size "
                              "FROM pragma_page_count, pragma_freelist_count, pragma_page_size",
                              NULL, &size, err);
    *bytes = (uint64_t)size;
    return ok;
}

static bool copy_pages(struct store *from, struct store *to, struct error *err) {
    sqlite3_backup *backup = sqlite3_backup_init(to->database, "main", from->database, "main");
    if (!backup)
        return sql_fail(to, err);
    int status = SQLITE_OK;
    while (status == SQLITE_OK && !interrupt_signal())
        status = sqlite3_backup_step(backup, COPIED_PAGES_AT_ONCE);
    if (sqlite3_backup_finish(backup) != SQLITE_OK)
        return sql_fail(to, err);
    return interrupt_check(err) &&
           (status == SQLITE_DONE || fail(err, "%s", sqlite3_errstr(status)));
}

bool store_copy(struct store *store, const char *path, struct error *err) {
    struct store *copy = NULL;
    if (file_exists(path))
        return fail(err, "'%s' is already there", path);
    bool ok = store_open(path, &copy, err) && store_begin_snapshot(store, err) &&
              copy_pages(store, copy, err) && store_end_snapshot(store, err) &&
              sql_run(copy, FIRST_READ, NULL, err) &&
              sql_run(copy, "PRAGMA journal_mode = DELETE", NULL, err);
    store_close(copy);
    return ok || fail_within(err, "cannot copy '%s'", store->path);
}
