/* job_measure: from one revision to a recorded run. */
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/log.h"
#include "core/model/json.h"
#include "core/model/masking.h"
#include "engine/pipeline/experiment.h"

#include <stdlib.h>

static bool measure(struct experiment *experiment, const struct tracking *tracking, struct run *run,
                    struct error *err) {
    struct job *job = experiment->job;
    struct side *side = &experiment->sides[ROLE_HEAD];
    struct build_request request;
    if (!plan_single(job, experiment->arena, run->commit.sha, &request, err) ||
        !side_build(experiment->arena, request, side, err))
        return false;
    experiment->schedule = (struct schedule){.config = request.config,
                                             .policy = &request.config->policy,
                                             .run_id = run->id,
                                             .ratio_to = ROLE_HEAD,
                                             .seconds = request.config->policy.budget};
    if (!experiment_track(experiment, tracking, &request, NULL, err) ||
        !side_check_headers(&experiment->sides[ROLE_REFERENCE], side, true, err) ||
        !machine_probe(experiment->arena, &experiment->testbed, err) ||
        !side_list(experiment->arena, side, &experiment->testbed, job->filter, err) ||
        !experiment_match(experiment, (struct selection){.filter = job->filter}, err))
        return false;
    bool was_measured = experiment_measure(experiment, err);
    for (size_t i = 0; i < side->notes.count; i++)
        log_warning("%s", side->notes.items[i]);
    if (!was_measured || !experiment_record(experiment, ROLE_HEAD, run, err))
        return false;
    if (run->measurements.count)
        return true;
    return job->filter ? fail(err, "no benchmark matches the filter '%s'; names are suite/name",
                              job->filter)
                       : fail(err, "there is no benchmark to measure");
}

/* Adds to `err` what became of the run. $TMPDIR is often on the store's disk, and /dev/shm never.
 */
static void rescue(struct arena *arena, const struct run *run, struct error *err) {
    const char *temporary = getenv("TMPDIR");
    const char *const folders[] = {temporary && *temporary == '/' ? temporary : "/tmp", "/dev/shm"};
    const char *kept = NULL;
    struct buffer json = {0};
    run_write_json(&json, NULL, run);
    for (size_t i = 0; i < COUNT_OF(folders) && !kept && !json.failed; i++) {
        const char *path = arena_format(arena, "%s/wick-%s.json", folders[i], run->id.hex);
        struct error ignored;
        if (path && file_write(path, json.data, json.size, &ignored))
            kept = path;
    }
    buffer_release(&json);
    if (kept)
        error_set(err, "%s; then 'wick import %s' records this run", err->message, kept);
    else
        error_set(err, "%s; then measure again, since no file could keep this run", err->message);
}

/* A run that the store refuses, as when its disk has filled meanwhile, is kept in a file. */
static bool record(struct arena *arena, struct store *store, const struct run *run,
                   struct error *err) {
    bool ok = store_add_run(store, run, NULL, err);
    if (!ok)
        rescue(arena, run, err);
    return ok;
}

bool job_measure(struct job *job, struct arena *arena, const struct measure_request *request,
                 struct run *run, struct error *err) {
    struct repo *repo;
    struct store *store;
    struct experiment experiment = {.job = job, .arena = arena};
    *run = (struct run){.id = hash_random(),
                        .measured_at = clock_unix(),
                        .source = SOURCE_RUN,
                        .line = request->tracking.line};
    job->store_refused = false;
    if (!job_repo(job, &repo, err) ||
        !repo_commit(repo, arena, request->revision, &run->commit, err))
        return false;
    bool can_record = job_store(job, &store, err) &&
                      (request->skip_recording || store_check_writable(store, err));
    bool measured = can_record && measure(&experiment, &request->tracking, run, err) &&
                    run_mask_secrets(arena, run, err);
    bool ok = measured && (request->skip_recording || record(arena, store, run, err));
    job->store_refused = !can_record || (measured && !ok);
    experiment_close(&experiment);
    return ok;
}
