/* Reading the columns that several queries share. */
#pragma once

#include "store/sql.h"

#define RUN_COLUMNS                                                                          \
    "uid, sha, parents, subject, committed_at, tags, measured_at, source, reference, line, " \
    "partner, block_rate"
enum { RUN_COLUMN_COUNT = 12 };

#define TESTBED_COLUMNS \
    "cpu, cores, memory_bytes, kernel, governor, compiler, flags, pinned, pinned_cpu, niceness"

#define BENCHMARK_COLUMNS "name, metric, unit, higher_is_better, items, library, input"
enum { BENCHMARK_COLUMN_COUNT = 7 };

#define COMPARISON_COLUMNS "uid, base, head, head_subject, head_is_dirty, measured_at, outcome"

/* Each reads its columns from number `first` on, and leaves the other fields alone. */
bool row_read_run(sqlite3_stmt *row, int first, struct arena *arena, struct run *run,
                  struct error *err);
bool row_read_testbed(sqlite3_stmt *row, int first, struct arena *arena, struct testbed *testbed,
                      struct error *err);
bool row_read_benchmark(sqlite3_stmt *row, int first, struct arena *arena,
                        struct measurement *measurement, struct error *err);
bool row_read_comparison(sqlite3_stmt *row, int first, struct arena *arena,
                         struct comparison_entry *entry, struct error *err);
