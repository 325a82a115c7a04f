#include "pretence.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/ptrace.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <sys/user.h>
#include <unistd.h>

/* Sorted. */
struct paths {
    char **items;
    size_t count;
};

static double since, logs_since;
static bool refuses_calls, allows_updates;
static struct paths hidden, expendable;

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Up to an empty item. */
static bool read_paths(FILE *list, struct paths *paths) {
    char *item = NULL;
    size_t room = 0;
    bool ok = true;
    while (ok && (ok = getdelim(&item, &room, '\0', list) > 0) && *item) {
        char **grown = reallocarray(paths->items, paths->count + 1, sizeof *grown);
        paths->items = grown ? grown : paths->items;
        ok = grown && (grown[paths->count++] = strdup(item));
    }
    free(item);
    if (ok && paths->count)
        qsort(paths->items, paths->count, sizeof *paths->items, by_text);
    return ok;
}

bool pretence_read(FILE *list) {
    char *item = NULL;
    size_t room = 0;
    bool ok = getdelim(&item, &room, '\0', list) > 0;
    if (ok) {
        char *rest;
        since = strtod(item, &rest);
        logs_since = strtod(rest, &rest);
        refuses_calls = strtod(rest, &rest) > 0;
        allows_updates = strtod(rest, NULL) > 0;
    }
    free(item);
    return ok && since > 0 && read_paths(list, &hidden) && read_paths(list, &expendable);
}

bool pretence_is_wanted(void) {
    return since > 0;
}

/* The topmost item that is or holds the path; NULL if there is none. */
static const char *find(const struct paths *paths, const char *path) {
    char part[PATH_MAX], real[PATH_MAX], *key = real;
    snprintf(part, sizeof part, "%s", path);
    while (paths->count && *part && !realpath(part, real))
        *strrchr(part, '/') = '\0';
    const char *top = NULL;
    for (; paths->count && *part && *real; *strrchr(real, '/') = '\0') {
        char **found = bsearch(&key, paths->items, paths->count, sizeof key, by_text);
        top = found ? *found : top;
    }
    return top;
}

/* By its birth, since the run itself can change its other dates. An empty file, such as a lock, has
 * nothing to lose by being written. */
static bool is_old(const char *path, bool is_written) {
    struct statx status;
    if (statx(AT_FDCWD, path, is_written ? 0 : AT_SYMLINK_NOFOLLOW,
              STATX_TYPE | STATX_SIZE | STATX_BTIME, &status) != 0)
        return false;
    unsigned mode = status.stx_mode;
    bool has_contents = is_written ? S_ISREG(mode) && status.stx_size
                                   : S_ISREG(mode) || S_ISDIR(mode) || S_ISLNK(mode);
    struct statx_timestamp born = status.stx_btime; /* 0 where it is not kept */
    return has_contents && (double)born.tv_sec + 1e-9 * born.tv_nsec < since &&
           !find(&expendable, path);
}

/* A process whose call cannot be called off is not let go on. */
static bool skip_call(pid_t pid, long result) {
#if defined __x86_64__
    bool ok = ptrace(PTRACE_POKEUSER, pid, offsetof(struct user_regs_struct, orig_rax), -1L) == 0 &&
              ptrace(PTRACE_POKEUSER, pid, offsetof(struct user_regs_struct, rax), result) == 0;
#elif defined __aarch64__
    int none = -1;
    bool ok = !ptrace(PTRACE_SETREGSET, pid, NT_ARM_SYSTEM_CALL, &(struct iovec){&none, 4}) &&
              !ptrace(PTRACE_SETREGSET, pid, NT_PRSTATUS, &(struct iovec){&result, 8});
#else
    bool ok = false;
    (void)result;
#endif
    if (!ok)
        kill(pid, SIGKILL);
    return true;
}

static enum record describe_wish(const struct request *request) {
    uint64_t flags = request->flags;
    switch (request->call->purpose) {
    case REPLACES:
    case CREATES:
        return RECORD_REMAKES;
    case MAKES_FOLDER:
        return RECORD_MAY_REMAKE;
    default:
        return !(flags & O_CREAT)                      ? RECORD_MISSES
               : flags & (O_TRUNC | O_EXCL | O_WRONLY) ? RECORD_REMAKES
                                                       : RECORD_MAY_REMAKE;
    }
}

/* The old file that the call could destroy; NULL if there is none. */
static const char *find_victim(const struct request *request) {
    enum purpose purpose = request->call->purpose;
    uint64_t flags = request->flags;
    struct stat status;
    bool appends =
        (flags & (O_APPEND | O_TRUNC)) == O_APPEND && stat(request->path, &status) == 0 &&
        (double)status.st_mtim.tv_sec + 1e-9 * (double)status.st_mtim.tv_nsec >= logs_since;
    bool updates = allows_updates && (flags & (O_ACCMODE | O_TRUNC)) == O_RDWR;
    bool writes = purpose == CREATES || purpose == SHORTENS ||
                  (flags & (O_ACCMODE | O_TRUNC) && !appends && !updates);
    if (request->source && is_old(request->source, false))
        return request->source;
    return (writes || purpose == REMOVES || purpose == REPLACES) && is_old(request->path, writes)
               ? request->path
               : NULL;
}

bool pretence_answer_connection(pid_t pid) {
    return refuses_calls && skip_call(pid, -ECONNREFUSED);
}

bool pretence_answer(const struct request *request,
                     void (*record)(enum record kind, pid_t pid, const char *path)) {
    pid_t pid = request->pid;
    if (call_is_obscure(request->call))
        return skip_call(pid, -ENOSYS);
    const char *item = find(&hidden, request->path), *source = request->source;
    if (!item && source && find(&hidden, source))
        return skip_call(pid, -ENOENT);
    const char *victim = item ? NULL : find_victim(request);
    if (!item && !victim)
        return false;
    enum record wish = item ? describe_wish(request) : RECORD_SPARED;
    record(wish, pid, item ? item : victim);
    /* The file that was to take its place must not stay behind. */
    if (source && !find(&hidden, source) && !is_old(source, false) && unlink(source) == 0)
        return skip_call(pid, 0);
    return skip_call(pid, wish == RECORD_MISSES ? -ENOENT : -EROFS);
}
