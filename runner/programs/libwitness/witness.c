/* Preloaded by `tracer --preload`, where ptrace will not do. It appends to the file $WICK_WITNESS
 * what its process opens, loads and runs by way of the C library, as in the tracer's records.h.
 *
 * It may need nothing that only glibc has, or a program that is linked with musl would not start.
 */
#undef _FORTIFY_SOURCE
#include "../tracer/records.h"

#include <alloca.h>
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <spawn.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <sys/wait.h>
#include <unistd.h>
#include <wordexp.h>

/* A server may open new files for ever. */
enum { MOST_RECORDS = 1 << 17 };

static char report[PATH_MAX], program[PATH_MAX], process[16];
static size_t cache_length;  /* of the start of `report` that names wick's cache */
static const char *own_file; /* of this library */
static bool has_forked;

/* While the process has one thread and will end in order, records are written in bulk. */
static bool is_holding;
static char held[1 << 16];
static size_t held_size;

static void append(const struct iovec *parts, size_t count) {
    /* A descriptor that stayed open would be the program's to close. */
    long file = syscall(SYS_openat, AT_FDCWD, report, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (file >= 0) {
        syscall(SYS_writev, file, parts, count);
        syscall(SYS_close, file);
    }
}

static void flush(void) {
    if (held_size)
        append(&(struct iovec){held, held_size}, 1);
    held_size = 0;
}

static bool is_new(const struct iovec *parts, size_t count) {
    static uint64_t recent[1024];
    static unsigned total;
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < count; i++)
        for (size_t k = 0; k < parts[i].iov_len; k++)
            hash = (hash ^ ((const unsigned char *)parts[i].iov_base)[k]) * 0x100000001b3;
    uint64_t *slot = &recent[(hash >> 20) % (sizeof recent / sizeof *recent)];
    if (*slot == hash || total >= MOST_RECORDS)
        return false;
    *slot = hash;
    total++;
    return true;
}

static void record(enum record kind, const char *folder, const char *name, const char *by) {
    char letter = (char)kind;
    const struct iovec parts[] = {{&letter, 1},
                                  {(char *)folder, strlen(folder)},
                                  {"/", *folder != 0},
                                  {(char *)name, strlen(name) + 1},
                                  {(char *)by, strlen(by) + 1},
                                  {process, strlen(process) + 1}};
    const size_t count = sizeof parts / sizeof *parts;
    if (!*report || !is_new(parts, count))
        return;
    if (!is_holding) {
        append(parts, count);
        return;
    }
    if (held_size > sizeof held - 4 * (size_t)PATH_MAX)
        flush();
    for (size_t i = 0; i < count; held_size += parts[i++].iov_len)
        memcpy(held + held_size, parts[i].iov_base, parts[i].iov_len);
}

static void record_file(enum record kind, int descriptor, const char *name) {
    char folder[PATH_MAX], link[32] = "/proc/self/cwd";
    if (descriptor != AT_FDCWD)
        snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length =
        *name == '/' ? 0 : syscall(SYS_readlinkat, AT_FDCWD, link, folder, sizeof folder - 1);
    if (length < 0)
        return;
    folder[length] = '\0';
    if (record_is_of_interest(length ? folder : name))
        record(kind, folder, name, program);
}

static void record_process(const char *running) {
    char pid[16];
    snprintf(pid, sizeof pid, "%d", (int)getpid());
    record(RECORD_RUNNING, "", pid, running);
}

static int record_library(struct dl_phdr_info *library, size_t size, void *loads_before) {
    (void)size;
    static unsigned long long loads;
    if (!*library->dlpi_name) {
        *(unsigned long long *)loads_before = loads;
        loads = library->dlpi_adds;
    } else if (strchr(library->dlpi_name, '/')) {
        record_file(RECORD_READ, AT_FDCWD, library->dlpi_name);
    }
    return *(unsigned long long *)loads_before == library->dlpi_adds;
}

/* Standing in for dlopen would change where it searches. After a fork, the loader's lock may belong
 * to a thread that is gone. */
static void record_libraries(void) {
    if (*report && !has_forked)
        dl_iterate_phdr(record_library, &(unsigned long long){0});
}

static void note_fork(void) {
    has_forked = true;
    is_holding = false;
    held_size = 0;
    record_process(program);
}

/* What glibc's pthread_atfork calls. */
__attribute__((weak)) int register_at_fork(void (*before)(void), void (*in_parent)(void),
                                           void (*in_child)(void),
                                           void *library) __asm__("__register_atfork");

__attribute__((constructor)) static void begin(void) {
    const char *path = getenv(WITNESS_VARIABLE);
    int before = errno;
    if (path && readlink("/proc/self/exe", program, sizeof program - 1) > 0) {
        snprintf(report, sizeof report, "%s", path);
        const char *last = strrchr(report, '/');
        const char *above = last ? memrchr(report, '/', (size_t)(last - report)) : NULL;
        cache_length = above ? (size_t)(above - report) + 1 : 0;
        snprintf(process, sizeof process, "%d", (int)getpid());
        Dl_info library;
        own_file = dladdr(report, &library) ? library.dli_fname : NULL;
        is_holding = true;
        record_process(program);
        // NOLINTNEXTLINE(performance-no-int-to-ptr)
        record_file(RECORD_EXECUTED, AT_FDCWD, (const char *)getauxval(AT_EXECFN));
        record_libraries();
        /* These open hundreds of headers, and a build starts hundreds of them. */
        is_holding =
            strncmp(basename(program), "cc1", 3) == 0 || strcmp(basename(program), "ccache") == 0;
        if (!is_holding)
            flush();
        if (register_at_fork)
            register_at_fork(NULL, NULL, note_fork, NULL);
    }
    errno = before;
}

__attribute__((destructor)) static void end(void) {
    record_libraries();
    flush();
    is_holding = false;
}

static void note_open(int descriptor, const char *name, bool empties, bool reads) {
    int before = errno;
    record_libraries();
    if (*report && (empties || reads))
        record_file(empties ? RECORD_EMPTIED : RECORD_READ, descriptor, name);
    errno = before;
}

/* A compiler seeks each header in many places, and its finding a new one shows as a file read. */
static void note_probe(enum record kind, const char *name) {
    int before = errno;
    if (!is_holding && name && *name == '/' && strncmp(name, report, cache_length) != 0 &&
        strlen(name) < PATH_MAX)
        record_file(kind, AT_FDCWD, name);
    errno = before;
}

/* NULL if none of the variables starts so. */
static const char *find_value(char *const *variables, const char *start) {
    for (; variables && *variables; variables++)
        if (strncmp(*variables, start, strlen(start)) == 0)
            return *variables + strlen(start);
    return NULL;
}

static bool keeps_witness(char *const *variables) {
    const char *libraries = find_value(variables, "LD_PRELOAD=");
    return find_value(variables, WITNESS_VARIABLE "=") && libraries &&
           strstr(libraries, "libwitness");
}

/* Room for an environment. It is on the stack, as the process may be a child of vfork. */
struct environment {
    char *variables[1024];
    char text[2 * PATH_MAX];
};

/* Puts the witness back where the environment was cleared, as SCons and `env -i` do, or has another
 * library to preload. An empty LD_PRELOAD is taken at its word. */
static char *const *with_witness(char *const *variables, struct environment *room) {
    const char *others = find_value(variables, "LD_PRELOAD=");
    if (!*report || !own_file || keeps_witness(variables) || (others && !*others))
        return variables;
    int first = snprintf(room->text, sizeof room->text, WITNESS_VARIABLE "=%s", report) + 1;
    size_t left = sizeof room->text - (size_t)first, count = 0;
    if ((size_t)snprintf(room->text + first, left, "LD_PRELOAD=%s %s", others ? others : "",
                         own_file) >= left)
        return variables;
    room->variables[count++] = room->text + first;
    if (!find_value(variables, WITNESS_VARIABLE "="))
        room->variables[count++] = room->text;
    for (char *const *variable = variables; variable && *variable; variable++) {
        if (count + 1 == sizeof room->variables / sizeof *room->variables)
            return variables;
        if (strncmp(*variable, "LD_PRELOAD=", strlen("LD_PRELOAD=")) != 0)
            room->variables[count++] = *variable;
    }
    room->variables[count] = NULL;
    return room->variables;
}

/* A word that is an absolute path, or sets something to one. It may be NULL. */
static void note_named(const char *word) {
    const char *path = !word || *word == '/' ? word : strstr(word, "=/");
    if (path && strlen(path) < PATH_MAX)
        record_file(RECORD_LOOKED, AT_FDCWD, path + (*path == '='));
}

/* The program may be a static one, which has no witness of its own. Then only its words tell where
 * it may write. */
static void note_start(const char *name, bool searches, char *const *words,
                       char *const *variables) {
    char path[PATH_MAX];
    for (char *const *word = words; word && *word; word++)
        if (word != words)
            note_named(*word);
    note_named(find_value(variables, "GOBIN="));
    note_named(find_value(variables, "GOPATH="));
    const char *folders = searches && !strchr(name, '/') ? getenv("PATH") : NULL;
    while (folders && *folders) {
        int length = (int)strcspn(folders, ":");
        snprintf(path, sizeof path, "%.*s/%s", length, folders, name);
        folders += length + (folders[length] == ':');
        if (access(path, X_OK) == 0) {
            name = path;
            break;
        }
    }
    if (*report && access(name, X_OK) == 0) {
        record_file(RECORD_EXECUTED, AT_FDCWD, name);
        record_process(name);
    }
    /* Even with the witness put back: it may be bound for a sandbox, which has no report. */
    if (!keeps_witness(variables))
        record(RECORD_UNSEEN, "", "", program);
    flush();
}

/* Declares the function that stands in for the C library's of that name. Headers may define such
 * names as macros, or inline. */
#define STAND_IN(type, name, parameters)           \
    type witness_##name parameters __asm__(#name); \
    type witness_##name parameters
/* Declares `next`, which is the C library's. */
#define FIND_NEXT(name)            \
    static __typeof__(name) *next; \
    if (!next)                     \
    *(void **)&next = dlsym(RTLD_NEXT, #name)

static int open_file(int descriptor, const char *name, int flags, mode_t mode) {
    FIND_NEXT(openat);
    int file = next(descriptor, name, flags, mode);
    if (file >= 0)
        note_open(descriptor, name, flags & (O_TRUNC | O_EXCL), !(flags & (O_WRONLY | O_PATH)));
    else
        note_probe(RECORD_PROBED, name);
    return file;
}

static FILE *open_stream(const char *name, const char *mode) {
    FIND_NEXT(fopen);
    FILE *file = next(name, mode);
    if (file)
        note_open(AT_FDCWD, name, *mode == 'w', *mode == 'r');
    else
        note_probe(RECORD_PROBED, name);
    return file;
}

#define STAND_IN_TO_OPEN(bits)                                                                \
    STAND_IN(int, open##bits, (const char *name, int flags, mode_t mode)) {                   \
        return open_file(AT_FDCWD, name, flags, mode);                                        \
    }                                                                                         \
    STAND_IN(int, __open##bits##_2, (const char *name, int flags)) {                          \
        return open_file(AT_FDCWD, name, flags, 0);                                           \
    }                                                                                         \
    STAND_IN(int, openat##bits, (int descriptor, const char *name, int flags, mode_t mode)) { \
        return open_file(descriptor, name, flags, mode);                                      \
    }                                                                                         \
    STAND_IN(FILE *, fopen##bits, (const char *name, const char *mode)) {                     \
        return open_stream(name, mode);                                                       \
    }

STAND_IN_TO_OPEN()
STAND_IN_TO_OPEN(64)

/* For a call that asks about `name`. The C library's types differ, but not in their size. */
#define STAND_IN_TO_PROBE(type, function, kind, parameters, arguments) \
    STAND_IN(type, function, parameters) {                             \
        static __typeof__(witness_##function) *next;                   \
        if (!next)                                                     \
            *(void **)&next = dlsym(RTLD_NEXT, #function);             \
        note_probe(kind, name);                                        \
        return next arguments;                                         \
    }
#define STAND_IN_TO_ASK(function, type) \
    STAND_IN_TO_PROBE(int, function, RECORD_PROBED, (const char *name, type what), (name, what))
#define STAND_IN_TO_ASK_AT(function, type)                                  \
    STAND_IN_TO_PROBE(int, function, RECORD_PROBED,                         \
                      (int folder, const char *name, type what, int flags), \
                      (folder, name, what, flags))

STAND_IN_TO_ASK(access, int)
STAND_IN_TO_ASK(eaccess, int)
STAND_IN_TO_ASK(euidaccess, int)
STAND_IN_TO_ASK(stat, void *)
STAND_IN_TO_ASK(stat64, void *)
STAND_IN_TO_ASK(lstat, void *)
STAND_IN_TO_ASK(lstat64, void *)
STAND_IN_TO_ASK_AT(faccessat, int)
STAND_IN_TO_ASK_AT(fstatat, void *)
STAND_IN_TO_ASK_AT(fstatat64, void *)
STAND_IN_TO_PROBE(int, statx, RECORD_PROBED,
                  (int folder, const char *name, int flags, unsigned mask, void *status),
                  (folder, name, flags, mask, status))
STAND_IN_TO_PROBE(void *, opendir, RECORD_LISTED, (const char *name), (name))

/* Not through dlsym, which may allocate: jemalloc asks this as it starts. */
STAND_IN(ssize_t, readlink, (const char *name, char *target, size_t size)) {
    note_probe(RECORD_PROBED, name);
    return syscall(SYS_readlinkat, AT_FDCWD, name, target, size);
}

/* For a call that gives a file the new `name` in `folder`. */
#define STAND_IN_TO_NAME(function, folder, parameters, arguments) \
    STAND_IN(int, function, parameters) {                         \
        FIND_NEXT(function);                                      \
        int result = next arguments;                              \
        if (result == 0)                                          \
            note_open(folder, name, true, false);                 \
        return result;                                            \
    }

STAND_IN_TO_NAME(rename, AT_FDCWD, (const char *old, const char *name), (old, name))
STAND_IN_TO_NAME(link, AT_FDCWD, (const char *old, const char *name), (old, name))
STAND_IN_TO_NAME(symlink, AT_FDCWD, (const char *old, const char *name), (old, name))
STAND_IN_TO_NAME(symlinkat, to, (const char *old, int to, const char *name), (old, to, name))
STAND_IN_TO_NAME(renameat, to, (int from, const char *old, int to, const char *name),
                 (from, old, to, name))
STAND_IN_TO_NAME(renameat2, to, (int from, const char *old, int to, const char *name, unsigned how),
                 (from, old, to, name, how))
STAND_IN_TO_NAME(linkat, to, (int from, const char *old, int to, const char *name, int how),
                 (from, old, to, name, how))

STAND_IN(int, execve, (const char *name, char *const *words, char *const *variables)) {
    FIND_NEXT(execve);
    note_start(name, false, words, variables);
    struct environment room;
    return next(name, words, with_witness(variables, &room));
}

STAND_IN(int, execv, (const char *name, char *const *words)) {
    return witness_execve(name, words, environ);
}

STAND_IN(int, execvpe, (const char *name, char *const *words, char *const *variables)) {
    FIND_NEXT(execvpe);
    note_start(name, true, words, variables);
    struct environment room;
    return next(name, words, with_witness(variables, &room));
}

STAND_IN(int, execvp, (const char *name, char *const *words)) {
    return witness_execvpe(name, words, environ);
}

/* The C library's own calls of execve come to no stand-in. So each of its ways there needs one. */
#define STAND_IN_TO_EXECUTE_LIST(function, with_array, variables)   \
    STAND_IN(int, function, (const char *name, char *first, ...)) { \
        va_list rest;                                               \
        size_t count = 1;                                           \
        va_start(rest, first);                                      \
        for (char *word = first; word; word = va_arg(rest, char *)) \
            count++;                                                \
        char *const *environment = variables;                       \
        va_end(rest);                                               \
        char **words = alloca(count * sizeof *words);               \
        va_start(rest, first);                                      \
        words[0] = first;                                           \
        for (size_t i = 0; words[i]; i++)                           \
            words[i + 1] = va_arg(rest, char *);                    \
        va_end(rest);                                               \
        return witness_##with_array(name, words, environment);      \
    }

STAND_IN_TO_EXECUTE_LIST(execl, execve, environ)
STAND_IN_TO_EXECUTE_LIST(execlp, execvpe, environ)
STAND_IN_TO_EXECUTE_LIST(execle, execve, va_arg(rest, char *const *))

STAND_IN(int, system, (const char *line)) {
    FIND_NEXT(system);
    note_start("/bin/sh", false, NULL, environ);
    return next(line);
}

STAND_IN(FILE *, popen, (const char *line, const char *mode)) {
    FIND_NEXT(popen);
    note_start("/bin/sh", false, NULL, environ);
    return next(line, mode);
}

STAND_IN(int, wordexp, (const char *line, wordexp_t *words, int flags)) {
    FIND_NEXT(wordexp);
    note_start("/bin/sh", false, NULL, environ);
    return next(line, words, flags);
}

/* What is started by a descriptor may have no path to be examined by. */
STAND_IN(int, fexecve, (int file, char *const *words, char *const *variables)) {
    FIND_NEXT(fexecve);
    note_start("", false, words, NULL);
    return next(file, words, variables);
}

STAND_IN(int, execveat,
         (int folder, const char *name, char *const *words, char *const *variables, int flags)) {
    note_start("", false, words, NULL);
    return (int)syscall(SYS_execveat, folder, name, words, variables, flags);
}

#define STAND_IN_TO_SPAWN(function, searches)                                                     \
    STAND_IN(int, function,                                                                       \
             (pid_t * pid, const char *name, const posix_spawn_file_actions_t *actions,           \
              const posix_spawnattr_t *attributes, char *const *words, char *const *variables)) { \
        FIND_NEXT(function);                                                                      \
        note_start(name, searches, words, variables);                                             \
        struct environment room;                                                                  \
        return next(pid, name, actions, attributes, words, with_witness(variables, &room));       \
    }

STAND_IN_TO_SPAWN(posix_spawn, false)
STAND_IN_TO_SPAWN(posix_spawnp, true)

/* Shells and make wait in these ways, some in a signal handler, where dlsym could hang. */
static pid_t await_child(pid_t wanted, int *status, int options, struct rusage *usage) {
    int own;
    status = status ? status : &own;
    pid_t child = wait4(wanted, status, options, usage);
    if (child > 0 && (WIFEXITED(*status) || WIFSIGNALED(*status))) {
        char ending[32];
        int before = errno;
        snprintf(ending, sizeof ending, "%d %d", *status, (int)child);
        record(RECORD_EXITED, "", ending, program);
        errno = before;
    }
    return child;
}

STAND_IN(pid_t, wait, (int *status)) {
    return await_child(-1, status, 0, NULL);
}

STAND_IN(pid_t, waitpid, (pid_t wanted, int *status, int options)) {
    return await_child(wanted, status, options, NULL);
}

STAND_IN(pid_t, wait3, (int *status, int options, struct rusage *usage)) {
    return await_child(-1, status, options, usage);
}

STAND_IN(int, connect, (int socket, __CONST_SOCKADDR_ARG to, socklen_t size)) {
    FIND_NEXT(connect);
    const struct sockaddr *address = to.__sockaddr__;
    if (address && (address->sa_family == AF_INET || address->sa_family == AF_INET6))
        record(RECORD_UNSEEN, "", "", program);
    if (address && record_is_service(address, size))
        record(RECORD_CONNECTED, "", record_address(address, size).text, program);
    return next(socket, to, size);
}

/* AddressSanitizer would refuse to run behind this library. The tracer says so in $ASAN_OPTIONS
 * too, for a program that has this function itself, but scripts often overwrite that. */
STAND_IN(const char *, __asan_default_options, (void)) {
    return ASAN_TOLERANCE;
}

/* A server has loaded its plug-ins by now, and may never open a file again. */
STAND_IN(int, listen, (int socket, int backlog)) {
    FIND_NEXT(listen);
    record_libraries();
    record(RECORD_LISTENED, "", "", program);
    return next(socket, backlog);
}
