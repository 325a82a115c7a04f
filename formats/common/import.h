/* Other tools' result files, as measurements. Times become ns and sizes bytes; a benchmark's main
 * time is METRIC_TIME. Nothing here touches a file, the repository or the store. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/comparison.h"

/* Far above real files. docs/formats.md states them. */
enum {
    IMPORT_SIZE_LIMIT = 256 << 20,
    IMPORT_DEPTH_LIMIT = 64, /* of XML; cJSON has its own */
    IMPORT_NAME_LIMIT = 4096,
    IMPORT_RESULT_LIMIT = 2000000, /* measurements */
    IMPORT_VALUE_LIMIT = 40000000, /* of JSON */
};

/* The formats whose tools can be told which benchmarks to run. */
#define IMPORT_GOOGLE_BENCHMARK "google-benchmark"
#define IMPORT_GO "go"
#define IMPORT_PYTEST_BENCHMARK "pytest-benchmark"
#define IMPORT_CARGO_BENCH "cargo-bench"
#define IMPORT_CRITERION "criterion"
/* Those whose tools have an adapter. */
#define IMPORT_VITEST "vitest"
#define IMPORT_TINYBENCH "tinybench"

enum direction { DIRECTION_UNKNOWN, DIRECTION_LOWER, DIRECTION_HIGHER };

struct import_options {
    const char *source; /* names the bytes in messages */
    const char *format; /* NULL: detect it */
    /* Which way is better, for metrics whose file and unit leave it open. */
    enum direction better;
    const char *unit;  /* for values that the file gives none; may be NULL */
    char decimal_mark; /* of a CSV: '.' or ','; 0: tell it from the values */
    /* How many CPUs the tool could use; 0: not known. Go adds "-8" to its names only on more than
     * one, so without this a lone "BenchmarkSort/size-8" is ambiguous. */
    unsigned cpu_count;
    bool keeps_skipped; /* as failures with `was_skipped`; otherwise they are left out */
    /* A suite's name stands for its program, and it has one machine. Advice then names keys of
     * wick.yml, and not flags of `wick import`. */
    bool reads_suite;
    bool exited_badly; /* the caller knows that the tool failed, so no result needs to say it */
};

/* One sitting at one commit, as far as the file tells. */
struct imported_run {
    /* Its id and source are set only by wick's own export. A failed benchmark is a
     * measurement with a `failure` and no samples. */
    struct run run;
    const char *revision; /* the commit as the file names it; may be NULL */
    unsigned line;        /* where the file names it; 0: not known */
    /* For each measurement, its benchmark's name as the tool's own filter knows it, not escaped:
     * "BM_Parse/64", "BenchmarkParse/small" (no package, no "-8"), "tests/test_a.py::test_b[1]". */
    struct strings selectors;
    struct strings programs; /* likewise, a program that the name leaves out; or "". May be empty */
};

struct import {
    const char *format; /* as named or detected */
    /* Whether the file is a history, which says itself which commits its results belong to.
     * Otherwise there is one run for each machine. */
    bool is_history;
    bool
        may_be_respelled; /* its names hold parameters from a CSV, which a spreadsheet may change */
    struct imported_run *runs; /* at least one, and each has measurements */
    size_t run_count;
    struct comparison *comparisons; /* only wick's own export has any */
    size_t comparison_count;
    struct strings warnings;
};

/* Reads a whole file, in time linear in its size. A file with no result is an error. */
bool import_read(struct arena *arena, const char *bytes, size_t size,
                 const struct import_options *options, struct import *import, struct error *err);

/* NULL past the last format. */
const char *import_format_name(size_t index);
/* Fails, listing the formats, unless `name` is one. */
bool import_check_format(const char *name, struct error *err);

/* Results in the forms that formats/wick.c and formats/csv.c read back.
 * The JSON is {"schema", "runs": [as in core/model/json.h], "comparisons":
 * [comparison_json.h]}. */
enum { EXPORT_SCHEMA = 1 };

void export_csv_header(struct buffer *out);
/* One row for each sample, and one for each failure. */
void export_csv_run(struct buffer *out, const struct run *run);
