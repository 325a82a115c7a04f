/* Under LD_AUDIT, makes the dynamic linker load LIBRARY.wick-N in place of each library that has
 * such a file beside it, where N is $WICK_LAYOUT. It comes after the search, so the process loads
 * the same libraries as without it.
 *
 * It calls nothing in the C library. An auditor gets a copy of that for itself, and loading it
 * would make a short command take a third longer. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Before version 2, in glibc 2.35, an auditor slowed every call into a library. */
#if LAV_CURRENT < 2
#error "this C library cannot load layouts"
#endif

static char suffix[] = ".wick-?";

static int is_readable(const char *path) {
#if defined __x86_64__
    long result = SYS_access;
    __asm__ volatile("syscall" : "+a"(result) : "D"(path), "S"(R_OK) : "rcx", "r11", "memory");
#elif defined __i386__
    long result = SYS_access;
    __asm__ volatile("int $0x80" : "+a"(result) : "b"(path), "c"(R_OK) : "memory");
#else
    long result = access(path, R_OK); /* which does load the C library */
#endif
    return result == 0;
}

/* glibc passes these to every constructor. */
__attribute__((constructor)) static void read_layout(int argc, char **argv, char **environment) {
    static const char name[] = "WICK_LAYOUT=";
    (void)argc;
    (void)argv;
    for (; *environment; environment++) {
        size_t length = 0;
        while (name[length] && name[length] == (*environment)[length])
            length++;
        if (!name[length])
            suffix[sizeof suffix - 2] = (*environment)[length];
    }
}

unsigned la_version(unsigned version) {
    return version >= LAV_CURRENT ? LAV_CURRENT : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as <link.h> declares it */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    static char path[PATH_MAX + sizeof suffix];
    (void)cookie;
    (void)flag;
    size_t length = 0;
    int has_folder = 0;
    for (; name[length] && length < PATH_MAX; length++)
        has_folder |= (path[length] = name[length]) == '/';
    for (size_t i = 0; i < sizeof suffix; i++)
        path[length + i] = suffix[i];
    return has_folder && is_readable(path) ? path : (char *)name;
}
