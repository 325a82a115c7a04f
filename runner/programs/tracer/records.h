/* What the tracer reports. A record is one of these letters and three texts, each with a NUL: a
 * path, the path of the program that did it, and the id of the process that started that program.
 * Paths are absolute, as the program spelled them. A record may be repeated. */
#pragma once

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/un.h>

/* Tells libwitness where to report. scripts/rustc.sh knows it too. */
#define WITNESS_VARIABLE "WICK_WITNESS"
#define ASAN_TOLERANCE "verify_asan_link_order=0"

enum record {
    RECORD_READ = 'r',     /* a file or a folder was opened for reading */
    RECORD_EXECUTED = 'x', /* a program or a script */
    /* stat, access or readlink, or any call about a missing file. With --preload, a path that a
     * program was started with. */
    RECORD_LOOKED = 'l',
    RECORD_EMPTIED = 'e', /* a file was truncated, created or replaced by another */
    RECORD_UNFOLLOWED =
        'u',              /* beside RECORD_LOOKED: it asked about the path itself, as lstat does */
    RECORD_WATCHED = 'w', /* breakpoints were planted in this file */

    /* In place of a path, a program's wait status. One that is missing exits with 127.
     * With --preload the record is its parent's, and a space and its process id follow. */
    RECORD_EXITED = 'X',

    /* Only with a list of pretence.h. The first three have the path of its item. */
    RECORD_MISSES = 'm',
    RECORD_REMAKES = 'n',    /* it tried to write that anew */
    RECORD_MAY_REMAKE = 'o', /* or only to make sure of it, as of a database or a folder */
    RECORD_SPARED = 's',     /* an old file that it was kept from; no path for a server */

    /* Only with --preload. */
    RECORD_RUNNING = 'P', /* in place of a path, the id of a process that runs the program */
    /* It asked whether that exists, failed to open it, or listed it. Only outside wick's cache. */
    RECORD_PROBED = 'p',
    RECORD_LISTED = 'd',
    /* It connected to an IP address, or started a program without the witness. No path. */
    RECORD_UNSEEN = 'N',

    /* It tried to, at an address that record_is_service. For a path, it has that record_address. */
    RECORD_CONNECTED = 'C',

    /* These have no path. */
    RECORD_LISTENED = 'L',
    RECORD_BEGAN = 'B',
    RECORD_HIT = 'H',    /* watched code was entered */
    RECORD_THREAD = 'T', /* one was started */
    RECORD_SLOWED = 'S', /* there were so many stops that the run took much longer */
    RECORD_ENDED = 'E',  /* by itself, before it was told to */
};

/* The kernel's own files say nothing about a checkout, and some would show the tracer's. */
static inline bool record_is_of_interest(const char *path) {
    return strncmp(path, "/proc/", 6) != 0 && strncmp(path, "/sys/", 5) != 0 &&
           (strncmp(path, "/dev/", 5) != 0 || strncmp(path, "/dev/shm/", 9) == 0);
}

/* Not the name servers and loggers that any program may ask. The bytes are a socket's address. */
static inline bool record_is_service(const void *address, size_t size) {
    static const char *const usual[] = {"nscd", "/systemd/", "/sss/", "/dev/log", "dbus"};
    struct sockaddr_in start = {0}; /* IPv6 has its port in the same place */
    memcpy(&start, address, size < sizeof start ? size : sizeof start);
    if (start.sin_family == AF_INET || start.sin_family == AF_INET6)
        return start.sin_port && ntohs(start.sin_port) != 53;
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++)
        if (memmem(address, size, usual[i], strlen(usual[i])))
            return false;
    return start.sin_family == AF_UNIX;
}

struct record_address {
    char text[sizeof(struct sockaddr_un) + 1];
};

/* As /proc/net has it: ":PORT" in hex, or a blank and a socket's name. Empty for another host. */
static inline struct record_address record_address(const void *address, size_t size) {
    union {
        struct sockaddr_in old;
        struct sockaddr_in6 new;
        struct sockaddr_un local;
    } any;
    struct record_address found = {""};
    memset(&any, 0, sizeof any);
    memcpy(&any, address, size < sizeof any ? size : sizeof any);
    const char *name = any.local.sun_path;
    const unsigned char *bytes = any.new.sin6_addr.s6_addr;
    bool is_loopback = any.old.sin_family == AF_INET
                           ? !any.old.sin_addr.s_addr || ntohl(any.old.sin_addr.s_addr) >> 24 == 127
                           : IN6_IS_ADDR_LOOPBACK(&any.new.sin6_addr) ||
                                 (IN6_IS_ADDR_V4MAPPED(&any.new.sin6_addr) && bytes[12] == 127);
    if (any.old.sin_family == AF_UNIX)
        snprintf(found.text, sizeof found.text, " %c%.107s", *name ? *name : '@', name + 1);
    else if (is_loopback)
        snprintf(found.text, sizeof found.text, ":%04X", ntohs(any.old.sin_port));
    return found;
}
