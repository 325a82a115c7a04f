/* Under LD_PRELOAD, gives a process files of its own in place of some at fixed paths.
 *
 * $WICK_STRAYS has pairs of lines: FOLDER/NAME and OWN, both absolute and with no link. Whatever
 * leads to the first, or into it, leads to OWN/NAME.
 *
 * Not every way to a file goes through here, so wick traces a run before it relies on this. As it
 * may be loaded beside musl, it needs nothing that only glibc has. */
#undef _FORTIFY_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <sys/syscall.h>

static const char *strays;

/* wick's own programs lie beside this library, and must see the files as they are. */
__attribute__((constructor)) static void set_up(void) {
    const char *list = getenv("WICK_STRAYS");
    const char *program = (const char *)getauxval(AT_EXECFN); // NOLINT(performance-no-int-to-ptr)
    Dl_info self;
    if (!list || !dladdr(&strays, &self) ||
        !strncmp(program, self.dli_fname, (size_t)(basename(self.dli_fname) - self.dli_fname)))
        return;
    /* A program that sets its title writes over its environment. */
    strays = strdup(list);
}

/* The C library's functions take integers and pointers, which are all passed alike. */
typedef union {
    intptr_t number;
    char *text;
} word;
typedef word function(word, word, word, word, word, word, word);

/* Of the folder that the first `length` bytes of `path` name. */
static bool identify(int folder, const char *path, size_t length, char room[PATH_MAX],
                     struct stat *status) {
    static __typeof__(fstatat) *next;
    if (!next)
        *(void **)&next = dlsym(RTLD_NEXT, "fstatat");
    int before = errno;
    bool ok = snprintf(room, PATH_MAX, "%.*s.", (int)length, path) < PATH_MAX &&
              next(folder, room, status, 0) == 0;
    errno = before;
    return ok;
}

/* SQLite's side files belong to their database. */
static bool ends_name(const char *rest) {
    return !*rest || *rest == '/' || !strcmp(rest, "-journal") || !strcmp(rest, "-wal") ||
           !strcmp(rest, "-shm");
}

/* Where the stray's name stands in a path that leads to it; else NULL. */
static const char *find_stray(int folder, const char *path, const char *stray, size_t length,
                              char room[PATH_MAX]) {
    const char *name = (const char *)memrchr(stray, '/', length) + 1;
    size_t above = (size_t)(name - stray), size = length - above;
    struct stat asked, meant;
    for (const char *at = path; (at = memmem(at, strlen(at), name, size)); at++)
        if ((at == path || at[-1] == '/') && ends_name(at + size) &&
            identify(folder, path, (size_t)(at - path), room, &asked) &&
            identify(AT_FDCWD, stray, above, room, &meant) && asked.st_ino == meant.st_ino &&
            asked.st_dev == meant.st_dev)
            return at;
    return NULL;
}

enum { NONE = -1 };

/* Replaces words[at], a path from the descriptor words[from], if it leads to a stray. */
static void divert(word *words, int from, int at, char room[PATH_MAX]) {
    int folder = from == NONE ? AT_FDCWD : (int)words[from].number;
    const char *path = at == NONE ? NULL : words[at].text, *own, *end;
    for (const char *stray = strays;
         path && stray && (own = strchr(stray, '\n')) && (end = strchr(++own, '\n'));
         stray = end + 1) {
        const char *name = find_stray(folder, path, stray, (size_t)(own - 1 - stray), room);
        if (name && snprintf(room, PATH_MAX, "%.*s/%s", (int)(end - own), own, name) < PATH_MAX) {
            words[at].text = room;
            return;
        }
    }
}

/* One of the C library's functions. */
struct callee {
    const char *name;
    int places[4]; /* among its arguments: of a descriptor and a path, and of a second pair */
    bool fills_in; /* the end of its first argument, a template */
    function *next;
};

static word pass_on(struct callee *callee, const word given[7]) {
    if (!callee->next)
        *(void **)&callee->next = dlsym(RTLD_NEXT, callee->name);
    char rooms[2][PATH_MAX];
    word first = given[0], words[7];
    memcpy(words, given, sizeof words);
    divert(words, callee->places[0], callee->places[1], rooms[0]);
    divert(words, callee->places[2], callee->places[3], rooms[1]);
    word result =
        callee->next(words[0], words[1], words[2], words[3], words[4], words[5], words[6]);
    if (!callee->fills_in || words[0].text != rooms[0])
        return result;
    memcpy(basename(first.text), basename(rooms[0]), strlen(basename(first.text)));
    return result.text == rooms[0] ? first : result;
}

/* Headers may define the C library's names as macros, or inline. */
#define STAND_IN(name)                  \
    function own_##name __asm__(#name); \
    word own_##name(word a, word b, word c, word d, word e, word f, word g)
#define PASSES_ON(name, fills_in, ...)                                        \
    STAND_IN(name) {                                                          \
        static struct callee callee = {#name, {__VA_ARGS__}, fills_in, NULL}; \
        word words[] = {a, b, c, d, e, f, g};                                 \
        return pass_on(&callee, words);                                       \
    }
#define TAKES(name, ...) PASSES_ON(name, false, __VA_ARGS__)
#define TAKES_PATH(name) TAKES(name, NONE, 0, NONE, NONE)
#define TAKES_PATH_AT(name) TAKES(name, 0, 1, NONE, NONE)
#define TAKES_TEMPLATE(name) PASSES_ON(name, true, NONE, 0, NONE, NONE)

/* What programs call that were linked with glibc before 2.33. The first argument is a version. */
#define TAKES_VERSION(name, successor)               \
    STAND_IN(name) {                                 \
        return own_##successor(b, c, d, e, f, g, a); \
    }

#define FOR_OFFSETS_OF(bits)                   \
    TAKES_PATH(open##bits)                     \
    TAKES_PATH(__open##bits##_2)               \
    TAKES_PATH(creat##bits)                    \
    TAKES_PATH(fopen##bits)                    \
    TAKES_PATH(freopen##bits)                  \
    TAKES_PATH(scandir##bits)                  \
    TAKES_PATH(stat##bits)                     \
    TAKES_PATH(lstat##bits)                    \
    TAKES_PATH(truncate##bits)                 \
    TAKES_PATH_AT(openat##bits)                \
    TAKES_PATH_AT(__openat##bits##_2)          \
    TAKES_PATH_AT(fstatat##bits)               \
    TAKES_TEMPLATE(mkstemp##bits)              \
    TAKES_TEMPLATE(mkostemp##bits)             \
    TAKES_TEMPLATE(mkstemps##bits)             \
    TAKES_VERSION(__xstat##bits, stat##bits)   \
    TAKES_VERSION(__lxstat##bits, lstat##bits) \
    TAKES_VERSION(__fxstatat##bits, fstatat##bits)

FOR_OFFSETS_OF()
FOR_OFFSETS_OF(64)

TAKES_PATH(access)
TAKES_PATH(eaccess)
TAKES_PATH(euidaccess)
TAKES_PATH(opendir)
TAKES_PATH(mkdir)
TAKES_PATH(rmdir)
TAKES_PATH(unlink)
TAKES_PATH(remove)
TAKES_PATH(chdir)
TAKES_PATH(chmod)
TAKES_PATH(chown)
TAKES_PATH(utime)
TAKES_PATH(utimes)
TAKES_PATH(readlink)
TAKES_PATH(execve)
TAKES_PATH(execv)
TAKES_PATH(execvp)
TAKES_PATH(realpath)
TAKES_PATH(__realpath_chk)
TAKES_PATH_AT(statx)
TAKES_PATH_AT(faccessat)
TAKES_PATH_AT(mkdirat)
TAKES_PATH_AT(unlinkat)
TAKES_PATH_AT(fchmodat)
TAKES_PATH_AT(fchownat)
TAKES_PATH_AT(utimensat)
TAKES_PATH_AT(readlinkat)
TAKES_TEMPLATE(mkdtemp)
TAKES(posix_spawn, NONE, 1, NONE, NONE)
TAKES(posix_spawnp, NONE, 1, NONE, NONE)
TAKES(symlink, NONE, 1, NONE, NONE)
TAKES(symlinkat, 1, 2, NONE, NONE)
TAKES(rename, NONE, 0, NONE, 1)
TAKES(link, NONE, 0, NONE, 1)
TAKES(renameat, 0, 1, 2, 3)
TAKES(renameat2, 0, 1, 2, 3)
TAKES(linkat, 0, 1, 2, 3)

/* Node.js asks about files in this way. */
STAND_IN(syscall) {
    static struct callee asks = {.name = "syscall", .places = {1, 2, NONE, NONE}},
                         other = {.name = "syscall", .places = {NONE, NONE, NONE, NONE}};
    word words[] = {a, b, c, d, e, f, g};
    return pass_on(a.number == SYS_statx ? &asks : &other, words);
}
