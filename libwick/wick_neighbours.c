/* Whether other processes want a CPU just now. Nothing here may allocate: it runs between batches.
 */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "wick_session.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

/* The machine's threads that run or stand in a queue to, from "0.10 0.20 0.30 2/345 6789". */
static long count_runnable(void) {
    char text[128];
    wick_read_file("/proc/loadavg", text, sizeof text);
    char *slash = strchr(text, '/');
    const char *space = slash ? memrchr(text, ' ', (size_t)(slash - text)) : NULL;
    return space ? strtol(space, NULL, 10) : 0;
}

static bool is_runnable(const char *thread) {
    char path[48], text[64];
    snprintf(path, sizeof path, "/proc/self/task/%.16s/stat", thread);
    wick_read_file(path, text, sizeof text);
    const char *name_end = strrchr(text, ')');
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

/* A pool's threads may spin between calls. */
static long count_own_runnable(void) {
    struct dirent64 entries[8];
    long count = 0, size;
    int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0)
        return 1;
    while ((size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0)
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)((const char *)entries + at);
            count += entry->d_name[0] != '.' && is_runnable(entry->d_name);
            at += entry->d_reclen;
        }
    close(folder);
    return count;
}

bool wick_has_children(void) {
    siginfo_t child;
    return waitid(P_ALL, 0, &child, WEXITED | WNOHANG | WNOWAIT) == 0;
}

bool wick_has_neighbours(void) {
    long runnable = count_runnable();
    if (runnable <= 1 || wick_has_children())
        return false;
    /* Asked again, since its own threads may have gone to sleep before they were counted. */
    long own = count_own_runnable();
    return runnable > own && count_runnable() > own;
}
