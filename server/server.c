#include "server/server.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/secrets.h"
#include "server/clients.h"
#include "server/dispatch.h"
#include "server/metrics.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

enum { DRAIN_SECONDS = 20, TICK_NANOSECONDS = 50 * 1000 * 1000 };
/* Each connection may have a spool too, and each project several files. */
enum { FILES_PER_CONNECTION = 2, OTHER_FILES = 128 };

static void prepare_process(const struct server_limits *limits) {
    struct rlimit files;
    log_never_wait();
    secrets_ignore_parts();
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        if (setrlimit(RLIMIT_NOFILE, &files) != 0 ||
            files.rlim_max < limits->connections * FILES_PER_CONNECTION + OTHER_FILES)
            log_warning("%u connections may need more open files than are allowed: raise 'ulimit "
                        "-n', or lower limits.connections",
                        limits->connections);
    }
#ifdef __GLIBC__
    /* By default each thread's heap keeps the most that any request on it has ever needed. */
    mallopt(M_ARENA_MAX, 1);
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 8 << 20);
#endif
}

/* core/interrupt would fail the requests under way, so its signals are held back from every thread
 * and taken by this one. */
static void hold_signals(sigset_t *held) {
    struct sigaction hang_up;
    sigemptyset(held);
    sigaddset(held, SIGINT);
    sigaddset(held, SIGTERM);
    if (sigaction(SIGHUP, NULL, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
        sigaddset(held, SIGHUP);
    pthread_sigmask(SIG_BLOCK, held, NULL);
}

/* Lets core/interrupt end whatever is still at work. */
static void release_signals(const sigset_t *held) {
    pthread_sigmask(SIG_UNBLOCK, held, NULL);
    raise(SIGTERM);
}

static bool signal_arrives(const sigset_t *held) {
    return sigtimedwait(held, NULL, &(struct timespec){.tv_nsec = TICK_NANOSECONDS}) > 0;
}

static void serve_until_signal(struct dispatcher *dispatcher, const sigset_t *held) {
    while (!interrupt_signal() && !signal_arrives(held))
        clients_sweep(&dispatcher->clients, false);
    dispatcher_drain(dispatcher);
    log_info("Stopping once the requests under way are answered");
    double end = clock_seconds() + DRAIN_SECONDS;
    size_t left;
    while ((left = clients_sweep(&dispatcher->clients, true)) > 0 && clock_seconds() < end)
        if (signal_arrives(held))
            break;
    if (left > 0)
        log_warning("cutting off the connections that are left: %zu", left);
}

static bool serve(struct arena *arena, const struct serve_request *request, struct service *service,
                  const struct listener *listener, struct error *err) {
    const char *folder = projects_folder(arena, request->db_path);
    const char *url = arena_format(arena, "http://%s", listener->address.text);
    struct dispatcher dispatcher = {0};
    struct notifier *notifiers;
    sigset_t held;
    if (!folder || !url)
        return fail_memory(err);
    if (!listener->is_loopback)
        log_warning("tokens cross the network unencrypted: put a reverse proxy with TLS in front");
    hold_signals(&held);
    bool ok = notifiers_start(arena, service, &notifiers, err) &&
              dispatcher_start(&dispatcher, service, folder, listener->socket, err) &&
              request->announce(url, err);
    if (ok)
        serve_until_signal(&dispatcher, &held);
    release_signals(&held);
    dispatcher_stop(&dispatcher);
    notifiers_join(notifiers);
    return ok;
}

bool server_run(struct arena *arena, const struct serve_request *request, struct error *err) {
    struct server_config config;
    struct listener listener;
    if (!server_config_read(arena, request->config_path, &config, err) ||
        !address_listen(arena, request->address, &listener, err))
        return false;
    prepare_process(&config.limits);
    struct service service = {
        .db_path = request->db_path, .config = &config, .metrics = metrics_new()};
    bool ok = (service.metrics || fail_memory(err)) &&
              projects_open(request->db_path, &config, &service.projects, err) &&
              serve(arena, request, &service, &listener, err);
    projects_close(service.projects);
    free(service.metrics);
    close(listener.socket);
    return ok;
}
