/* At each tick, the time since the last one is charged to the threads that are running. When none
 * is, it goes to the one that the others are most likely waiting for. */
#include "sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The period doubles after each so many samples, so that a long run makes a small file. */
enum { FIRST_PERIOD_NS = 250000, SAMPLES_OF_A_PERIOD = 3000 };
/* A hook's sample is the program's work, and shows among the native ones. */
enum { TICKS_OF_A_HOOK = 2 };

/* What a sleeping thread waits for. An end is that of a child or of another thread. */
enum wait { FOR_THE_SYSTEM, FOR_A_LOCK, FOR_AN_END };

struct thread {
    struct thread *older;
    pid_t id, process;
    Dwfl *unwinder; /* of the process, in its first thread */

    int64_t cpu_ns;    /* as of the last tick */
    int64_t active_at; /* the last tick by which that had grown */
    int64_t queued_ns; /* ready to run with no CPU, as of its last sample */
    int64_t slices;    /* how often it had been given a CPU by then */
    int64_t owed_ns;   /* to be charged to its stack when it stops; 0: it was not asked to */
    bool was_running;  /* when it was asked */
    bool is_asleep;    /* as of the last tick */
};

static struct thread *youngest;
static unsigned sample_count;

int64_t now_ns(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

struct proc_file {
    char text[512];
};

/* The start of it. Empty once the thread is gone. */
static struct proc_file read_proc(pid_t id, const char *name) {
    struct proc_file file;
    snprintf(file.text, sizeof file.text, "/proc/%d/task/%d/%s", (int)id, (int)id, name);
    int descriptor = open(file.text, O_RDONLY | O_CLOEXEC);
    ssize_t size = descriptor < 0 ? 0 : read(descriptor, file.text, sizeof file.text - 1);
    if (descriptor >= 0)
        close(descriptor);
    file.text[size > 0 ? size : 0] = '\0';
    return file;
}

struct times {
    int64_t cpu_ns, queued_ns, slices;
};

static struct times read_times(const struct thread *thread) {
    struct proc_file file = read_proc(thread->id, "schedstat");
    char *rest;
    struct times times = {.cpu_ns = strtoll(file.text, &rest, 10)};
    times.queued_ns = strtoll(rest, &rest, 10);
    times.slices = strtoll(rest, NULL, 10);
    return times;
}

/* The letter that ps shows. */
static char read_state(const struct thread *thread) {
    struct proc_file file = read_proc(thread->id, "stat");
    const char *name_end = strrchr(file.text, ')');
    return (char)(name_end ? name_end[2] : 'X');
}

static struct thread **find(pid_t id) {
    struct thread **link = &youngest;
    while (*link && (*link)->id != id)
        link = &(*link)->older;
    return link;
}

/* pthread_join sleeps on a word that holds the other thread's id. */
static enum wait read_wait(const struct thread *thread) {
    struct proc_file file = read_proc(thread->id, "syscall");
    char *rest;
    long call = strtol(file.text, &rest, 10);
    if (call != SYS_futex)
        return call == SYS_wait4 || call == SYS_waitid ? FOR_AN_END : FOR_THE_SYSTEM;
    unsigned long value = 0;
    for (int argument = 0; argument < 3; argument++)
        value = strtoul(rest, &rest, 16);
    const struct thread *other = *find((pid_t)value);
    return other && other->process == thread->process ? FOR_AN_END : FOR_A_LOCK;
}

static struct thread *find_or_add(pid_t id) {
    struct thread *thread = *find(id);
    if (thread)
        return thread;
    struct proc_file status = read_proc(id, "status");
    const char *field = strstr(status.text, "\nTgid:");
    pid_t process = field ? (pid_t)strtol(field + strlen("\nTgid:"), NULL, 10) : id;
    thread = checked(malloc(sizeof *thread));
    *thread = (struct thread){.older = youngest, .id = id, .process = process};
    return youngest = thread;
}

static void forget(pid_t id) {
    struct thread **link = find(id), *thread = *link;
    if (!thread)
        return;
    *link = thread->older;
    dwfl_end(thread->unwinder);
    free(thread);
}

static void charge(struct thread *thread, int64_t elapsed, bool is_running) {
    if (!thread->owed_ns && ptrace(PTRACE_INTERRUPT, thread->id, NULL, NULL) != 0)
        return;
    thread->owed_ns += elapsed;
    thread->was_running = is_running;
}

/* The sleeper that ran last, or NULL. But on a busy machine a parent may run last, and only then
 * begin to wait for its sleeping child. */
static struct thread *find_awaited(void) {
    struct thread *awaited = NULL;
    enum wait its_wait = FOR_AN_END;
    for (struct thread *thread = youngest; thread; thread = thread->older) {
        if (!thread->is_asleep)
            continue;
        enum wait wait = read_wait(thread);
        bool is_by_time = awaited && thread->active_at != awaited->active_at &&
                          (wait == FOR_AN_END) == (its_wait == FOR_AN_END);
        if (!awaited || (is_by_time ? thread->active_at > awaited->active_at : wait < its_wait)) {
            awaited = thread;
            its_wait = wait;
        }
    }
    return awaited;
}

static void tick(int64_t now, int64_t elapsed) {
    bool is_idle = true;
    for (struct thread *thread = youngest; thread; thread = thread->older) {
        char state = read_state(thread);
        struct times times = read_times(thread);
        if (times.cpu_ns != thread->cpu_ns)
            thread->active_at = now;
        thread->cpu_ns = times.cpu_ns;
        is_idle &= state != 'R' && state != 't';
        /* One that has queued since its last sample would stop again before it had run at all. */
        bool has_run = !times.slices || times.slices != thread->slices;
        if (state == 'R' && has_run && !thread->owed_ns)
            charge(thread, elapsed, true);
        thread->is_asleep = strchr("SD", state);
    }
    struct thread *awaited = is_idle ? find_awaited() : NULL;
    if (awaited)
        charge(awaited, elapsed, false);
}

/* A hook that wants to be told when to take a sample makes a file for its process. */
static void prompt_hooks(const char *folder) {
    for (struct thread *thread = youngest; thread; thread = thread->older) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/%d.samples", folder, (int)thread->id);
        if (access(path, F_OK) == 0 && tgkill(thread->process, thread->id, SIGURG) != 0 &&
            errno != ESRCH)
            die("signal the program");
    }
}

/* Time spent queueing for a CPU is another thread's, or a neighbour's. */
static void write_sample(FILE *out, struct thread *thread) {
    struct times times = read_times(thread);
    int64_t ns = thread->owed_ns - (thread->was_running ? times.queued_ns - thread->queued_ns : 0);
    thread->queued_ns = times.queued_ns;
    thread->slices = times.slices;
    thread->owed_ns = 0;
    if (ns <= 0)
        return;
    fprintf(out, "1 %" PRId64 "\n", ns);
    stack_write(out, &find_or_add(thread->process)->unwinder, thread->process, thread->id);
    sample_count++;
}

/* Lets a stopped thread go on as it would have. Returns whether it gave a sample. */
static bool resume(FILE *out, pid_t id, int status) {
    int event = status >> 16;
    long signal = WSTOPSIG(status);
    struct thread *thread = find_or_add(id);
    bool is_sample = thread->owed_ns > 0;
    if (event == PTRACE_EVENT_EXEC) {
        dwfl_end(thread->unwinder);
        thread->unwinder = NULL;
    }
    if (is_sample)
        write_sample(out, thread);
    bool is_job_stop = event == PTRACE_EVENT_STOP && signal != SIGTRAP;
    if (ptrace(is_job_stop ? PTRACE_LISTEN : PTRACE_CONT, id, NULL, event ? 0 : signal) != 0 &&
        errno != ESRCH)
        die("resume the program");
    return is_sample;
}

/* Uneven, so as not to fall in step with the program. */
static int64_t choose_period(void) {
    int64_t period = (int64_t)FIRST_PERIOD_NS << (sample_count / SAMPLES_OF_A_PERIOD);
    return period / 2 + lrand48() % period;
}

int follow(pid_t child, const char *folder, FILE *out) {
    sigset_t wakers;
    sigemptyset(&wakers);
    sigaddset(&wakers, SIGCHLD);
    sigprocmask(SIG_BLOCK, &wakers, NULL);
    find_or_add(child);

    int64_t since = now_ns(), period = choose_period();
    for (unsigned ticks = 0;;) {
        int status;
        pid_t id = waitpid(-1, &status, __WALL | WNOHANG);
        int64_t now = now_ns(), left = since + period - now;
        if (id < 0)
            die("wait for the program");
        if (id > 0 && WIFSTOPPED(status)) {
            /* The time that a sample takes is not the program's. */
            if (resume(out, id, status))
                since = now_ns();
        } else if (id > 0) {
            forget(id);
            if (id == child)
                return status;
        } else if (left > 0) {
            sigtimedwait(&wakers, NULL, &(struct timespec){left / 1000000000, left % 1000000000});
        } else {
            tick(now, now - since);
            if (++ticks % TICKS_OF_A_HOOK == 0)
                prompt_hooks(folder);
            since = now;
            period = choose_period();
        }
    }
}
