/* One run as one compact, checksummed file, without loss. docs/sync.md describes the bytes. */
#pragma once

#include "core/buffer.h"
#include "core/run.h"

/* Bounds both a file and its contents once they are inflated. */
enum { LARGEST_RUN_FILE = 64 << 20 };

/* Appends the file. */
bool run_file_write(struct buffer *out, const struct run *run, struct error *err);
/* Checks everything, since the file may be damaged, or from a newer wick. */
bool run_file_read(struct arena *arena, const void *bytes, size_t size, struct run *run,
                   struct error *err);
