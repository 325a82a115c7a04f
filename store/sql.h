/* Running SQL, for the files of store/ alone.
 *
 * Parameters are never pasted into the text. They follow it in an array, one for each `?`:
 *
 *     sql_run(store, "DELETE FROM t WHERE id = ?", SQL_VALUES(sql_integer(id)), err)
 *
 * Statements are prepared once and kept, so `text` must be a string literal. Every error names
 * the file and says what to do. */
#pragma once

#include "store/store.h"

#include <sqlite3.h>

#define DAMAGE_ADVICE "move it aside, and 'wick sync' restores the results that were shared"

struct sql_value {
    int type; /* SQLITE_INTEGER and so on; 0 ends the array */
    int64_t integer;
    double real;
    const void *bytes;
    size_t size;
};

#define SQL_VALUES(...) ((const struct sql_value[]){__VA_ARGS__, {0}})

struct sql_value sql_integer(int64_t integer);
struct sql_value sql_real(double real);
/* These two borrow their bytes until the statement ends. A NULL pointer is SQL's NULL. */
struct sql_value sql_text(const char *text);
struct sql_value sql_blob(const void *bytes, size_t size);

/* One statement whose rows, if any, are of no interest. `values` may be NULL, here and below. */
bool sql_run(struct store *store, const char *text, const struct sql_value *values,
             struct error *err);
/* How many rows the last INSERT, UPDATE or DELETE changed, and the id of the last new row. */
int64_t sql_changes(struct store *store);
int64_t sql_last_id(struct store *store);

/* The first column of the first row; `*integer` is untouched when there is no row. */
bool sql_get_integer(struct store *store, const char *text, const struct sql_value *values,
                     int64_t *integer, struct error *err);
/* Appends the first column of every row. */
bool sql_get_strings(struct store *store, struct arena *arena, const char *text,
                     const struct sql_value *values, struct strings *list, struct error *err);

/* Calls `visit` for each row, which it reads with sqlite3_column_* and sql_column_text. It may run
 * other statements, but not this one. */
typedef bool sql_visitor(sqlite3_stmt *row, void *context, struct error *err);
bool sql_each(struct store *store, const char *text, const struct sql_value *values,
              sql_visitor *visit, void *context, struct error *err);

/* An array that grows by one item for each row. `read` gets the item zeroed. */
typedef bool sql_item_reader(sqlite3_stmt *row, struct arena *arena, void *item, struct error *err);
struct sql_list {
    struct arena *arena;
    void *array_address;
    size_t *count;
    size_t item_size;
    sql_item_reader *read;
};
#define SQL_LIST(arena, array, count, read) \
    ((struct sql_list){arena, &(array), &(count), sizeof *(array), read})
/* Replaces what the array held. */
bool sql_get_list(struct store *store, const char *text, const struct sql_value *values,
                  struct sql_list list, struct error *err);

/* Copies a text column; SQL's NULL gives NULL. False only when memory runs out. */
bool sql_column_text(sqlite3_stmt *row, int column, struct arena *arena, const char **text,
                     struct error *err);

/* Reading the columns that several queries share. */

#define RUN_COLUMNS                                                                          \
    "uid, sha, parents, subject, committed_at, tags, measured_at, source, reference, line, " \
    "partner, block_rate"
enum { RUN_COLUMN_COUNT = 12 };

#define TESTBED_COLUMNS \
    "cpu, cores, memory_bytes, kernel, governor, compiler, flags, pinned, pinned_cpu, niceness"

#define BENCHMARK_DETAILS                                                                    \
    "metric, unit, higher_is_better, items, library, input, lacks_direction, bytes, label, " \
    "former_name"
#define BENCHMARK_COLUMNS "name, " BENCHMARK_DETAILS
/* The same from named_benchmarks, which follows renames. */
#define NAMED_BENCHMARK_COLUMNS "current_name, " BENCHMARK_DETAILS
enum { BENCHMARK_COLUMN_COUNT = 11 };

#define COMPARISON_COLUMNS                                                              \
    "uid, base, head, head_subject, head_is_dirty, measured_at, outcome, pull, title, " \
    "branch, author, needs_look, regressed, improved"

/* Each reads its columns from number `first` on, and leaves the other fields alone. */
bool row_read_run(sqlite3_stmt *row, int first, struct arena *arena, struct run *run,
                  struct error *err);
bool row_read_testbed(sqlite3_stmt *row, int first, struct arena *arena, struct testbed *testbed,
                      struct error *err);
bool row_read_benchmark(sqlite3_stmt *row, int first, struct arena *arena,
                        struct measurement *measurement, struct error *err);
bool row_read_comparison(sqlite3_stmt *row, int first, struct arena *arena,
                         struct comparison_entry *entry, struct error *err);
