/* The guard knows the group of the child that is running. It knows processes that left their group
 * by a mark: a random value of RLIMIT_LOCKS, which Linux has not enforced since 2.4. Unlike a
 * variable or a descriptor, that is inherited through everything a daemon does to detach. Each
 * lane adds its number to the mark. */
#include "core/base/guard.h"

#include "core/base/clock.h"
#include "core/base/lanes.h"
#include "core/base/random.h"

#include <dirent.h>
#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PAUSE_MS = 2 };

/* In shared memory, so that the guard is never woken while something is being timed. */
struct orders {
    struct {
        pid_t group; /* 0: no child is running */
        bool is_gentle;
        bool has_marked;
    } lanes[MOST_LANES];
};

static struct {
    pid_t owner; /* a fork of wick needs a guard of its own */
    pid_t pid;
    int line; /* a socket, whose closing wakes the guard */
    struct rlimit mark;
    volatile struct orders *orders;
} guard;

/* A zombie has no program. */
static bool is_alive(pid_t pid) {
    char path[32], target;
    snprintf(path, sizeof path, "/proc/%d/exe", (int)pid);
    return readlink(path, &target, 1) > 0;
}

int guard_lane_of(pid_t pid) {
    struct rlimit limit;
    if (prlimit(pid, RLIMIT_LOCKS, NULL, &limit) != 0)
        return -1;
    rlim_t lane = limit.rlim_cur - guard.mark.rlim_cur;
    return lane < MOST_LANES ? (int)lane : -1;
}

/* Whether any of them was still alive, and so may have forked meanwhile. */
static bool kill_marked(void) {
    DIR *processes = opendir("/proc");
    if (!processes)
        return false;
    bool found = false;
    for (const struct dirent *entry; (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        if (pid > 0 && guard_lane_of(pid) >= 0) {
            found |= is_alive(pid);
            kill(pid, SIGKILL);
        }
    }
    closedir(processes);
    return found;
}

void guard_end_daemons(void) {
    bool has_marked = false;
    for (size_t i = 0; guard.orders && i < MOST_LANES; i++)
        has_marked |= guard.orders->lanes[i].has_marked;
    double deadline = clock_seconds() + PROCESS_GRACE_SECONDS;
    while (has_marked && kill_marked() && clock_seconds() < deadline)
        poll(NULL, 0, PAUSE_MS);
}

static void end_group(pid_t group, bool gently) {
    double deadline = clock_seconds() + PROCESS_GRACE_SECONDS;
    if (gently && kill(-group, SIGTERM) == 0)
        while (kill(-group, 0) == 0 && clock_seconds() < deadline)
            poll(NULL, 0, PAUSE_MS);
    kill(-group, SIGKILL);
}

/* The guard must keep none of wick's locks or pipes open. */
static void close_all_but(int kept) {
    DIR *descriptors = opendir("/proc/self/fd");
    if (!descriptors)
        return;
    for (const struct dirent *entry; (entry = readdir(descriptors));) {
        int descriptor = (int)strtol(entry->d_name, NULL, 10);
        if (entry->d_name[0] != '.' && descriptor != kept && descriptor != dirfd(descriptors))
            close(descriptor);
    }
    closedir(descriptors);
}

static void keep_watch(int line) {
    prctl(PR_SET_NAME, "bench-guard"); /* so that killing wick by its name leaves the guard */
    close_all_but(line);
    /* Where one wick runs another, the outer one's guard must leave this one to do its work. */
    setrlimit(RLIMIT_LOCKS, &(struct rlimit){guard.mark.rlim_max, guard.mark.rlim_max});
    for (char byte; read(line, &byte, 1) < 0 && errno == EINTR;)
        continue;

    for (size_t i = 0; i < MOST_LANES; i++)
        if (guard.orders->lanes[i].group)
            end_group(guard.orders->lanes[i].group, guard.orders->lanes[i].is_gentle);
    guard_end_daemons();
}

static void let_guard_finish(void) {
    if (guard.owner != getpid())
        return;
    shutdown(guard.line, SHUT_RDWR);
    while (waitpid(guard.pid, NULL, 0) < 0 && errno == EINTR)
        continue;
}

/* errno tells why not. */
static bool fork_guard(void) {
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    guard.pid = fork();
    if (guard.pid == 0) {
        close(ends[0]);
        keep_watch(ends[1]);
        _exit(0);
    }
    close(ends[1]);
    if (guard.pid < 0) {
        close(ends[0]);
        return false;
    }
    /* Out of reach of a signal to wick's group. */
    setpgid(guard.pid, guard.pid);
    guard.line = ends[0];
    guard.owner = getpid();
    return true;
}

bool guard_start(struct error *err) {
    if (guard.owner == getpid())
        return true;
    if (!guard.owner && atexit(let_guard_finish) != 0)
        return fail_memory(err);
    void *orders =
        mmap(NULL, sizeof *guard.orders, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (orders == MAP_FAILED)
        return fail_memory(err);
    guard.orders = orders;
    struct random random = random_fresh();
    getrlimit(RLIMIT_LOCKS, &guard.mark);
    /* Far from any limit that a person would set, and short of RLIM_INFINITY. */
    guard.mark.rlim_cur = RLIM_INFINITY / 4 + (rlim_t)random_below(&random, RLIM_INFINITY / 4);
    if (fork_guard())
        return true;
    error_set_errno(err, "cannot start a process");
    guard.orders = NULL;
    munmap(orders, sizeof *guard.orders);
    return false;
}

void guard_enlist(enum process_daemons daemons) {
    unsigned lane = lane_number();
    struct rlimit mark = {guard.mark.rlim_cur + lane, guard.mark.rlim_max};
    guard.orders->lanes[lane].is_gentle = daemons == DAEMONS_STAY;
    guard.orders->lanes[lane].group = getpid();
    if (daemons != DAEMONS_STAY && setrlimit(RLIMIT_LOCKS, &mark) == 0)
        guard.orders->lanes[lane].has_marked = true;
}

void guard_discharge(void) {
    guard.orders->lanes[lane_number()].group = 0;
}
