#include "cli/command.h"
#include "engine/job.h"

static void keep_matching(struct measurements *measurements, const char *filter) {
    size_t kept = 0;
    for (size_t i = 0; i < measurements->count; i++)
        if (measurement_matches(filter, &measurements->items[i]))
            measurements->items[kept++] = measurements->items[i];
    measurements->count = kept;
}

static bool run(struct invocation *invocation, struct error *err) {
    struct job *job = &invocation->job;
    const char *revision = argument_at(invocation, 0) ? argument_at(invocation, 0) : "HEAD";
    struct commit commit;
    struct store *store;
    struct run run;
    if (!job_find_commit(job, &job->arena, revision, &commit, NULL, err) ||
        !job_store(job, &store, err) ||
        !store_load_commit(store, &job->arena, commit.sha, &run, err))
        return false;
    if (run.measurements.count == 0)
        return fail(
            err,
            "no results for '%s' (%s): measure it with 'wick run', or fetch them with 'wick sync'",
            revision, sha_shorten(commit.sha).text);
    keep_matching(&run.measurements, job->filter);
    if (run.measurements.count == 0)
        return fail(err, "no result of '%s' matches the filter '%s'; names are suite/name",
                    revision, job->filter);
    struct render_options options = invocation->render;
    options.scope = flag_given(invocation, "--winners")    ? SCOPE_WINNERS
                    : flag_given(invocation, "--rankings") ? SCOPE_RANKINGS
                                                           : SCOPE_ALL;
    return render_run(&invocation->out, &run, options, err);
}

const struct command show_command = {
    .name = "show",
    .arguments = "[REV]",
    .summary = "show the recorded results of a commit (default HEAD)",
    .most_arguments = 1,
    .flags =
        (const struct flag[]){
            {"--rankings", NULL, "only the rankings of the codecs"},
            {"--winners", NULL, "only the fastest and the smallest codec for each fixture"},
            {0},
        },
    .run = run,
};
