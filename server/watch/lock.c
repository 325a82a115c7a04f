/* A lock is a name among Linux's abstract socket addresses. Unlike a file, that needs no folder
 * that every user and every sandboxed service may write to. Nothing listens on it. */
#include "server/watch/examine.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static bool wait_for_name(int descriptor, const char *name, struct error *err) {
    const char *group = getenv("WICK_LOCK");
    struct sockaddr_un address = {.sun_family = AF_UNIX};
    snprintf(address.sun_path + 1, sizeof address.sun_path - 1, "wick-%s-%s", name,
             group ? group : "");
    for (bool is_first = true; bind(descriptor, (struct sockaddr *)&address, sizeof address) != 0;
         is_first = false) {
        if (errno != EADDRINUSE)
            return fail_errno(err, "cannot take the machine's lock");
        if (is_first)
            log_info("waiting for another watcher on this machine");
        if (!interrupt_sleep(0.1, err))
            return false;
    }
    return true;
}

static bool take(const char *name, int *lock, struct error *err) {
    *lock = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (*lock < 0)
        return fail_errno(err, "cannot make the machine's lock");
    if (wait_for_name(*lock, name, err))
        return true;
    close(*lock);
    return false;
}

/* Whoever waits holds "next", so a watcher with a long backlog cannot keep the machine. */
bool machine_lock_take(int *lock, struct error *err) {
    int next;
    if (!take("next", &next, err))
        return false;
    bool ok = take("measuring", lock, err);
    close(next);
    return ok;
}
