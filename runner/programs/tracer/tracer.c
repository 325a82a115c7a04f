/* tracer FILE PROGRAM [ARGUMENT...]: runs a program, and ends as it does. It appends to FILE which
 * files the program and its descendants used (records.h), and whether they entered the code that
 * FILE.watch lists, if that exists (breakpoints.h). FILE.pretend may hide files from them
 * (pretence.h). Where tracing is not permitted, the program runs all the same, unless there is that
 * list, and no file is reported.
 *
 * tracer --preload FILE PROGRAM [ARGUMENT...] leaves the reporting to libwitness. That needs no
 * permission, costs less and follows daemons, but sees only what goes through the C library. */
#include "breakpoints.h"
#include "calls.h"
#include "endings.h"
#include "pretence.h"
#include "records.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/resource.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SYSCALL_STOP = SIGTRAP | 0x80, MANY_STOPS = 100000, CANNOT_RUN = 127 };

static FILE *report;
static bool was_hit, preloads, lacks_memory;
static volatile sig_atomic_t was_told_to_end;

static void record_event(enum record kind) {
    fprintf(report, "%c%c%c%c", kind, 0, 0, 0);
    fflush(report);
}

static void read_link_in_proc(pid_t pid, const char *name, char target[PATH_MAX]) {
    char link[64];
    snprintf(link, sizeof link, "/proc/%d/%s", (int)pid, name);
    ssize_t length = readlink(link, target, PATH_MAX - 1);
    target[length > 0 ? length : 0] = '\0';
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    for (; *text; text++)
        hash = (hash ^ (unsigned char)*text) * 0x100000001b3;
    return hash;
}

static void record_file(enum record kind, pid_t pid, const char *path) {
    static uint64_t recent[4096];
    char program[PATH_MAX];
    read_link_in_proc(pid, "exe", program);
    uint64_t hash = hash_text(hash_text(kind, path), program);
    uint64_t *slot = &recent[(hash >> 20) % (sizeof recent / sizeof *recent)];
    if (*slot != hash)
        fprintf(report, "%c%s%c%s%c%d%c", kind, path, 0, program, 0, (int)pid, 0);
    /* Even if the tracer is killed, this shows that it could trace. */
    if (kind == RECORD_EXECUTED)
        fflush(report);
    *slot = hash;
}

static void record_watched(pid_t pid, const char *path) {
    record_file(RECORD_WATCHED, pid, path);
}

/* In two parts, since the page after the text may not be mapped. */
static bool read_text(pid_t pid, uint64_t address, char text[PATH_MAX]) {
    size_t first = PATH_MAX - address % PATH_MAX;
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    char *start = (char *)(uintptr_t)address;
    struct iovec ours = {text, PATH_MAX};
    struct iovec theirs[] = {{start, first}, {start + first, PATH_MAX - first}};
    ssize_t size = process_vm_readv(pid, &ours, 1, theirs, 2, 0);
    return size > 0 && memchr(text, '\0', (size_t)size);
}

/* The file that a call is about. */
static bool find_path(pid_t pid, const struct call *call, const uint64_t *arguments,
                      char path[PATH_MAX]) {
    char name[PATH_MAX] = "", folder[PATH_MAX] = "", link[32] = "cwd";
    if (call->path != NO_ARGUMENT && !read_text(pid, arguments[call->path], name))
        return false;
    if (call->descriptor != NO_ARGUMENT && (int)arguments[call->descriptor] != AT_FDCWD)
        snprintf(link, sizeof link, "fd/%d", (int)arguments[call->descriptor]);
    if (*name != '/')
        read_link_in_proc(pid, link, folder);
    return snprintf(path, PATH_MAX, "%s%s%s", folder, *folder && *name ? "/" : "", name) <
               PATH_MAX &&
           *path == '/';
}

static void record_connection(pid_t pid, const uint64_t *arguments) {
    struct sockaddr_storage address;
    size_t size = (socklen_t)arguments[2];
    struct iovec ours = {&address, size < sizeof address ? size : sizeof address};
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    struct iovec theirs = {(void *)(uintptr_t)arguments[1], ours.iov_len};
    ssize_t length = process_vm_readv(pid, &ours, 1, &theirs, 1, 0);
    if (length <= 0 || !record_is_service(&address, (size_t)length))
        return;
    if (pretence_answer_connection(pid))
        record_file(RECORD_SPARED, pid, "");
    else
        record_file(RECORD_CONNECTED, pid, record_address(&address, (size_t)length).text);
}

static bool pretend(pid_t pid, const struct call *call, const uint64_t *arguments, uint64_t flags,
                    const char *path) {
    /* A rename has the old name first, in the same form as the new. */
    bool has_folders = call->descriptor != NO_ARGUMENT;
    const struct call first = {.descriptor = has_folders ? 0 : NO_ARGUMENT, .path = has_folders};
    char source[PATH_MAX];
    bool moves = call->purpose == REPLACES && find_path(pid, &first, arguments, source);
    return pretence_answer(&(struct request){pid, call, flags, path, moves ? source : NULL},
                           record_file);
}

/* Whether the process has to stop again after the call, to have breakpoints planted. */
static bool enter_call(pid_t pid) {
    static const enum record kinds[] = {
        [OPENS] = RECORD_READ, [EXECUTES] = RECORD_EXECUTED, [LOOKS] = RECORD_LOOKED};
    static unsigned long stops;
    if (++stops == MANY_STOPS)
        record_event(RECORD_SLOWED);
    struct __ptrace_syscall_info info;
    if (ptrace(PTRACE_GET_SYSCALL_INFO, pid, sizeof info, &info) <= 0)
        return false;
    const struct call *call = calls_find(info.seccomp.ret_data);
    if (call && call->purpose == LISTENS)
        record_file(RECORD_LISTENED, pid, "");
    if (call && call->purpose == CONNECTS)
        record_connection(pid, info.seccomp.args);
    char path[PATH_MAX];
    if (!call || call->purpose == LISTENS || call->purpose == CONNECTS ||
        !find_path(pid, call, info.seccomp.args, path))
        return false;
    if (call->purpose == MAPS)
        return !was_hit && breakpoints_concern(path);
    if (!record_is_of_interest(path))
        return false;
    uint64_t flags =
        call->purpose == OPENS && call->flags != NO_ARGUMENT ? info.seccomp.args[call->flags] : 0;
    if (pretence_is_wanted() && pretend(pid, call, info.seccomp.args, flags, path))
        return false;
    if (call->purpose == LOOKS && call->flags != NO_ARGUMENT &&
        info.seccomp.args[call->flags] & AT_SYMLINK_NOFOLLOW)
        record_file(RECORD_UNFOLLOWED, pid, path);
    bool exists = access(path, F_OK) == 0;
    if (call->purpose == EXECUTES && !exists)
        fprintf(report, "%c%d%c%s%c%d%c", RECORD_EXITED, W_EXITCODE(CANNOT_RUN, 0), 0, path, 0, 0,
                0);
    if (call->purpose == REPLACES || call->purpose == CREATES || (flags & O_TRUNC) ||
        ((flags & O_CREAT) && !exists))
        record_file(RECORD_EMPTIED, pid, path);
    /* mv opens its target with O_PATH, to see if it is a folder. */
    else if (call->purpose < REMOVES && !(flags & O_WRONLY))
        record_file(exists && !(flags & O_PATH) ? kinds[call->purpose] : RECORD_LOOKED, pid, path);
    return false;
}

static void resume(pid_t pid, int status) {
    static bool has_threads;
    int event = status >> 16, signal = WSTOPSIG(status);
    if (event == PTRACE_EVENT_STOP && signal != SIGTRAP) {
        ptrace(PTRACE_LISTEN, pid, 0, 0);
        return;
    }
    bool stops_again = event == PTRACE_EVENT_SECCOMP && enter_call(pid);
    if (event == PTRACE_EVENT_EXEC) {
        char program[PATH_MAX];
        read_link_in_proc(pid, "exe", program);
        lacks_memory |= !endings_await(pid, program);
    } else if (!event) {
        endings_note_signal(pid, signal);
    }
    if (event == PTRACE_EVENT_CLONE && !has_threads) {
        has_threads = true;
        record_event(RECORD_THREAD);
    }
    if ((event == PTRACE_EVENT_EXEC || signal == SYSCALL_STOP) && !was_hit &&
        breakpoints_are_wanted())
        breakpoints_plant(pid, record_watched);
    bool is_hit = !event && signal == SIGTRAP && breakpoints_take_hit(pid);
    if (is_hit && !was_hit) {
        was_hit = true;
        record_event(RECORD_HIT);
    }
    long delivered = event || is_hit || signal == SYSCALL_STOP ? 0 : signal;
    ptrace(stops_again ? PTRACE_SYSCALL : PTRACE_CONT, pid, 0, delivered);
}

/* A byte comes through `gate` once it is traced. */
static _Noreturn void become_program(char **command, int gate) {
    char byte;
    bool is_traced = read(gate, &byte, 1) == 1;
    bool is_filtered = is_traced && calls_filter(breakpoints_are_wanted(), pretence_is_wanted());
    if (!is_filtered && pretence_is_wanted())
        _exit(CANNOT_RUN);
    /* LeakSanitizer traces its own process, which only one can do. */
    if (is_traced)
        setenv("LSAN_OPTIONS", "detect_leaks=0", 1);
    execvp(command[0], command);
    perror(command[0]);
    _exit(CANNOT_RUN);
}

static void note_request_to_end(int signal) {
    was_told_to_end = signal;
}

/* The program's wait status, or -1 with errno set. */
static int run(char **command) {
    const long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEEXEC | PTRACE_O_TRACECLONE |
                         PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK | PTRACE_O_TRACESYSGOOD |
                         PTRACE_O_EXITKILL;
    int gate[2];
    pid_t program = pipe2(gate, O_CLOEXEC) == 0 ? fork() : -1;
    if (program < 0)
        return -1;
    if (program == 0) {
        close(gate[1]);
        become_program(command, gate[0]);
    }
    /* The whole group gets that signal, and the program has a moment to tidy up. */
    signal(SIGTERM, note_request_to_end);
    if (!preloads && ptrace(PTRACE_SEIZE, program, 0, options) == 0 && write(gate[1], "", 1) != 1)
        return -1;
    close(gate[1]);
    for (;;) {
        int status;
        pid_t pid = waitpid(-1, &status, __WALL);
        if (pid < 0 && errno != EINTR)
            return -1;
        if (pid > 0 && WIFSTOPPED(status))
            resume(pid, status);
        else if (pid == program)
            return lacks_memory ? -1 : status;
        else
            endings_record(report, pid, status);
    }
}

static bool read_list(const char *report_path, const char *ending, bool (*reader)(FILE *)) {
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s.%s", report_path, ending);
    FILE *list = fopen(path, "re");
    if (!list)
        return errno == ENOENT;
    bool ok = reader(list);
    fclose(list);
    return ok;
}

static bool extend_variable(const char *name, const char *addition) {
    const char *old = getenv(name);
    char *value;
    if (asprintf(&value, "%s%s%s", old ? old : "", old && *old ? ":" : "", addition) < 0)
        return false;
    bool ok = setenv(name, value, 1) == 0;
    free(value);
    return ok;
}

/* libwitness lies beside the tracer. It comes last, so the user's own libraries keep their say. */
static bool preload(const char *tracer, const char *report_path) {
    char library[PATH_MAX];
    snprintf(library, sizeof library, "%.*slibwitness", (int)(basename(tracer) - tracer), tracer);
    return setenv(WITNESS_VARIABLE, report_path, 1) == 0 &&
           extend_variable("LD_PRELOAD", library) &&
           extend_variable("ASAN_OPTIONS", ASAN_TOLERANCE);
}

int main(int argc, char **argv) {
    preloads = argc > 1 && strcmp(argv[1], "--preload") == 0;
    if (argc < 3 + preloads) {
        fputs("usage: tracer [--preload] FILE PROGRAM [ARGUMENT...]\n", stderr);
        return 2;
    }
    if (strcmp(argv[1], "--") == 0)
        become_program(argv + 2, -1);
    const char *path = argv[1 + preloads];
    int status = -1;
    if (read_list(path, "watch", breakpoints_read) && read_list(path, "pretend", pretence_read) &&
        (!preloads || preload(argv[0], path)) && (report = fopen(path, "ae"))) {
        record_event(RECORD_BEGAN);
        /* By way of a second tracer, whose witness sees the program start even if it is static. */
        if (preloads) {
            argv[1] = argv[0];
            argv[2] = "--";
        }
        status = run(argv + 2 - preloads);
    }
    if (status >= 0 && !was_told_to_end && !ferror(report))
        record_event(RECORD_ENDED);
    if (status < 0 || fclose(report) != 0) {
        perror("wick's tracer");
        return 2;
    }
    if (WIFSIGNALED(status)) {
        setrlimit(RLIMIT_CORE, &(struct rlimit){0});
        signal(WTERMSIG(status), SIG_DFL);
        raise(WTERMSIG(status));
    }
    return WEXITSTATUS(status);
}
