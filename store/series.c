#include "store/series.h"

#include "store/sql.h"

struct cataloguer {
    struct arena *arena;
    struct catalogue *catalogue;
};

static bool read_testbed(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct stored_testbed *stored = item;
    stored->number = sqlite3_column_int64(row, 0);
    return row_read_testbed(row, 1, arena, &stored->testbed, err);
}

static bool read_run(sqlite3_stmt *row, void *context, struct error *err) {
    struct cataloguer *into = context;
    struct stored_run *stored = &into->catalogue->runs[into->catalogue->run_count++];
    stored->number = sqlite3_column_int64(row, 0);
    stored->testbed = sqlite3_column_int64(row, 1);
    return row_read_run(row, 2, into->arena, &stored->run, err);
}

/* Counted first, since growing so large an array takes longer than filling it. */
static bool read_runs(struct store *store, struct cataloguer *into, struct error *err) {
    int64_t count = 0;
    if (!sql_get_integer(store, "SELECT count(*) FROM runs", NULL, &count, err))
        return false;
    into->catalogue->runs = arena_alloc(into->arena, (size_t)count, sizeof(struct stored_run));
    if (!into->catalogue->runs)
        return fail_memory(err);
    return sql_each(store, "SELECT id, testbed, " RUN_COLUMNS " FROM runs ORDER BY id LIMIT ?",
                    SQL_VALUES(sql_integer(count)), read_run, into, err);
}

static bool read_benchmark(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err) {
    struct stored_benchmark *stored = item;
    stored->number = sqlite3_column_int64(row, 0);
    return row_read_benchmark(row, 1, arena, &stored->description, err);
}

bool store_catalogue(struct store *store, struct arena *arena, struct catalogue *catalogue,
                     struct error *err) {
    *catalogue = (struct catalogue){0};
    struct cataloguer into = {arena, catalogue};
    /* Runs come first: whatever another process adds meanwhile, all that they refer to is read. */
    return read_runs(store, &into, err) &&
           sql_get_list(
               store, "SELECT id, " TESTBED_COLUMNS " FROM testbeds ORDER BY id", NULL,
               SQL_LIST(arena, catalogue->testbeds, catalogue->testbed_count, read_testbed), err) &&
           sql_get_list(
               store,
               "SELECT id, " NAMED_BENCHMARK_COLUMNS " FROM named_benchmarks WHERE EXISTS "
               "(SELECT 1 FROM summaries WHERE benchmark = id) ORDER BY id",
               NULL,
               SQL_LIST(arena, catalogue->benchmarks, catalogue->benchmark_count, read_benchmark),
               err);
}

struct result_reader {
    bool with_candles;
    result_visitor *visit;
    void *context;
};

static bool read_result(sqlite3_stmt *row, void *context, struct error *err) {
    struct result_reader *reader = context;
    struct stored_result result = {
        .run = sqlite3_column_int64(row, 0),
        .summary.value = sqlite3_column_double(row, 1),
        .summary.count = (size_t)sqlite3_column_int64(row, 2),
        .reference_ratio = sqlite3_column_double(row, 3),
    };
    if (reader->with_candles) {
        result.summary.low = sqlite3_column_double(row, 4);
        result.summary.open = sqlite3_column_double(row, 5);
        result.summary.close = sqlite3_column_double(row, 6);
        result.summary.high = sqlite3_column_double(row, 7);
        result.summary.mean = sqlite3_column_double(row, 8);
    }
    return reader->visit(&result, reader->context, err);
}

#define SELECT_RESULTS(more)                                              \
    "SELECT run, value, samples, reference_ratio" more " FROM summaries " \
    "WHERE benchmark = ? AND run BETWEEN ? AND ? ORDER BY run"

bool store_each_result(struct store *store, int64_t benchmark, int64_t first_run, int64_t last_run,
                       bool with_candles, result_visitor *visit, void *context, struct error *err) {
    return sql_each(
        store, with_candles ? SELECT_RESULTS(", low, open, close, high, mean") : SELECT_RESULTS(""),
        SQL_VALUES(sql_integer(benchmark), sql_integer(first_run), sql_integer(last_run)),
        read_result, &(struct result_reader){with_candles, visit, context}, err);
}

bool store_count_own_runs(struct store *store, const char *sha, size_t *count, struct error *err) {
    int64_t found = 0;
    bool ok = sql_get_integer(store, "SELECT count(*) FROM runs WHERE sha = ? AND source = ?",
                              SQL_VALUES(sql_text(sha), sql_text(SOURCE_RUN)), &found, err);
    *count = (size_t)found;
    return ok;
}

#define LAST_OWN_RUN "source = '" SOURCE_RUN "' ORDER BY measured_at DESC, id DESC LIMIT 1"

bool store_last_own_run(struct store *store, struct arena *arena, const char *sha, const char **id,
                        struct error *err) {
    struct strings ids = {0};
    bool ok =
        sha ? sql_get_strings(store, arena, "SELECT uid FROM runs WHERE sha = ? AND " LAST_OWN_RUN,
                              SQL_VALUES(sql_text(sha)), &ids, err)
            : sql_get_strings(store, arena, "SELECT uid FROM runs WHERE " LAST_OWN_RUN, NULL, &ids,
                              err);
    *id = ids.count > 0 ? ids.items[0] : NULL;
    return ok;
}
