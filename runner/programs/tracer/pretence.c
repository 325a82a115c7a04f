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

static double since;
static char **hidden; /* sorted */
static size_t hidden_count;

static int by_text(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

bool pretence_read(FILE *list) {
    char *item = NULL;
    size_t room = 0;
    bool ok = getdelim(&item, &room, '\0', list) > 0 && (since = strtod(item, NULL)) > 0;
    while (ok && getdelim(&item, &room, '\0', list) > 0) {
        char **grown = reallocarray(hidden, hidden_count + 1, sizeof *hidden);
        hidden = grown ? grown : hidden;
        ok = grown && (hidden[hidden_count++] = strdup(item));
    }
    free(item);
    if (ok && hidden)
        qsort(hidden, hidden_count, sizeof *hidden, by_text);
    return ok && !ferror(list);
}

bool pretence_is_wanted(void) {
    return since > 0;
}

/* The topmost item of the list that is or holds the path; NULL if there is none. */
static const char *find_hidden(const char *path) {
    char part[PATH_MAX], real[PATH_MAX], *key = real;
    snprintf(part, sizeof part, "%s", path);
    while (hidden && *part && !realpath(part, real))
        *strrchr(part, '/') = '\0';
    const char *top = NULL;
    for (; hidden && *part && *real; *strrchr(real, '/') = '\0') {
        char **found = bsearch(&key, hidden, hidden_count, sizeof *hidden, by_text);
        top = found ? *found : top;
    }
    return top;
}

/* A folder changes with whatever is put into it, so it goes by its birth. */
static bool is_old(const char *path, bool follows) {
    struct statx status;
    if (statx(AT_FDCWD, path, follows ? 0 : AT_SYMLINK_NOFOLLOW,
              STATX_TYPE | STATX_CTIME | STATX_BTIME, &status) != 0 ||
        !(S_ISREG(status.stx_mode) || S_ISDIR(status.stx_mode) || S_ISLNK(status.stx_mode)))
        return false;
    struct statx_timestamp time = S_ISDIR(status.stx_mode) ? status.stx_btime : status.stx_ctime;
    return (double)time.tv_sec + 1e-9 * time.tv_nsec < since;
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

/* The old file that the call would destroy; NULL if there is none. */
static const char *find_victim(const struct request *request) {
    enum purpose purpose = request->call->purpose;
    bool empties = purpose == CREATES || purpose == SHORTENS || request->flags & O_TRUNC;
    if (request->source && is_old(request->source, false))
        return request->source;
    return (empties || purpose == REMOVES || purpose == REPLACES) && is_old(request->path, empties)
               ? request->path
               : NULL;
}

bool pretence_answer(const struct request *request,
                     void (*record)(enum record kind, pid_t pid, const char *path)) {
    pid_t pid = request->pid;
    if (call_is_obscure(request->call))
        return skip_call(pid, -ENOSYS);
    const char *item = find_hidden(request->path), *source = request->source;
    if (item) {
        enum record wish = describe_wish(request);
        record(wish, pid, item);
        /* The file that was to take its place must not stay behind. */
        if (source && !find_hidden(source) && !is_old(source, false) && unlink(source) == 0)
            return skip_call(pid, 0);
        return skip_call(pid, wish == RECORD_MISSES ? -ENOENT : -EROFS);
    }
    if (source && find_hidden(source))
        return skip_call(pid, -ENOENT);
    const char *victim = find_victim(request);
    if (victim)
        record(RECORD_SPARED, pid, victim);
    return victim && skip_call(pid, -EROFS);
}
