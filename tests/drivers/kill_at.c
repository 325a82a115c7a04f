/* kill_at KIND N VICTIM PROGRAM [ARGUMENT...]: sends SIGKILL just before the Nth system call of a
 * kind that the program and its descendants make, so that the moment does not depend on the
 * machine's speed.
 *
 * KIND is "change" (to a file, or the start or end of a process), "database" (the calls with which
 * SQLite writes) or "exit" (the program's own). VICTIM is "program", or "all" for its descendants
 * too. Exits with 9 after a kill. Otherwise it exits as the program did, and ends stderr with the
 * number of such calls. */
#include "core/base/arena.h"
#include "core/base/text.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

enum { KILLED = 9, TROUBLE = 125 };
enum { CALL_STOP = SIGTRAP | PTRACE_EVENT_SECCOMP << 8 };

/* Each kind is a stretch of this list. */
static const unsigned CALLS[] = {
    SYS_exit_group, SYS_pwrite64, SYS_fsync,  SYS_fdatasync, SYS_write,
    SYS_execve,     SYS_mkdirat,  SYS_linkat, SYS_unlinkat,  SYS_renameat2,
#ifdef SYS_rename
    SYS_mkdir,      SYS_link,     SYS_unlink, SYS_rename,    SYS_rmdir,
#endif
};

/* The system call, because the C library's function takes its numbers as pointers. */
static long trace(int request, pid_t pid, long data) {
    return syscall(SYS_ptrace, request, pid, 0L, data);
}

/* Only these calls stop for the tracer, so the rest run at full speed. */
static bool report_calls(const char *kind) {
    size_t first = text_equal(kind, "database") ? 1 : 0;
    size_t end = text_equal(kind, "exit") ? 1 : first ? 4 : COUNT_OF(CALLS);
    struct sock_filter steps[2 * COUNT_OF(CALLS) + 2] = {
        BPF_STMT(BPF_LD | BPF_ABS, offsetof(struct seccomp_data, nr))};
    unsigned short count = 1;
    for (size_t i = first; i < end; i++) {
        steps[count++] = (struct sock_filter)BPF_JUMP(BPF_JMP | BPF_JEQ, CALLS[i], 0, 1);
        steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_TRACE);
    }
    steps[count++] = (struct sock_filter)BPF_STMT(BPF_RET, SECCOMP_RET_ALLOW);
    struct sock_fprog filter = {count, steps};
    return prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0 &&
           prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, &filter) == 0;
}

static pid_t start_traced(const char *kind, char **command) {
    pid_t program = fork();
    if (program == 0) {
        if (trace(PTRACE_TRACEME, 0, 0) == 0 && raise(SIGSTOP) == 0 && report_calls(kind))
            execv(command[0], command);
        _exit(TROUBLE);
    }
    long options = PTRACE_O_TRACESECCOMP | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                   PTRACE_O_TRACECLONE | PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    bool ok = program > 0 && waitpid(program, NULL, 0) == program &&
              trace(PTRACE_SETOPTIONS, program, options) == 0 &&
              trace(PTRACE_CONT, program, 0) == 0;
    return ok ? program : -1;
}

int main(int argc, char **argv) {
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    pid_t program = argc > 4 ? start_traced(argv[1], argv + 4) : -1;
    if (program < 0) {
        fputs("kill_at: cannot trace the program\n", stderr);
        return TROUBLE;
    }
    long moment = strtol(argv[2], NULL, 10), calls = 0;
    int ending = TROUBLE, status;
    for (pid_t pid; (pid = waitpid(-1, &status, __WALL)) > 0;) {
        if (!WIFSTOPPED(status)) {
            if (pid == program)
                ending = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
            continue;
        }
        bool counts = status >> 8 == CALL_STOP && (pid == program || !text_equal(argv[1], "exit"));
        if (counts && ++calls == moment) {
            if (text_equal(argv[3], "all"))
                return KILLED; /* and so are they, through PTRACE_O_EXITKILL */
            kill(program, SIGKILL);
        }
        int stop = WSTOPSIG(status);
        trace(PTRACE_CONT, pid, stop == SIGTRAP || stop == SIGSTOP ? 0 : stop);
    }
    if (ending != KILLED)
        fprintf(stderr, "\n%ld\n", calls);
    return ending;
}
