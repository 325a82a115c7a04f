#include "store/run_testbed.h"

#include "store/rows.h"

struct destination {
    struct arena *arena;
    struct testbed *testbed;
};

static bool read_testbed(sqlite3_stmt *row, void *context, struct error *err) {
    struct destination *to = context;
    return row_read_testbed(row, 0, to->arena, to->testbed, err);
}

bool store_load_testbed(struct store *store, struct arena *arena, const char *run_id,
                        struct testbed *testbed, struct error *err) {
    *testbed = (struct testbed){0};
    return sql_each(
        store,
        "SELECT " TESTBED_COLUMNS " FROM runs JOIN testbeds ON testbed = testbeds.id WHERE uid = ?",
        SQL_VALUES(sql_text(run_id)), read_testbed, &(struct destination){arena, testbed}, err);
}
