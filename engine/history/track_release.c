/* A release's point of the trend, from a comparison with the release before it. */
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/track.h"

bool release_follows(struct repo *repo, const char *sha, const char *earlier, bool *follows,
                     struct error *err) {
    struct arena scratch = {0};
    const char *shared = NULL;
    bool ok = repo_merge_base(repo, &scratch, earlier, sha, &shared, err);
    *follows = shared ? text_equal(shared, earlier) : repo_is_shallow(repo);
    arena_release(&scratch);
    return ok;
}

static bool record_runs(struct job *job, const struct comparison *comparison, struct error *err) {
    struct store *store = job->store;
    const struct run *base = comparison->base_run;
    job->store_refused = !store_begin(store, err) ||
                         !store_end(store,
                                    (!base || store_add_run(store, base, NULL, err)) &&
                                        store_add_run(store, comparison->head_run, NULL, err),
                                    err);
    return !job->store_refused;
}

/* Leaves the head's run NULL where only the pairing is at fault. */
static bool compare_releases(struct job *job, struct arena *arena,
                             const struct release_request *release, const struct tracking *tracking,
                             struct comparison *comparison, struct error *err) {
    struct compare_request request = {.base = release->before,
                                      .head = release->sha,
                                      .tracking = tracking,
                                      .is_release = true,
                                      .reuses_base = release->before_was_built,
                                      .skip_anchor = true,
                                      .skip_causes = true,
                                      .skip_recording = true};
    enum compare_obstacle obstacle;
    job->store_refused = !store_check_writable(job->store, err);
    if (job->store_refused)
        return false;
    bool ok = job_compare(job, arena, &request, comparison, &obstacle, err);
    if (ok && obstacle == OBSTACLE_HEAD_BUILD)
        return fail(err, "%s", comparison->errors.items[0]);
    if (!interrupt_check(err))
        return false;
    for (size_t i = 0; ok && i < comparison->notes.count; i++)
        log_warning("%s", comparison->notes.items[i]);
    if (!ok || obstacle == OBSTACLE_BASE) {
        log_warning("cannot compare it with the release before: %s",
                    ok ? comparison->errors.items[0] : err->message);
        comparison->head_run = NULL;
    }
    return true;
}

bool track_release(struct job *job, struct arena *arena, const struct release_request *request,
                   struct run *run, struct error *err) {
    struct measure_request alone = {.revision = request->sha};
    if (!track_plan(job, arena, request->sha, LINE_UNKNOWN, &alone.tracking, err))
        return false;
    if (!request->before) {
        /* Or it would meet the newest release, and bend the chain of ratios into a circle. */
        if (request->has_run)
            alone.tracking.references = (struct strings){0};
        return job_measure(job, arena, &alone, run, err);
    }
    struct tracking paired = {.line = alone.tracking.line};
    struct comparison comparison;
    if (!strings_add(arena, &paired.references, request->before, err) ||
        !compare_releases(job, arena, request, &paired, &comparison, err) ||
        (comparison.head_run && !record_runs(job, &comparison, err)))
        return false;
    if (!comparison.head_run || !comparison_is_tracked(&comparison))
        return job_measure(job, arena, &alone, run, err);
    *run = *comparison.head_run;
    return true;
}
