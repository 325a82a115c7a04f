/* Under LD_AUDIT, makes the dynamic linker load LIBRARY.wick-N in place of each library that has
 * such a file beside it, where N is $WICK_LAYOUT. It comes after the search, so the process loads
 * the same libraries as without it. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Before version 2, in glibc 2.35, an auditor slowed every call into a library. */
#if LAV_CURRENT < 2
#error "this C library cannot load layouts"
#endif

unsigned la_version(unsigned version) {
    return version >= LAV_CURRENT ? LAV_CURRENT : 0;
}

/* NOLINTNEXTLINE(readability-non-const-parameter): as <link.h> declares it */
char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag) {
    static char path[PATH_MAX];
    (void)cookie;
    (void)flag;
    const char *layout = getenv("WICK_LAYOUT");
    int has_layout = layout && strchr(name, '/') &&
                     snprintf(path, sizeof path, "%s.wick-%s", name, layout) < (int)sizeof path &&
                     access(path, R_OK) == 0;
    return has_layout ? path : (char *)name;
}
