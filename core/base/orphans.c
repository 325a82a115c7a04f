#include "core/base/spawn.h"

#include "core/base/files.h"
#include "core/base/guard.h"
#include "core/base/lanes.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* How many lanes are adopting. */
static unsigned adopters;

/* Process ids with spaces between. Orphans go to the first thread. */
static bool list_children(struct buffer *list) {
    char path[64];
    struct error ignored;
    snprintf(path, sizeof path, "/proc/self/task/%d/children", (int)getpid());
    buffer_truncate(list, 0);
    return file_read(path, 64 << 20, list, &ignored);
}

/* 0 at the end. */
static pid_t next_pid(char **cursor) {
    return (pid_t)strtol(*cursor, cursor, 10);
}

/* wick also adopts what it did not start, as when it is the first process of a container. And what
 * sudo started cannot be killed, so it must not be waited for. */
static bool is_spared(const struct orphans *orphans, pid_t pid) {
    char *cursor = orphans->spared.data;
    for (pid_t spared; (spared = next_pid(&cursor));)
        if (spared == pid)
            return true;
    return guard_lane_of(pid) != (int)lane_number();
}

void orphans_adopt(struct orphans *orphans) {
    *orphans = (struct orphans){0};
    orphans->adopting = list_children(&orphans->spared) && prctl(PR_SET_CHILD_SUBREAPER, 1) == 0;
    adopters += orphans->adopting;
}

void orphans_reap(const struct orphans *orphans, const pid_t *children, size_t count) {
    while (orphans->adopting) {
        siginfo_t ended = {0};
        if (waitid(P_ALL, 0, &ended, WEXITED | WNOHANG | WNOWAIT) != 0 || !ended.si_pid)
            return;
        for (size_t i = 0; i < count; i++)
            if (ended.si_pid == children[i])
                return;
        bool may_be_awaited =
            lane_has_company() && guard_lane_of(ended.si_pid) != (int)lane_number();
        if (may_be_awaited || waitpid(ended.si_pid, NULL, WNOHANG) <= 0)
            return;
    }
}

/* Whether there was any, whose own children are then the next orphans. */
static bool end_generation(const struct orphans *orphans, char *list) {
    bool found = false;
    /* All are stopped from forking before any is waited for. */
    char *cursor = list;
    for (pid_t pid; (pid = next_pid(&cursor));)
        if (!is_spared(orphans, pid))
            kill(pid, SIGKILL);
    for (pid_t pid; (pid = next_pid(&list));) {
        if (is_spared(orphans, pid))
            continue;
        pid_t reaped;
        while ((reaped = waitpid(pid, NULL, 0)) < 0 && errno == EINTR)
            continue;
        found |= reaped == pid;
    }
    return found;
}

void orphans_end(struct orphans *orphans) {
    struct buffer children = {0};
    while (orphans->adopting && list_children(&children) && end_generation(orphans, children.data))
        continue;
    if (orphans->adopting && --adopters == 0)
        prctl(PR_SET_CHILD_SUBREAPER, 0);
    buffer_release(&children);
    buffer_release(&orphans->spared);
}
