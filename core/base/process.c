#include "core/base/process.h"

#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/guard.h"
#include "core/base/interrupt.h"
#include "core/base/lanes.h"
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
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STDIN, STDOUT, STDERR, REQUEST, REPLY, TURN_IN, TURN_OUT };
enum { SHELL_SIGNAL_BASE = 128, MOST_TIMEOUTS = 3 };
enum { OUTPUT_LIMIT = 1 << 30, REPLY_LIMIT = 16 << 20 };
enum { LOG_KEPT = 64 * 1024, LOG_SHOWN = 2500, LOG_LINES_SHOWN = 25 };

/* How often a child is looked at: for its time and memory, and for its threads. */
enum { LOOK_MS = 100, CLOSE_LOOK_MS = 1 };

struct child {
    pid_t pid;
    double started;
    int theirs[CHILD_DESCRIPTORS];
    /* Our ends of its pipes, by its descriptor. The slot of stdin watches for its exit. */
    struct pollfd *ours;
    struct buffer *sinks[CHILD_DESCRIPTORS];
    size_t output_limit;
    double kill_at; /* once it has had SIGTERM */
    /* In seconds since it started: when it last replied, and when its memory was last looked at. */
    double heard;
    double weighed;
    struct overlap overlap;
    bool has_ended;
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

/* Sockets, since sending to one whose reader has died need not raise SIGPIPE. */
static bool connect_ring(struct child *children, size_t count, double timeout) {
    struct timeval patience = {(time_t)timeout, (suseconds_t)(fmod(timeout, 1) * 1e6)};
    for (size_t i = 0; i < count; i++) {
        int ends[2];
        if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
            return false;
        bool can_receive =
            setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience) == 0;
        can_receive &= give(&children[(i + 1) % count], TURN_IN, ends[0]);
        if (!give(&children[i], TURN_OUT, ends[1]) || !can_receive)
            return false;
    }
    return file_write_all(children[count - 1].theirs[TURN_OUT], "t", 1);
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

/* Kills what is left of the child, and takes what it wrote last. */
static void finish(struct child *child, struct process_result *result) {
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL); /* in case it left its group */
    for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++) {
        /* Bounded, since a process that left the group may still be writing. */
        for (int chunks = 0; chunks < 64 && collect(child, slot, result);)
            chunks++;
        close_descriptor(&child->ours[slot].fd);
    }
}

static bool watches_threads(const struct process_options *options) {
    return options->tally && options->tally->watches_threads;
}

static void look_at(struct child *child, const struct process_options *options,
                    struct process_result *result) {
    if (watches_threads(options))
        overlap_look(&child->overlap, child->pid);
    double limit = options->memory_limit;
    if (limit <= 0 || result->wall_seconds - child->weighed < LOOK_MS * 0.9e-3)
        return;
    child->weighed = result->wall_seconds;
    if (census_memory_at_most(child->pid) > limit && census_memory(child->pid) > limit) {
        result->starved = limit;
        child->kill_at = 0;
        kill(-child->pid, SIGKILL);
    }
}

static void attend(struct child *child, const struct process_options *options, double timeout,
                   struct process_result *result) {
    double now = clock_seconds();
    result->wall_seconds = now - child->started;
    child->has_ended = has_exited(child->pid) || now > child->kill_at;
    if (child->has_ended) {
        finish(child, result);
        return;
    }
    for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++)
        if (child->ours[slot].revents)
            collect(child, slot, result);
    look_at(child, options, result);
    if (child->ours[REPLY].revents)
        child->heard = fmin(result->wall_seconds, timeout * (double)options->later_requests);
    result->timed_out |= timeout > 0 && result->wall_seconds - child->heard > timeout;
    if (isinf(child->kill_at) && (result->timed_out || result->flooded || interrupt_signal())) {
        kill(-child->pid, SIGTERM);
        child->kill_at = now + PROCESS_GRACE_SECONDS;
    }
}

static void supervise(struct child *children, size_t count, const struct orphans *orphans,
                      const struct process_options *options, struct process_result *results) {
    int wait_ms = watches_threads(options) ? CLOSE_LOOK_MS : LOOK_MS;
    double timeouts = fmin((double)count, MOST_TIMEOUTS);
    pid_t pids[LARGEST_RING];
    for (size_t i = 0; i < count; i++) {
        pids[i] = children[i].pid;
        children[i].ours[STDIN].fd = (int)syscall(SYS_pidfd_open, pids[i], 0);
        /* Without pidfd_open (Linux 5.3), the exit has to be polled for. */
        if (children[i].ours[STDIN].fd < 0)
            wait_ms = CLOSE_LOOK_MS;
    }
    for (size_t running = count; running;) {
        poll(children->ours, count * CHILD_DESCRIPTORS, wait_ms);
        orphans_reap(orphans, pids, count);
        for (size_t i = 0; i < count; i++) {
            if (children[i].has_ended)
                continue;
            attend(&children[i], &options[i], options[i].timeout * timeouts, &results[i]);
            running -= children[i].has_ended;
        }
    }
}

static double seconds_of(struct timeval time) {
    return (double)time.tv_sec + (double)time.tv_usec * 1e-6;
}

static bool reap(const struct child *child, struct process_tally *tally,
                 struct process_result *result, struct error *err) {
    int status;
    struct rusage usage;
    while (wait4(child->pid, &status, 0, &usage) < 0)
        if (errno != EINTR)
            return fail_errno(err, "cannot wait for a child process");
    result->signal = WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    result->exit_status = WIFEXITED(status) ? WEXITSTATUS(status) : -1;
    result->awaited_pages = usage.ru_majflt > 0;
    if (tally) {
        double cpu_seconds = seconds_of(usage.ru_utime) + seconds_of(usage.ru_stime);
        if (tally->watches_threads)
            overlap_conclude(&child->overlap, cpu_seconds / result->wall_seconds,
                             &tally->sightings);
        tally->largest_bytes = fmax(tally->largest_bytes, 1024 * (double)usage.ru_maxrss);
        tally->cpu_seconds += cpu_seconds;
        tally->wall_seconds += result->wall_seconds;
        tally->page_faults += (double)usage.ru_minflt;
        tally->timeouts += result->timed_out;
        tally->timeouts_in_a_row = result->timed_out ? tally->timeouts_in_a_row + 1 : 0;
        if (!result->timed_out)
            tally->longest_seconds = fmax(tally->longest_seconds, result->wall_seconds);
    }
    return buffer_check(&result->output, err) && buffer_check(&result->reply, err);
}

/* Returns how many were started. */
static size_t start_all(struct child *children, size_t count, const struct process_options *options,
                        struct process_result *results, struct error *err) {
    bool connected = count == 1 || connect_ring(children, count, options->timeout);
    for (size_t i = 0; connected && i < count; i++)
        connected = connect_child(&children[i], &options[i], &results[i]);
    if (!connected)
        error_set_errno(err, "cannot make pipes for '%s'", options->argv[0]);

    size_t started = 0;
    while (connected && started < count &&
           spawn(&options[started], children[started].theirs, &children[started].pid,
                 &children[started].started, err))
        started++;
    for (size_t i = 0; i < count; i++)
        for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++)
            close_descriptor(&children[i].theirs[slot]);
    return started;
}

bool process_run_ring(const struct process_options *options, struct process_result *results,
                      size_t count, struct error *err) {
    struct child children[LARGEST_RING];
    struct pollfd watched[LARGEST_RING * CHILD_DESCRIPTORS];
    for (size_t i = 0; i < count; i++) {
        results[i] = (struct process_result){0};
        children[i] = (struct child){
            .ours = watched + i * CHILD_DESCRIPTORS,
            .output_limit = options[i].output_limit ? options[i].output_limit : OUTPUT_LIMIT,
            .kill_at = INFINITY};
        for (int slot = 0; slot < CHILD_DESCRIPTORS; slot++) {
            children[i].theirs[slot] = -1;
            children[i].ours[slot] = (struct pollfd){.fd = -1, .events = POLLIN};
        }
    }
    if (!interrupt_check(err) || !guard_start(err))
        return false;

    struct orphans orphans = {0};
    if (options->daemons == DAEMONS_END_WITH_CHILD)
        orphans_adopt(&orphans);
    lane_step_aside();
    size_t started = start_all(children, count, options, results, err);
    supervise(children, started, &orphans, options, results);
    lane_resume();
    guard_discharge();
    bool ok = started == count;
    for (size_t i = 0; i < started; i++)
        ok &= reap(&children[i], options[i].tally, &results[i], err);
    orphans_end(&orphans);
    for (size_t i = 0; i < count * CHILD_DESCRIPTORS; i++)
        close_descriptor(&watched[i].fd);
    return ok && interrupt_check(err);
}

bool process_run(const struct process_options *options, struct process_result *result,
                 struct error *err) {
    return process_run_ring(options, result, 1, err);
}

bool process_succeeded(const struct process_result *result) {
    return !result->timed_out && !result->flooded && !result->starved && !result->signal &&
           result->exit_status == 0;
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
    else if (result->starved)
        error_set(err, "%s took over %s of memory, which is what measure.memory allows", what,
                  units_format(result->starved, "bytes").text);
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
