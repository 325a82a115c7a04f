#include "sampler.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

void die(const char *what) {
    fprintf(stderr, "wick's sampler cannot %s: %s\n", what, strerror(errno));
    exit(2);
}

void *checked(void *allocated) {
    if (!allocated)
        die("allocate memory");
    return allocated;
}

static char *join(const char *first, const char *second, const char *third) {
    char *text;
    return checked(asprintf(&text, "%s%s%s", first, second, third) < 0 ? NULL : text);
}

static void prepend(const char *name, const char *value, const char *separator) {
    const char *old = getenv(name);
    char *whole = old && *old ? join(value, separator, old) : join(value, "", "");
    if (setenv(name, whole, 1) != 0)
        die("set a variable");
    free(whole);
}

static void prepare_runtimes(const char *folder) {
    char *require = join("--require \"", folder, "/node_hook.cjs\"");
    prepend("NODE_OPTIONS", require, " ");
    free(require);
    prepend("PYTHONPATH", folder, ":");
    prepend("ASV_PYTHONPATH", folder, ":"); /* which asv puts in the place of the other */
    /* `go test` and `go run` drop the symbols of what they build, unless told not to. */
    prepend("GOFLAGS", "-ldflags=-s=false", " ");
}

static _Noreturn void become_program(char **command, const cpu_set_t *cpus, int seized) {
    char byte;
    sigset_t none;
    sigemptyset(&none);
    if (sched_setaffinity(0, sizeof *cpus, cpus) != 0 || sigprocmask(SIG_SETMASK, &none, NULL) != 0)
        die("set up the program");
    if (read(seized, &byte, 1) == 1) {
        execvp(command[0], command);
        fprintf(stderr, "cannot run '%s': %s\n", command[0], strerror(errno));
    }
    _exit(127);
}

static pid_t start(char **command, const cpu_set_t *cpus) {
    const long options = PTRACE_O_TRACECLONE | PTRACE_O_TRACEFORK | PTRACE_O_TRACEVFORK |
                         PTRACE_O_TRACEEXEC | PTRACE_O_EXITKILL;
    int seized[2];
    pid_t child = pipe2(seized, O_CLOEXEC) == 0 ? fork() : -1;
    if (child < 0)
        die("start the program");
    if (child == 0) {
        close(seized[1]);
        become_program(command, cpus, seized[0]);
    }
    if (ptrace(PTRACE_SEIZE, child, NULL, options) != 0 || write(seized[1], "", 1) != 1)
        die("use ptrace on its own child");
    close(seized[0]);
    close(seized[1]);
    return child;
}

/* On the program's own CPU, the sampler would tend to wake when the program goes to sleep. */
static void leave_cpus(cpu_set_t *given) {
    cpu_set_t all;
    memset(&all, 0xff, sizeof all);
    if (sched_getaffinity(0, sizeof *given, given) != 0 ||
        sched_setaffinity(0, sizeof all, &all) != 0)
        die("choose its CPUs");
}

int main(int argc, char **argv) {
    if (argc < 4) {
        fputs("usage: sampler FOLDER SECONDS PROGRAM [ARGUMENT...]\n", stderr);
        return 2;
    }
    char *path = join(argv[1], "/", "native.samples");
    FILE *out = fopen(path, "ae");
    free(path);
    if (!out)
        die("create its file");
    cpu_set_t cpus;
    leave_cpus(&cpus);
    prepare_runtimes(argv[1]);

    int64_t end = now_ns() + (int64_t)(strtod(argv[2], NULL) * 1e9);
    int status;
    do {
        /* The child must not inherit what is yet to be written. */
        if (fflush(out) != 0)
            die("write its file");
        status = follow(start(argv + 3, &cpus), argv[1], out);
    } while (status == 0 && now_ns() < end);
    if (ferror(out) || fclose(out) != 0)
        die("write its file");
    return WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
}
