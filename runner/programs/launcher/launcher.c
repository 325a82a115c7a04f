/* launcher RUNS PROGRAM [ARGUMENT...]: runs a program RUNS times, or until it fails. For each run
 * it writes a line to descriptor 4, with times in ns:
 *
 *     WAIT_STATUS ERRNO WALL CPU PEAK_RSS_BYTES QUEUED FIRST_CPU SLEEPS LATE
 *
 * ERRNO says why the program could not start. Its first thread ran for FIRST_CPU, for QUEUED was
 * ready to run but had no CPU, and went to sleep SLEEPS times. LATE is the part of WALL after its
 * end, in which the launcher had no CPU, or 0 if that is not known.
 *
 * Linux counts the memory that a process had before its exec into its peak, so a child of wick
 * could never look smaller than wick. A fork of this program holds a few pages. */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { REQUEST = 3, REPLY = 4 };

/* Written by the child, so that the fork is not timed. */
struct shared {
    long long started;
    long long queued;
    int failure;
};

static long long now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

static long long nanoseconds(struct timeval time) {
    return time.tv_sec * 1000000000LL + time.tv_usec * 1000LL;
}

struct shares {
    long long running;
    long long queued;
};

/* Empty where Linux does not say. */
static void read_about(pid_t pid, const char *name, char *text, size_t room) {
    snprintf(text, room, "/proc/%d/%s", (int)pid, name);
    int file = open(text, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, room - 1);
    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = '\0';
}

static long sleeps_of(pid_t pid) {
    static const char label[] = "\nvoluntary_ctxt_switches:";
    char text[4096];
    read_about(pid, "status", text, sizeof text);
    const char *found = strstr(text, label);
    return found ? strtol(found + strlen(label), NULL, 10) : LONG_MAX;
}

static struct shares shares_of(pid_t pid) {
    char text[64];
    read_about(pid, "schedstat", text, sizeof text);
    char *second;
    long long running = strtoll(text, &second, 10);
    return (struct shares){running, strtoll(second, NULL, 10)};
}

/* Time in the queue cannot be read at the same instant as the clock. If the reader is preempted
 * between the two, it counts time that lies outside the run, or in which the program slept. */
static long preemptions(void) {
    struct rusage usage;
    return getrusage(RUSAGE_SELF, &usage) == 0 ? usage.ru_nivcsw : 0;
}

/* The program's wait status, or -1 with errno set. */
static int run_once(char **command, volatile struct shared *shared, FILE *reply) {
    pid_t pid = fork();
    if (pid < 0)
        return -1;
    if (pid == 0) {
        prctl(PR_SET_PDEATHSIG, SIGKILL);
        for (long seen = -1; seen != preemptions();) {
            seen = preemptions();
            shared->queued = shares_of(getpid()).queued;
            shared->started = now();
        }
        execvp(command[0], command);
        shared->failure = errno;
        _exit(127);
    }

    int status;
    struct rusage usage;
    siginfo_t ended;
    long preempted = preemptions();
    long long late = -shares_of(getpid()).queued;
    if (waitid(P_PID, (id_t)pid, &ended, WEXITED | WNOWAIT) != 0)
        return -1;
    long long wall = now() - shared->started;
    late += shares_of(getpid()).queued;
    if (preemptions() != preempted)
        late = 0;
    struct shares first = shares_of(pid);
    long sleeps = sleeps_of(pid);
    long long delay = first.queued - shared->queued;
    if (wait4(pid, &status, 0, &usage) < 0)
        return -1;
    fprintf(reply, "%d %d %lld %lld %lld %lld %lld %ld %lld\n", status, shared->failure, wall,
            nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime), usage.ru_maxrss * 1024LL,
            delay > 0 ? delay : 0, first.running, sleeps, late);
    return status;
}

int main(int argc, char **argv) {
    if (argc < 3) {
        fputs("usage: launcher RUNS PROGRAM [ARGUMENT...]\n", stderr);
        return 2;
    }
    close(REQUEST);
    struct shared *shared =
        mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    /* Buffered, so that wick is not woken between runs. */
    FILE *reply = fcntl(REPLY, F_SETFD, FD_CLOEXEC) == 0 ? fdopen(REPLY, "w") : NULL;
    int status = shared != MAP_FAILED && reply ? 0 : -1;
    for (long runs = strtol(argv[1], NULL, 10); status == 0 && runs > 0; runs--)
        status = run_once(argv + 2, shared, reply);
    if (status < 0 || fclose(reply) != 0) {
        perror("wick's launcher");
        return 2;
    }
    return 0;
}
