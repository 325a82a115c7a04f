#include "core/base/interrupt.h"

#include "core/base/arena.h"
#include "core/base/clock.h"

#include <math.h>
#include <poll.h>
#include <signal.h>
#include <stdatomic.h>

/* Atomic, since a server's threads read it too. */
static atomic_int received;

static void remember(int signal_number) {
    received = signal_number;
}

bool interrupt_install(struct error *err) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction catching = {.sa_handler = remember};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        /* Under nohup, a hang-up stays ignored. */
        struct sigaction old;
        if (signals[i] == SIGHUP && sigaction(SIGHUP, NULL, &old) == 0 && old.sa_handler == SIG_IGN)
            continue;
        if (sigaction(signals[i], &catching, NULL) != 0)
            return fail_errno(err, "cannot handle signal %d", signals[i]);
    }
    /* An inherited, ignored SIGCHLD would throw children's exit statuses away. */
    if (signal(SIGPIPE, SIG_IGN) == SIG_ERR || signal(SIGXFSZ, SIG_IGN) == SIG_ERR ||
        signal(SIGCHLD, SIG_DFL) == SIG_ERR)
        return fail_errno(err, "cannot set up signals");
    return true;
}

int interrupt_signal(void) {
    return received;
}

bool interrupt_check(struct error *err) {
    return !received || fail(err, "interrupted");
}

bool interrupt_sleep(double seconds, struct error *err) {
    double end = clock_seconds() + seconds;
    while (!received && seconds > 0) {
        poll(NULL, 0, (int)ceil(fmin(seconds, 0.2) * 1000));
        seconds = end - clock_seconds();
    }
    return interrupt_check(err);
}
