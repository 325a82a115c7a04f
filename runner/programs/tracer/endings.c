#include "endings.h"

#include "records.h"

#include <signal.h>
#include <stdlib.h>

/* Those that are running. */
static struct process {
    pid_t pid;
    char *program;
} * processes;
static size_t count;

static struct process *find(pid_t pid) {
    for (size_t i = 0; i < count; i++)
        if (processes[i].pid == pid)
            return &processes[i];
    return NULL;
}

static void forget(pid_t pid) {
    struct process *process = find(pid);
    if (process) {
        free(process->program);
        *process = processes[--count];
    }
}

bool endings_await(pid_t pid, const char *program) {
    forget(pid);
    struct process *grown = reallocarray(processes, count + 1, sizeof *grown);
    if (!grown)
        return false;
    processes = grown;
    processes[count] = (struct process){pid, strdup(program)};
    return processes[count].program && ++count;
}

void endings_note_signal(pid_t pid, int signal) {
    if (signal == SIGPIPE || signal == SIGTERM || signal == SIGINT || signal == SIGHUP)
        forget(pid);
}

void endings_record(FILE *report, pid_t pid, int status) {
    const struct process *process = find(pid);
    if (process)
        fprintf(report, "%c%d%c%s%c%d%c", RECORD_EXITED, status, 0, process->program, 0, (int)pid,
                0);
    forget(pid);
}
