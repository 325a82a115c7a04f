#include "cli/command.h"
#include "core/base/clock.h"
#include "core/base/log.h"
#include "engine/history/news.h"
#include "engine/history/track.h"

#include <string.h>

static const struct flag flags[] = {
    {"--tags", "GLOB", "measure the tags that match, such as 'v*'"},
    {"--again", NULL, "with a range or --tags, also measure commits that have results"},
    {0},
};

static bool run_one(struct invocation *invocation, const char *revision, struct error *err) {
    struct job *job = &invocation->job;
    struct run run;
    bool is_dirty = false;
    int64_t began = clock_unix();
    if (!track_commit(job, &job->arena, revision, &run, err) ||
        (strcmp(revision, "HEAD") == 0 && !repo_is_dirty(job->repo, &is_dirty, err)))
        return false;
    if (is_dirty)
        log_warning(
            "this is HEAD as committed; 'wick compare HEAD' measures your uncommitted changes");
    announce_news(job, &(struct arrivals){{&run.commit.sha, 1}, began}, NULL);
    struct shared_failures failures;
    if (!shared_failures_of_run(&job->arena, &run, false, &failures, err))
        return false;
    if (failures.count > 0) {
        if (route_failures(invocation))
            log_failures(&failures);
        invocation->status = EXIT_ERROR;
    }
    return render_run(&invocation->out, &run, invocation->render, err);
}

static bool run(struct invocation *invocation, struct error *err) {
    const char *revision = argument_at(invocation, 0);
    const char *tags = flag_value(invocation, "--tags");
    if (revision && tags)
        return fail(
            err, "give either a revision or --tags; quote a pattern, so the shell leaves it alone");
    if (!tags && !(revision && strstr(revision, "..")))
        return run_one(invocation, revision ? revision : "HEAD", err);
    struct backfill_request request = {
        .range = revision, .tags = tags, .again = flag_given(invocation, "--again")};
    return backfill(&invocation->job, &request, &invocation->out, invocation->render, err);
}

const struct command run_command = {
    .name = "run",
    .arguments = "[REV | A..B]",
    .summary = "build, measure and record a commit (default HEAD), a range or tags",
    .most_arguments = 1,
    .flags = flags,
    .run = run,
};
