#include "cli/command.h"
#include "server/server.h"

#include <stdio.h>

#define DEFAULT_ADDRESS "127.0.0.1:8080"

/* At once, and not when the command ends: a script that asked for port 0 is waiting for it. */
static bool announce(const char *url, struct error *err) {
    return (printf("Listening on %s\n", url) > 0 && fflush(stdout) == 0) ||
           fail_errno(err, "cannot write to standard output");
}

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    const char *address = flag_value(invocation, "--listen");
    struct store *store;
    if (!job_store(job, &store, err))
        return false;
    const struct serve_request request = {
        .db_path = store_path(store),
        .config_path = job->config_path,
        .address = address ? address : DEFAULT_ADDRESS,
        .announce = announce,
    };
    return server_run(&job->arena, &request, err);
}

static const struct flag flags[] = {
    {"--listen", "HOST:PORT", "where to listen; port 0 picks one (default: " DEFAULT_ADDRESS ")"},
    {0},
};

const struct command serve_command = {
    .name = "serve",
    .summary = "host projects' results, with an API and live dashboards",
    .flags = flags,
    .run = run,
};
