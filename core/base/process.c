#include "core/base/process.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/guard.h"
#include "core/base/interrupt.h"
#include "core/base/orphans.h"
#include "core/base/spawn.h"
#include "core/base/units.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STDIN, STDOUT, STDERR, REQUEST, REPLY };
enum { SHELL_SIGNAL_BASE = 128 };
enum { OUTPUT_LIMIT = 1 << 30, REPLY_LIMIT = 16 << 20 };
enum { LOG_KEPT = 64 * 1024, LOG_SHOWN = 2500, LOG_LINES_SHOWN = 25 };

struct child {
    pid_t pid;
    double started;
    int theirs[CHILD_DESCRIPTORS];
    /* Our ends of its pipes, by its descriptor. The slot of stdin watches for its exit. */
    struct pollfd ours[CHILD_DESCRIPTORS];
    struct buffer *sinks[CHILD_DESCRIPTORS];
    size_t output_limit;
    struct orphans orphans;
};

static void close_descriptor(int *descriptor) {
    if (*descriptor >= 0)
        close(*descriptor);
    *descriptor = -1;
}

/* Takes `descriptor`, and moves it clear of the numbers that the child's will get. */
static bool give(struct child *child, int slot, int descriptor) {
    if (descriptor >= 0 && descriptor < CHILD_DESCRIPTORS) {
        int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, CHILD_DESCRIPTORS);
        close(descriptor);
        descriptor = moved;
    }
    child->theirs[slot] = descriptor;
    return descriptor >= 0;
}

/* A file in memory, not a pipe, so that a child that does not read blocks nobody. */
static bool give_bytes(struct child *child, int slot, const char *bytes, size_t size) {
    return give(child, slot, memfd_create("wick", MFD_CLOEXEC)) &&
           file_write_all(child->theirs[slot], bytes, size) &&
           lseek(child->theirs[slot], 0, SEEK_SET) == 0;
}

static bool give_null(struct child *child, int slot) {
    return give(child, slot, open("/dev/null", O_RDWR | O_CLOEXEC));
}

static bool give_pipe(struct child *child, int slot, struct buffer *sink) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    child->ours[slot].fd = ends[0];
    child->sinks[slot] = sink;
    return give(child, slot, ends[1]) && fcntl(ends[0], F_SETFL, O_NONBLOCK) == 0;
}

static bool connect_child(struct child *child, const struct process_options *options,
                          struct process_result *result) {
    bool ok = options->input ? give_bytes(child, STDIN, options->input, options->input_size)
                             : give_null(child, STDIN);
    ok = ok && give_pipe(child, STDERR, &result->log);
    if (ok && options->request)
        ok = give_bytes(child, REQUEST, options->request, strlen(options->request)) &&
             give_pipe(child, REPLY, &result->reply);
    if (!ok)
        return false;
    if (options->output == OUTPUT_CAPTURE)
        return give_pipe(child, STDOUT, &result->output);
    if (options->output == OUTPUT_LOG)
        return give(child, STDOUT, fcntl(child->theirs[STDERR], F_DUPFD_CLOEXEC, 0));
    return give_null(child, STDOUT);
}

/* Reads one chunk; false when there is no more for now. */
static bool collect(struct child *child, int slot, struct process_result *result) {
    struct buffer *sink = child->sinks[slot];
    if (!sink || child->ours[slot].fd < 0)
        return false;
    char chunk[64 * 1024];
    ssize_t size = read(child->ours[slot].fd, chunk, sizeof chunk);
    if (size == 0 || (size < 0 && errno != EAGAIN && errno != EINTR))
        close_descriptor(&child->ours[slot].fd);
    if (size <= 0)
        return false;

    size_t limit = slot == REPLY ? REPLY_LIMIT : child->output_limit;
    if (slot == STDERR || sink->size + (size_t)size <= limit)
        buffer_add(sink, chunk, (size_t)size);
    else
        result->flooded = limit;
    if (slot == STDERR && sink->size > 2 * (size_t)LOG_KEPT) {
        memmove(sink->data, sink->data + sink->size - LOG_KEPT, LOG_KEPT);
        buffer_truncate(sink, LOG_KEPT);
    }
    return true;
}

/* Leaves the child unreaped, so that its id still names its group. */
static bool has_exited(pid_t pid) {
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)pid, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid == pid;
}

static void supervise(struct child *child, double timeout, struct process_result *result) {
    child->ours[STDIN].fd = (int)syscall(SYS_pidfd_open, child->pid, 0);
    /* Without pidfd_open (Linux 5.3), the exit has to be polled for. */
    int wait_ms = child->ours[STDIN].fd >= 0 ? 100 : 1;
    double kill_at = INFINITY;
    for (;;) {
        poll(child->ours, CHILD_DESCRIPTORS, wait_ms);
        double now = clock_seconds();
        result->wall_seconds = now - child->started;
        if (has_exited(child->pid) || now > kill_at)
            return;
        orphans_reap(&child->orphans, child->pid);
        for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++)
            if (child->ours[slot].revents)
                collect(child, slot, result);
        result->timed_out = timeout > 0 && result->wall_seconds > timeout;
        if (isinf(kill_at) && (result->timed_out || result->flooded || interrupt_signal())) {
            kill(-child->pid, SIGTERM);
            kill_at = now + PROCESS_GRACE_SECONDS;
        }
    }
}

static double timeval_seconds(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static bool reap(struct child *child, struct process_result *result, struct error *err) {
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* in case it left its group */
    guard_discharge();
    int status;
    struct rusage usage;
    while (wait4(child->pid, &status, 0, &usage) < 0)
        if (errno != EINTR)
            return fail_errno(err, "cannot wait for a child process");
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->cpu_seconds = timeval_seconds(usage.ru_utime) + timeval_seconds(usage.ru_stime);

    /* Bounded, since a process that left the group may still be writing. */
    for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++)
        for (int chunks = 0; chunks < 64 && collect(child, slot, result);)
            chunks++;
    return true;
}

bool process_run(const struct process_options *options, struct process_result *result,
                 struct error *err) {
    *result = (struct process_result){0};
    struct child child = {.output_limit =
                              options->output_limit ? options->output_limit : OUTPUT_LIMIT};
    for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++) {
        child.theirs[slot] = -1;
        child.ours[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
    }
    if (!interrupt_check(err) || !guard_start(err))
        return false;
    if (options->daemons == DAEMONS_END_WITH_CHILD)
        orphans_adopt(&child.orphans);
    bool ok = (connect_child(&child, options, result) ||
               fail_errno(err, "cannot make pipes for '%s'", options->argv[0])) &&
              spawn(options, child.theirs, &child.pid, &child.started, err);
    for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++)
        close_descriptor(&child.theirs[slot]);
    if (ok) {
        supervise(&child, options->timeout, result);
        ok = reap(&child, result, err);
    }
    orphans_end(&child.orphans);
    for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++)
        close_descriptor(&child.ours[slot].fd);
    return ok && interrupt_check(err) && buffer_check(&result->output, err) &&
           buffer_check(&result->reply, err);
}

bool process_succeeded(const struct process_result *result) {
    return !result->timed_out && !result->flooded && !result->signal && result->exit_status == 0;
}

void process_append_log(const struct process_result *result, struct error *err) {
    const char *log = buffer_text(&result->log);
    const char *end = log + result->log.size;
    while (end > log && end[-1] == '\n')
        end--;
    const char *start = end;
    for (int lines = 0; start > log && start[-1] && end - start < LOG_SHOWN; start--)
        if (start[-1] == '\n' && ++lines == LOG_LINES_SHOWN)
            break;
    if (start == end)
        return;

    struct buffer quoted = {0};
    for (const char *c = start; c < end; c++) {
        if (c == start || c[-1] == '\n')
            buffer_add_text(&quoted, "  | ");
        buffer_add_char(&quoted, *c);
    }
    error_set(err, "%s; its output ends:\n%s", err->message, buffer_text(&quoted));
    buffer_release(&quoted);
}

bool process_check(const struct process_result *result, const char *what, struct error *err) {
    if (process_succeeded(result))
        return true;
    if (result->timed_out)
        error_set(err, "%s timed out after %s", what,
                  units_format_duration(result->wall_seconds).text);
    else if (result->flooded)
        error_set(err, "%s wrote over %zu MiB of output", what, result->flooded >> 20);
    else if (result->signal == SIGKILL)
        error_set(err, "%s was killed with signal 9, as happens when memory runs out", what);
    else if (result->signal)
        error_set(err, "%s crashed with signal %d (%s)", what, result->signal,
                  strsignal(result->signal));
    else if (result->exit_status == SHELL_SIGNAL_BASE + SIGKILL)
        error_set(err, "%s exited with status %d, as a shell does when memory runs out", what,
                  result->exit_status);
    else
        error_set(err, "%s exited with status %d", what, result->exit_status);
    process_append_log(result, err);
    return false;
}

void process_result_release(struct process_result *result) {
    buffer_release(&result->output);
    buffer_release(&result->reply);
    buffer_release(&result->log);
}

bool process_capture(struct arena *arena, const struct process_options *options, const char *what,
                     char **output, struct error *err) {
    struct process_result result;
    bool ok = process_run(options, &result, err) && process_check(&result, what, err);
    if (ok && output) {
        *output = buffer_finish(&result.output, arena);
        ok = *output || fail_memory(err);
    }
    process_result_release(&result);
    return ok;
}
