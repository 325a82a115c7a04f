/* Results into the store from files, and out again. Both honour the job's filter. */
#pragma once

#include "core/base/buffer.h"
#include "engine/job.h"
#include "formats/common/import.h"

struct import_request {
    struct strings paths; /* "-" is standard input */
    /* For results whose file names no commit. NULL: the one pytest-benchmark recorded if the
     * repository has it, else HEAD. */
    const char *revision;
    const char *suite;             /* put before every name; may be NULL */
    struct import_options options; /* but `source` */
};

/* What came of one file. */
struct import_summary {
    const char *path;
    const char *format;
    struct strings commits;
    size_t result_count;   /* one for each run, benchmark and metric */
    size_t repeated_count; /* further results, which became samples of an earlier file's */
    size_t failed_count;
    size_t added_count; /* of those results, the ones that were not yet stored */
    struct strings warnings;
};

/* Stores all the files or none. `*summaries` has one entry for each path. */
bool job_import(struct job *job, struct arena *arena, const struct import_request *request,
                struct import_summary **summaries, struct error *err);

/* Appends the runs of a commit, of a range "A..B", or (NULL) all of them. The JSON of the whole
 * store also holds its comparisons. */
bool job_export(struct job *job, const char *revisions, bool as_csv, struct buffer *out,
                struct error *err);
