/* Under LD_PRELOAD, makes a shell, make, ctest or any other process start PROGRAM.wick-N in place
 * of each program that has such a file beside it, where N is $WICK_LAYOUT. That program gets its
 * arguments as they were given, and does not load this library, so it takes no longer to start.
 *
 * All of it may run after a vfork, so nothing here allocates. */
#undef _FORTIFY_SOURCE /* it may be loaded beside musl */
#include <dlfcn.h>
#include <limits.h>
#include <spawn.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char PRELOAD[] = "LD_PRELOAD=";
static char suffix[] = ".wick-?";

/* The arguments of an exec, or of a spawn if it has `is_spawn`. */
struct start {
    const char *file;
    bool searches;
    char *const *argv;
    char *const *environment;
    bool is_spawn;
    pid_t *pid;
    const posix_spawn_file_actions_t *actions;
    const posix_spawnattr_t *attributes;
};

/* Without a search, and with one. */
static __typeof__(execve) *next_exec[2];
static __typeof__(posix_spawn) *next_spawn[2];
static Dl_info self;

__attribute__((constructor)) static void set_up(void) {
    *(void **)&next_exec[0] = dlsym(RTLD_NEXT, "execve");
    *(void **)&next_exec[1] = dlsym(RTLD_NEXT, "execvpe");
    *(void **)&next_spawn[0] = dlsym(RTLD_NEXT, "posix_spawn");
    *(void **)&next_spawn[1] = dlsym(RTLD_NEXT, "posix_spawnp");
    const char *layout = getenv("WICK_LAYOUT");
    if (dladdr(suffix, &self) && layout)
        suffix[strlen(suffix) - 1] = *layout;
}

static bool is_program(const char *path, struct stat *status) {
    return stat(path, status) == 0 && S_ISREG(status->st_mode) && status->st_mode & S_IXUSR;
}

/* Leaves room for the suffix. */
static bool find_program(const struct start *start, char path[PATH_MAX], struct stat *status) {
    const int room = PATH_MAX - (int)sizeof suffix;
    if (!start->searches || strchr(start->file, '/'))
        return snprintf(path, PATH_MAX, "%s", start->file) < room && is_program(path, status);
    for (const char *folder = getenv("PATH"); folder;) {
        int length = (int)strcspn(folder, ":");
        const char *slash = length ? "/" : "";
        if (snprintf(path, PATH_MAX, "%.*s%s%s", length, folder, slash, start->file) < room &&
            is_program(path, status))
            return true;
        folder = folder[length] ? folder + length + 1 : NULL;
    }
    return false;
}

/* A program that has been written since the build may be another than its layouts are. */
static bool find_layout(const struct start *start, char path[PATH_MAX]) {
    struct stat program, layout;
    if (!find_program(start, path, &program))
        return false;
    memcpy(path + strlen(path), suffix, sizeof suffix);
    return is_program(path, &layout) && (program.st_mtim.tv_sec != layout.st_ctim.tv_sec
                                             ? program.st_mtim.tv_sec < layout.st_ctim.tv_sec
                                             : program.st_mtim.tv_nsec <= layout.st_ctim.tv_nsec);
}

static int pass_on(const struct start *start) {
    if (!next_exec[0])
        set_up(); /* another library's constructor came first */
    if (!start->is_spawn)
        return next_exec[start->searches](start->file, start->argv, start->environment);
    return next_spawn[start->searches](start->pid, start->file, start->actions, start->attributes,
                                       start->argv, start->environment);
}

static int start_layout(struct start start, const char *path) {
    size_t count = 0;
    const char *preload = "";
    for (; start.environment && start.environment[count]; count++)
        if (strncmp(start.environment[count], PRELOAD, strlen(PRELOAD)) == 0)
            preload = start.environment[count];
    char others[strlen(preload) + 1], *environment[count + 1];
    char *own = strstr(memcpy(others, preload, sizeof others), self.dli_fname);
    if (own)
        memset(own, ' ', strlen(self.dli_fname));
    for (size_t i = 0; i < count; i++)
        environment[i] = start.environment[i] == preload ? others : start.environment[i];
    environment[count] = NULL;
    start.file = path;
    start.searches = false;
    start.environment = environment;
    return pass_on(&start);
}

static int start_program(struct start start) {
    char path[PATH_MAX];
    return find_layout(&start, path) && start_layout(start, path) == 0 ? 0 : pass_on(&start);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter):
 * as the C library declares them */
int execve(const char *path, char *const argv[], char *const environment[]) {
    return start_program((struct start){.file = path, .argv = argv, .environment = environment});
}

int execvpe(const char *file, char *const argv[], char *const environment[]) {
    return start_program(
        (struct start){.file = file, .searches = true, .argv = argv, .environment = environment});
}

int execv(const char *path, char *const argv[]) {
    return execve(path, argv, environ);
}

int execvp(const char *file, char *const argv[]) {
    return execvpe(file, argv, environ);
}

int posix_spawn(pid_t *pid, const char *path, const posix_spawn_file_actions_t *actions,
                const posix_spawnattr_t *attributes, char *const argv[],
                char *const environment[]) {
    return start_program(
        (struct start){path, false, argv, environment, true, pid, actions, attributes});
}

int posix_spawnp(pid_t *pid, const char *file, const posix_spawn_file_actions_t *actions,
                 const posix_spawnattr_t *attributes, char *const argv[],
                 char *const environment[]) {
    return start_program(
        (struct start){file, true, argv, environment, true, pid, actions, attributes});
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name,readability-non-const-parameter) */
