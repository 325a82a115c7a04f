#include "store/failures.h"

#include "store/sql.h"

static bool read_failure(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct stored_failure *failure = item;
    failure->run = sqlite3_column_int64(row, 0);
    return sql_column_text(row, 1, arena, &failure->name, err) &&
           sql_column_text(row, 2, arena, &failure->message, err);
}

bool store_list_failures(struct store *store, struct arena *arena, struct stored_failure **failures,
                         size_t *count, struct error *err) {
    return sql_get_list(
        store,
        "SELECT run, current_name, failure FROM measurements CROSS JOIN named_benchmarks named "
        "ON benchmark = named.id WHERE failure IS NOT NULL AND NOT skipped",
        NULL, SQL_LIST(arena, *failures, *count, read_failure), err);
}
