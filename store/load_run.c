#include "core/model/samples.h"
#include "store/series.h"
#include "store/sql.h"

#define MEASUREMENT_COLUMNS                                                                     \
    BENCHMARK_COLUMNS                                                                           \
    ", cold, reference_ratio, failure, samples, placement, rounds, reference_rounds, skipped, " \
    "heat, heat_rounds"
#define FROM_MEASUREMENTS                                                                       \
    " FROM runs JOIN measurements ON run = runs.id JOIN named_benchmarks named ON benchmark = " \
    "named.id "
#define SELECT_HEADING                                                                  \
    "SELECT " RUN_COLUMNS ", " TESTBED_COLUMNS " FROM runs JOIN testbeds ON testbed = " \
    "testbeds.id "
/* Which of a commit's runs speaks for it. */
#define BEST_RUN_FIRST \
    "source IS '" SOURCE_NOTE "', source IS '" SOURCE_COMPARE "', measured_at DESC, runs.id DESC"

struct loader {
    struct arena *arena;
    struct run *run;
};

static bool read_heading(sqlite3_stmt *row, void *context, struct error *err) {
    struct loader *loader = context;
    return row_read_run(row, 0, loader->arena, loader->run, err) &&
           row_read_testbed(row, RUN_COLUMN_COUNT, loader->arena, &loader->run->testbed, err);
}

static bool read_rounds(sqlite3_stmt *row, int column, struct arena *arena, struct rounds *rounds,
                        struct error *err) {
    const void *packed = sqlite3_column_blob(row, column);
    return rounds_unpack(arena, packed, (size_t)sqlite3_column_bytes(row, column), rounds, err);
}

static bool read_measurement(sqlite3_stmt *row, void *context, struct error *err) {
    struct loader *loader = context;
    struct measurements *list = &loader->run->measurements;
    struct measurement *measurement = ARENA_APPEND(loader->arena, list->items, list->count);
    if (!measurement)
        return fail_memory(err);
    const int first = BENCHMARK_COLUMN_COUNT;
    measurement->cold = sqlite3_column_double(row, first);
    measurement->reference_ratio = sqlite3_column_double(row, first + 1);
    if (!row_read_benchmark(row, 0, loader->arena, measurement, err) ||
        !sql_column_text(row, first + 2, loader->arena, &measurement->failure, err))
        return false;
    measurement->placement = (enum placement)sqlite3_column_int(row, first + 4);
    measurement->was_skipped = measurement->failure && sqlite3_column_int(row, first + 7);
    measurement->heat = (uint32_t)sqlite3_column_int64(row, first + 8);
    const void *packed = sqlite3_column_blob(row, first + 3);
    size_t size = (size_t)sqlite3_column_bytes(row, first + 3);
    if (samples_unpack(loader->arena, packed, size, &measurement->samples,
                       &measurement->sample_count, err) &&
        read_rounds(row, first + 5, loader->arena, &measurement->rounds, err) &&
        read_rounds(row, first + 6, loader->arena, &measurement->reference_rounds, err) &&
        read_rounds(row, first + 9, loader->arena, &measurement->heat_rounds, err))
        return true;
    return fail(err, "cannot load '%s' (%s): if the database is damaged, " DAMAGE_ADVICE,
                measurement->name, err->message);
}

bool store_benchmark_names(struct store *store, struct arena *arena, struct strings *names,
                           struct error *err) {
    return sql_get_strings(store, arena,
                           "SELECT DISTINCT name FROM benchmarks WHERE EXISTS "
                           "(SELECT 1 FROM summaries WHERE benchmark = benchmarks.id)",
                           NULL, names, err);
}

bool store_run_ids(struct store *store, struct arena *arena, const char *sha, struct strings *ids,
                   struct error *err) {
    *ids = (struct strings){0};
    if (!sha)
        return sql_get_strings(store, arena, "SELECT uid FROM runs ORDER BY measured_at, id", NULL,
                               ids, err);
    return sql_get_strings(store, arena,
                           "SELECT uid FROM runs WHERE sha = ? ORDER BY measured_at, id",
                           SQL_VALUES(sql_text(sha)), ids, err);
}

bool store_partnered_runs(struct store *store, struct arena *arena, const char *sha,
                          const char *other_sha, struct strings *ids, struct error *err) {
    *ids = (struct strings){0};
    return sql_get_strings(
        store, arena,
        "SELECT own.uid FROM runs own JOIN runs other ON own.partner = other.uid "
        "WHERE own.sha = ? AND other.sha = ? "
        "ORDER BY own.measured_at DESC, own.id DESC",
        SQL_VALUES(sql_text(sha), sql_text(other_sha)), ids, err);
}

bool store_find_commits(struct store *store, struct arena *arena, const char *prefix,
                        struct strings *shas, struct error *err) {
    *shas = (struct strings){0};
    /* 'g' follows every hexadecimal digit. */
    return sql_get_strings(store, arena,
                           "SELECT DISTINCT sha FROM runs WHERE sha >= ?1 AND sha < ?1 || 'g'",
                           SQL_VALUES(sql_text(prefix)), shas, err);
}

bool store_load_run(struct store *store, struct arena *arena, const char *id, struct run *run,
                    struct error *err) {
    *run = (struct run){0};
    struct loader loader = {arena, run};
    if (!sql_each(store, SELECT_HEADING "WHERE uid = ?", SQL_VALUES(sql_text(id)), read_heading,
                  &loader, err))
        return false;
    if (!run->commit.sha)
        return fail(err, "the database has no run '%s'", id);
    /* So only the ids are sorted, and not whole rows. */
    return sql_each(store,
                    "SELECT " MEASUREMENT_COLUMNS " FROM measurements "
                    "CROSS JOIN benchmarks ON benchmark = benchmarks.id WHERE measurements.id IN ("
                    "SELECT measurements.id FROM runs JOIN measurements ON run = runs.id "
                    "WHERE uid = ?) ORDER BY measurements.id",
                    SQL_VALUES(sql_text(id)), read_measurement, &loader, err);
}

bool store_load_testbed(struct store *store, struct arena *arena, const char *run_id,
                        struct testbed *testbed, struct error *err) {
    struct run run = {0};
    bool ok = sql_each(store, SELECT_HEADING "WHERE uid = ?", SQL_VALUES(sql_text(run_id)),
                       read_heading, &(struct loader){arena, &run}, err);
    *testbed = run.testbed;
    return ok;
}

bool store_load_commit(struct store *store, struct arena *arena, const char *sha, struct run *run,
                       struct error *err) {
    *run = (struct run){.commit.sha = arena_text(arena, sha)};
    if (!run->commit.sha)
        return fail_memory(err);
    struct loader loader = {arena, run};
    if (!sql_each(store, SELECT_HEADING "WHERE sha = ? ORDER BY " BEST_RUN_FIRST " LIMIT 1",
                  SQL_VALUES(sql_text(sha)), read_heading, &loader, err))
        return false;
    run->partner = (struct digest){0};
    /* A ratio to any other reference than the heading's is left out, and so are paired rounds,
     * which mean nothing apart from their run. */
    return sql_each(
        store,
        "SELECT " NAMED_BENCHMARK_COLUMNS
        ", cold, reference_ratio * (reference IS ?), failure, samples, 0, NULL, NULL, skipped, "
        "heat, heat_rounds FROM ("
        "SELECT *, measurements.id AS position, row_number() OVER ("
        "PARTITION BY current_name, metric ORDER BY skipped, " BEST_RUN_FIRST
        ") AS choice" FROM_MEASUREMENTS "WHERE sha = ?) WHERE choice = 1 ORDER BY position",
        SQL_VALUES(sql_text(run->reference), sql_text(sha)), read_measurement, &loader, err);
}

/* The benchmarks that may go by the name ?2. Indexes find them, so the whole run is not read. */
#define NAMESAKES                                                                                  \
    "SELECT id FROM benchmarks WHERE name = ?2 UNION SELECT id FROM benchmarks WHERE former_name " \
    "= ?2 "                                                                                        \
    "UNION SELECT id FROM benchmarks WHERE name IN (SELECT former_name FROM benchmarks WHERE "     \
    "name = ?2)"

bool store_load_measurement(struct store *store, struct arena *arena, const char *run_id,
                            const char *name, const char *metric, struct measurement *measurement,
                            struct error *err) {
    struct run run = {0};
    if (!sql_each(store,
                  "SELECT " MEASUREMENT_COLUMNS FROM_MEASUREMENTS
                  "WHERE uid = ?1 AND benchmark IN (" NAMESAKES ") AND metric = ?3 "
                  "AND (name = ?2 OR current_name = ?2) LIMIT 1",
                  SQL_VALUES(sql_text(run_id), sql_text(name), sql_text(metric)), read_measurement,
                  &(struct loader){arena, &run}, err))
        return false;
    if (run.measurements.count == 0)
        return fail(err, "run '%s' has no %s of '%s'", run_id, metric, name);
    *measurement = run.measurements.items[0];
    return true;
}
