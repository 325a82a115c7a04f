#include "cli/command.h"
#include "core/base/log.h"
#include "core/base/units.h"
#include "engine/stored_comparison.h"
#include "engine/webhook/announce.h"

static const struct flag flags[] = {
    {"--budget", "TIME", "measure for at most this long, such as 2m (default gate.budget)"},
    {"--stored", NULL, "compare recorded results, and build nothing"},
    {0},
};

/* With no wick.yml there is nothing to build, but imported results can still be compared. */
static bool has_only_stored(struct job *job, const struct compare_request *request,
                            const struct config *working, bool *only_stored, struct error *err) {
    struct repo *repo;
    struct commit head;
    struct error ignored;
    const struct config *committed = NULL;
    const char *revision = request->head ? request->head : "HEAD";
    *only_stored = false;
    if (working || (job_repo(job, &repo, &ignored) &&
                    repo_commit(repo, &job->arena, revision, &head, &ignored) &&
                    (!job_config(job, &job->arena, head.sha, &committed, &ignored) || committed)))
        return true;
    return job_has_stored_results(job, request->base, only_stored, err) &&
           (!*only_stored || job_has_stored_results(job, revision, only_stored, err));
}

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    struct compare_request request = {.base = argument_at(invocation, 0),
                                      .head = argument_at(invocation, 1),
                                      .judges_change = true,
                                      .policy_from_base = true};
    const char *budget = flag_value(invocation, "--budget");
    if (budget && !(units_parse_duration(budget, &request.budget) && request.budget > 0))
        return fail(err, "'--budget' must be a duration such as 30s or 10m, not '%s'", budget);

    const struct config *config;
    struct comparison comparison;
    bool stored = flag_given(invocation, "--stored");
    if (!job_config(job, &job->arena, NULL, &config, err) ||
        (!stored && !has_only_stored(job, &request, config, &stored, err)) ||
        !(stored ? job_compare_stored(job, &job->arena, &request, &comparison, err)
                 : job_compare(job, &job->arena, &request, &comparison, NULL, err)))
        return false;
    announce_comparison(job, config, &comparison, NULL);
    if ((comparison.outcome == OUTCOME_REGRESSION || comparison.outcome == OUTCOME_LOOK) &&
        invocation->render.format == FORMAT_TEXT)
        log_info("if this is meant, 'wick accept --reason TEXT' lets it through");
    return conclude_with(invocation, &comparison, err);
}

const struct command compare_command = {
    .name = "compare",
    .arguments = "BASE [HEAD]",
    .summary = "say whether HEAD, or the working tree, is slower than BASE",
    .least_arguments = 1,
    .most_arguments = 2,
    .flags = flags,
    .run = run,
};
