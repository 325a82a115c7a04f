/* What a child leaves behind, also outside its process group. While wick adopts, every descendant
 * whose parent ends becomes wick's child. For core/base/process.c alone. */
#pragma once

#include "core/base/buffer.h"

#include <sys/types.h>

struct orphans {
    bool adopting;        /* false where Linux does not list children; the guard then ends them */
    struct buffer spared; /* wick's earlier children, such as the reader of its output */
};

/* Call before the child starts. */
void orphans_adopt(struct orphans *orphans);
/* Reaps those that have ended, but none of `children`, so that nobody waits for a zombie to go. */
void orphans_reap(const struct orphans *orphans, const pid_t *children, size_t count);
/* Call once the child is reaped. Kills and reaps them all, and releases `orphans`, which may also
 * be zeroed. */
void orphans_end(struct orphans *orphans);
