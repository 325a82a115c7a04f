#include "server/exchange.h"

#include "core/base/files.h"

#include <unistd.h>

static bool write_to_file(struct spool *spool, const void *bytes, size_t size, struct error *err) {
    return file_write_all(spool->file, bytes, size) ||
           fail_errno(err, "cannot write a temporary file in '%s'", spool->folder);
}

static bool move_to_file(struct spool *spool, struct error *err) {
    spool->has_file = file_open_unnamed(spool->folder, &spool->file, err);
    if (!spool->has_file)
        return false;
    bool ok = write_to_file(spool, spool->small.data, spool->small.size, err);
    buffer_release(&spool->small);
    return ok;
}

bool spool_add(struct spool *spool, const void *bytes, size_t size, struct error *err) {
    spool->size += size;
    if (spool->size > LARGEST_UNSPOOLED)
        return (spool->has_file || move_to_file(spool, err)) &&
               write_to_file(spool, bytes, size, err);
    buffer_add(&spool->small, bytes, size);
    return buffer_check(&spool->small, err);
}

bool spool_read(const struct spool *spool, struct buffer *out, struct error *err) {
    char chunk[64 * 1024];
    buffer_add(out, spool->small.data, spool->small.size);
    for (size_t done = 0; spool->has_file && done < spool->size;) {
        ssize_t size = pread(spool->file, chunk, sizeof chunk, (off_t)done);
        if (size <= 0)
            return fail_errno(err, "cannot read a temporary file in '%s'", spool->folder);
        buffer_add(out, chunk, (size_t)size);
        done += (size_t)size;
    }
    return buffer_check(out, err);
}

void spool_release(struct spool *spool) {
    if (spool->has_file)
        close(spool->file);
    buffer_release(&spool->small);
    *spool = (struct spool){.folder = spool->folder};
}
