#include "server/watch/watch.h"
#include "cli/command.h"
#include "core/base/text.h"
#include "core/base/units.h"

static const struct flag flags[] = {
    {"--remote", "NAME", "the git remote (default: origin)"},
    {"--branches", "GLOB", "the branches to watch (default: all)" REPEATABLE},
    {"--tags", "GLOB", "the tags to watch (default: all; '' for none)" REPEATABLE},
    {"--ignore", "GLOB", "branches and tags to leave out" REPEATABLE},
    {"--interval", "TIME", "between polls (default: 1m)"},
    {"--once", NULL, "poll once, measure what is new, and exit"},
    {"--server", "URL", "upload the results to a wick server; the token is WICK_TOKEN"},
    {"--project", "NAME", "the project on that server"},
    {0},
};

/* `otherwise` may be NULL. */
static bool gather(struct invocation *invocation, const char *name, const char *otherwise,
                   struct strings *values, struct error *err) {
    return flag_values(invocation, name, values, err) &&
           (values->count > 0 || !otherwise ||
            strings_add(&invocation->job.arena, values, otherwise, err));
}

static bool run(struct invocation *invocation, struct error *err) {
    const char *remote = flag_value(invocation, "--remote");
    const char *interval = flag_value(invocation, "--interval");
    struct watch_request request = {
        .remote = remote ? remote : "origin",
        .address = {flag_value(invocation, "--server"), flag_value(invocation, "--project")},
        .interval = 60,
    };
    if (interval && !(units_parse_duration(interval, &request.interval) && request.interval > 0))
        return fail(err, "invalid interval '%s': write a duration such as 30s or 5m", interval);
    if (!gather(invocation, "--branches", "*", &request.choice.branches, err) ||
        !gather(invocation, "--tags", "*", &request.choice.tags, err) ||
        !gather(invocation, "--ignore", NULL, &request.choice.ignored, err))
        return false;
    if (flag_given(invocation, "--once"))
        return watch_once(&invocation->job, &request, &invocation->out, invocation->render, err);
    return watch_forever(&invocation->job, &request, err);
}

const struct command watch_command = {
    .name = "watch",
    .summary = "measure each new commit of a remote, and announce slowdowns",
    .flags = flags,
    .run = run,
};
