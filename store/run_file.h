/* One run as one compact, checksummed file, without loss. docs/formats.md describes the bytes. */
#pragma once

#include "core/base/json.h"
#include "core/model/run.h"

/* Bounds both a file and its contents once they are inflated. */
enum { LARGEST_RUN_FILE = 64 << 20 };

/* A file that is kept is made as small as can be, and one that is only sent is made quickly. */
enum run_file_use { RUN_FILE_KEPT, RUN_FILE_SENT };

/* Appends the file. */
bool run_file_write(struct buffer *out, const struct run *run, enum run_file_use use,
                    struct error *err);
/* Checks everything, since the file may be damaged, or from a newer wick. */
bool run_file_read(struct arena *arena, const void *bytes, size_t size, struct run *run,
                   struct error *err);

/* A small file can unpack to a great deal, so a server sets tighter bounds. */
struct run_file_bounds {
    size_t bytes;
    size_t samples;
    struct json_extent description;
    bool exceeded; /* set if that is why reading failed */
};

bool run_file_read_within(struct arena *arena, const void *bytes, size_t size,
                          struct run_file_bounds *bounds, struct run *run, struct error *err);

/* A bundle is several run files, each after a line with its size in bytes. */

#define RUN_BUNDLE_TYPE "application/x-wick-runs"

void run_bundle_add(struct buffer *bundle, const struct buffer *file);
/* Lends the file at `*offset`, and moves past it. */
bool run_bundle_take(const struct buffer *bundle, size_t *offset, const char **file, size_t *size,
                     struct error *err);
