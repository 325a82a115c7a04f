/* An open database, as the store's own files see it. */
#pragma once

#include "core/base/random.h"
#include "store/sql.h"

struct prepared {
    const char *text;
    sqlite3_stmt *statement;
};

/* A row that was found by its values. */
struct found_row {
    struct sql_value *values; /* owned; NULL: none was */
    int64_t id;
};

struct store {
    struct arena arena;
    const char *path;
    sqlite3 *database;
    struct prepared *prepared;
    size_t prepared_count;
    unsigned depth;       /* of store_begin */
    double patience;      /* seconds that a lock is waited for */
    double waiting_since; /* for another process's lock */
    struct random jitter;
    int pages_at_checkpoint; /* in the log, when the last one failed */
    bool is_read_only;       /* as a refused write has shown */
    /* Those of the last run that was added, in its order, which the next one is likely to repeat.
     * store_end forgets them, since they may be undone or deleted. */
    struct found_row *benchmarks;
    size_t benchmark_count;
};

/* Fails with SQLite's last error, put in the user's terms. */
bool sql_fail(struct store *store, struct error *err);
