/* Taking turns on one CPU with the other sides of a round, so that all meet the machine in the same
 * state. docs/formats.md has the rules. */
#ifndef _GNU_SOURCE
#define _GNU_SOURCE
#endif
#include "wick_session.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

enum { TURN_IN = 5, TURN_OUT = 6 };
enum { WATCHED_DESCRIPTORS = 32, LARGEST_SHARER_KIB = 1 << 20, LARGEST_FORKER_KIB = 4 << 10 };

/* If another side has died or hangs, this one runs on alone, and waits no more. */
void wick_await_turn(void) {
    char turn;
    ssize_t received;
    while ((received = recv(TURN_IN, &turn, 1, 0)) < 0 && errno == EINTR)
        continue;
    if (received < 0)
        shutdown(TURN_IN, SHUT_RD);
}

void wick_pass_turn(void) {
    while (send(TURN_OUT, "t", 1, MSG_NOSIGNAL) < 0 && errno == EINTR)
        continue;
}

void wick_read_file(const char *path, char *text, size_t room) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    ssize_t size = file < 0 ? 0 : read(file, text, room - 1);
    if (file >= 0)
        close(file);
    text[size > 0 ? size : 0] = '\0';
}

/* The number that follows `label` in a file of the kernel's, or 0. */
static uint64_t read_number(const char *path, const char *label) {
    char text[4096];
    wick_read_file(path, text, sizeof text);
    const char *found = strstr(text, label);
    return found ? strtoull(found + strlen(label), NULL, 10) : 0;
}

uint64_t wick_queued_ns(void) {
    return read_number("/proc/thread-self/schedstat", " ");
}

/* New descriptors get the lowest free numbers. */
static int count_descriptors(void) {
    int count = 0;
    for (int descriptor = 0; descriptor < WATCHED_DESCRIPTORS; descriptor++)
        count += fcntl(descriptor, F_GETFD) >= 0;
    return count;
}

static int inherited_descriptors;

/* Before the program's own constructors. */
__attribute__((constructor(101))) static void note_descriptors(void) {
    inherited_descriptors = count_descriptors();
}

/* Threads and children would run during the other side's turn. An open socket or a written file may
 * be one that both sides want. The one write that every worker has made is its greeting. */
bool wick_keeps_to_itself(void) {
    struct rusage own, children;
    return getrusage(RUSAGE_SELF, &own) == 0 && own.ru_maxrss < LARGEST_SHARER_KIB &&
           getrusage(RUSAGE_CHILDREN, &children) == 0 && children.ru_maxrss == 0 &&
           !wick_has_children() && read_number("/proc/self/status", "Threads:") == 1 &&
           read_number("/proc/self/io", "syscw:") <= 1 &&
           count_descriptors() == inherited_descriptors;
}

/* A fork pays for the first write to each page that it has inherited, so there must be few. */
bool wick_can_fork(void) {
    struct sigaction on_child;
    uint64_t own_kib = read_number("/proc/self/status", "RssAnon:");
    return wick_keeps_to_itself() && own_kib > 0 && own_kib < LARGEST_FORKER_KIB &&
           sigaction(SIGCHLD, NULL, &on_child) == 0 && on_child.sa_handler == SIG_DFL;
}
