/* Bytes that wait in a nameless file once they are many, so that a slow client holds no memory. */
#pragma once

#include "core/base/buffer.h"

enum { LARGEST_UNSPOOLED = 16 * 1024 };

/* Set the folder and zero the rest. */
struct spool {
    const char *folder;
    size_t size;
    struct buffer small;
    bool has_file;
    int file;
};

bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err);
/* Appends everything to `out`. */
bool spool_read(const struct spool *spool, struct buffer *out, struct error *err);
void spool_release(struct spool *spool);
