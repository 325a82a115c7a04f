#include "ci/github/ci.h"
#include "cli/command.h"
#include "core/base/log.h"

static const struct flag flags[] = {
    {"--name", "NAME", "tells this configuration's comment and status from others"},
    {"--out", "DIR", "where to save the report (default: .wick/report)"},
    {"--shard", "I/N", "measure only part I of N, for a later --merge"},
    {"--merge", "DIR", "give one verdict from the shards' reports in DIR"},
    {"--server", "URL", "keep results on a wick server; the token is WICK_TOKEN"},
    {"--project", "NAME", "the project on that server"},
    {"--finish", NULL, "only end the status that an earlier run left pending"},
    {0},
};

/* Unlike JSON, CSV has no way to keep a name exact and also keep it from being a command. */
static bool defuse_csv(struct invocation *invocation, struct error *err) {
    struct buffer defused = {0};
    log_add_defused(&defused, buffer_text(&invocation->out));
    buffer_release(&invocation->out);
    invocation->out = defused;
    return buffer_check(&defused, err);
}

static bool run(struct invocation *invocation, struct error *err) {
    struct ci_request request = {
        .name = flag_value(invocation, "--name"),
        .out = flag_value(invocation, "--out"),
        .merge = flag_value(invocation, "--merge"),
        .address = {flag_value(invocation, "--server"), flag_value(invocation, "--project")},
        .strict = flag_given(invocation, "--strict")};
    const char *shard = flag_value(invocation, "--shard");
    if (!project_address_check(request.address, err))
        return false;
    if (shard && request.merge)
        return fail(err, "--shard and --merge exclude each other: merge in a job of its own");
    if (shard && !github_parse_shard(shard, &request, err))
        return false;
    if (flag_given(invocation, "--finish"))
        return github_finish(&invocation->job, &request, err);

    struct ci_result result;
    if (!github_ci(&invocation->job, &request, &result, err))
        return false;
    invocation->status = result.standing == OUTCOME_PASS         ? EXIT_PASS
                         : result.standing == OUTCOME_REGRESSION ? EXIT_REGRESSION
                         : result.standing == OUTCOME_LOOK       ? EXIT_LOOK
                                                                 : EXIT_ERROR;
    return (!result.comparison || conclude_with(invocation, result.comparison, err)) &&
           (invocation->render.format != FORMAT_CSV || defuse_csv(invocation, err));
}

const struct command ci_command = {
    .name = "ci",
    .summary = "do the right thing for the current GitHub event",
    .flags = flags,
    .run = run,
};
