#include "core/base/spawn.h"

#include "core/base/clock.h"
#include "core/base/guard.h"
#include "core/base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static bool is_secret(const char *entry) {
    return text_starts_with(entry, "WICK_WEBHOOK_") || text_starts_with(entry, "WICK_TOKEN=") ||
           text_starts_with(entry, "GITHUB_TOKEN=");
}

bool process_hide_secrets(struct error *err) {
    for (char **entry = environ; *entry; entry++) {
        if (!is_secret(*entry))
            continue;
        char *original = *entry;
        char *copy = strdup(original);
        if (!copy)
            return fail_memory(err);
        *entry = copy;
        memset(original, 0, strlen(original));
    }
    return true;
}

/* Whether any of the NAME or NAME=VALUE entries is about the same variable as `entry`. */
static bool is_named_in(const char *entry, const char *const *list, size_t count) {
    size_t length = strcspn(entry, "=");
    for (size_t i = 0; i < count; i++)
        if (strncmp(list[i], entry, length) == 0 && (!list[i][length] || list[i][length] == '='))
            return true;
    return false;
}

/* Everything the child needs, made beforehand: after vfork it may not allocate. */
struct launch {
    struct strings environment;
    struct strings candidates;    /* the paths to try */
    struct strings through_shell; /* argv for a script that lacks "#!" */
    volatile int failure;         /* errno, written by the child */
};

static bool prepare_environment(struct arena *arena, const char *const *changes,
                                struct strings *out, struct error *err) {
    size_t count = 0;
    while (changes && changes[count])
        count++;
    for (char **entry = environ; *entry; entry++) {
        bool dropped = is_secret(*entry) || is_named_in(*entry, changes, count);
        if (!dropped && !strings_add(arena, out, *entry, err))
            return false;
    }
    for (size_t i = 0; i < count; i++) {
        bool is_final = !is_named_in(changes[i], changes + i + 1, count - i - 1);
        if (is_final && strchr(changes[i], '=') && !strings_add(arena, out, changes[i], err))
            return false;
    }
    return true;
}

/* The search uses the child's PATH, which a matrix may have changed. */
static bool prepare_candidates(struct arena *arena, const char *program, struct launch *launch,
                               struct error *err) {
    if (strchr(program, '/'))
        return strings_add(arena, &launch->candidates, program, err);
    const char *entry = "/usr/local/bin:/usr/bin:/bin";
    for (size_t i = 0; i < launch->environment.count; i++)
        if (text_starts_with(launch->environment.items[i], "PATH="))
            entry = launch->environment.items[i] + strlen("PATH=");
    while (*entry) {
        int length = (int)strcspn(entry, ":");
        if (length && !strings_add(arena, &launch->candidates,
                                   arena_format(arena, "%.*s/%s", length, entry, program), err))
            return false;
        entry += length + (entry[length] == ':');
    }
    return true;
}

static bool prepare(struct arena *arena, const struct process_options *options,
                    struct launch *launch, struct error *err) {
    bool ok = prepare_environment(arena, options->environment, &launch->environment, err) &&
              prepare_candidates(arena, options->argv[0], launch, err) &&
              strings_add(arena, &launch->through_shell, "/bin/sh", err);
    for (const char *const *word = options->argv; ok && *word; word++)
        ok = strings_add(arena, &launch->through_shell, *word, err);
    return ok;
}

/* Returns only on failure, with the errno. */
static int execute(const struct process_options *options, struct launch *launch) {
    char *const *environment = (char *const *)launch->environment.items;
    int failure = ENOENT;
    for (size_t i = 0; i < launch->candidates.count; i++) {
        execve(launch->candidates.items[i], (char *const *)options->argv, environment);
        if (errno == ENOEXEC) {
            launch->through_shell.items[1] = launch->candidates.items[i];
            execve("/bin/sh", (char *const *)launch->through_shell.items, environment);
        }
        if (errno != ENOENT && errno != ENOTDIR)
            failure = errno;
    }
    return failure;
}

static int become_child(const struct process_options *options, const int *descriptors,
                        struct launch *launch) {
    if (setpgid(0, 0) != 0 || (options->directory && chdir(options->directory) != 0))
        return errno;
    for (int i = 0; i < CHILD_DESCRIPTORS; i++)
        if (descriptors[i] >= 0 && dup2(descriptors[i], i) < 0)
            return errno;
    guard_enlist(options->daemons);
    /* In case the guard is killed too. */
    prctl(PR_SET_PDEATHSIG, options->daemons == DAEMONS_STAY ? SIGTERM : SIGKILL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    /* Both may be refused. What this machine grants is probed apart, and recorded. */
    if (options->measured && options->cpu >= 0) {
        cpu_set_t cpus;
        CPU_ZERO(&cpus);
        CPU_SET(options->cpu, &cpus);
        sched_setaffinity(0, sizeof cpus, &cpus);
    }
    if (options->measured && getpriority(PRIO_PROCESS, 0) > MEASURED_NICENESS)
        setpriority(PRIO_PROCESS, 0, MEASURED_NICENESS);
    return execute(options, launch);
}

/* vfork, because fork's cost grows with wick's memory and would be timed with a command. The
 * child makes system calls only. posix_spawn can set neither the CPU nor the priority. */
static __attribute__((noinline)) pid_t start(const struct process_options *options,
                                             const int *descriptors, struct launch *launch) {
    // NOLINTBEGIN(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    pid_t pid = vfork();
    if (pid == 0) {
        launch->failure = become_child(options, descriptors, launch);
        _exit(127);
    }
    // NOLINTEND(clang-analyzer-security.insecureAPI.vfork,clang-analyzer-unix.Vfork)
    if (pid < 0)
        launch->failure = errno;
    return pid;
}

/* Should memory run out between two of wick's looks, the kernel spares the runner. The child does
 * not do this itself, since libwick counts its writes. */
static bool offer_to_be_killed_first(pid_t pid) {
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/oom_score_adj", (int)pid);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool is_offered = file >= 0 && write(file, "1000", 4) == 4;
    return file >= 0 && close(file) == 0 && is_offered;
}

bool spawn(const struct process_options *options, const int descriptors[CHILD_DESCRIPTORS],
           pid_t *pid, double *started, struct error *err) {
    struct arena arena = {0};
    struct launch launch = {0};
    bool ok = prepare(&arena, options, &launch, err);
    if (ok) {
        *started = clock_seconds();
        *pid = start(options, descriptors, &launch);
    }
    if (ok && launch.failure) {
        guard_discharge();
        if (*pid > 0)
            waitpid(*pid, NULL, 0);
        ok = fail(err, "cannot run '%s': %s", options->argv[0], strerror(launch.failure));
    }
    if (ok && options->memory_limit > 0)
        offer_to_be_killed_first(*pid);
    arena_release(&arena);
    return ok;
}

const char *environment_get(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
