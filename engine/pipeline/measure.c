/* job_measure: from one revision to a recorded run. */
#include "core/base/clock.h"
#include "core/base/files.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/model/run_json.h"
#include "engine/pipeline/duel.h"
#include "runner/measure/sampler.h"

#include <math.h>
#include <stdlib.h>

/* The interval of a reference ratio is narrowed to this, which leaves the ratio itself several
 * times closer. */
static const double REFERENCE_PRECISION = 0.015;
enum { MOST_REFERENCE_ROUNDS = 120 };

/* Pairing gets a minute, or three times what the run took so far, within the gate's budget. */
static double reference_seconds(const struct run *run, const struct policy *policy) {
    return fmin(policy->budget, fmax(60, 3 * (double)(clock_unix() - run->measured_at)));
}

static double reference_ratio(const struct pair *pair, const char *metric) {
    if (!pair || !pair_is_comparable(pair))
        return 0;
    const struct round_series *series = pair_series(pair, metric);
    const struct measurement *base =
        measurements_find(&pair->base->exact, pair->base->name, metric);
    const struct measurement *head =
        measurements_find(&pair->head->exact, pair->head->name, metric);
    double ratio = 0;
    if (series && series->estimate.known)
        ratio = 1 + pair_typical_change(pair, series);
    else if (base && head)
        ratio = 1 + relative_change(base->samples[0], head->samples[0]);
    return isfinite(ratio) && ratio > 0 ? ratio : 0;
}

static bool pair_with_reference(struct job *job, struct arena *arena, struct duel *duel,
                                const struct build_request *head, const char *revision,
                                struct run *run, struct error *err) {
    const struct policy *policy = &head->config->policy;
    struct commit reference;
    struct build_request base;
    struct strings notes = {0};
    if (!repo_commit(job->repo, arena, revision, &reference, err))
        return false;
    if (text_equal(reference.sha, run->commit.sha))
        return true;
    if (!plan_base(job, arena, reference.sha, head, &base, &notes, err) ||
        !duel_build_base(arena, duel, &base, head, &notes, err) ||
        !side_list(arena, &duel->base, &run->testbed, NULL, err) ||
        !pairs_match(arena, &duel->base, &duel->head, policy,
                     (struct selection){.filter = job->filter}, &duel->pairs, err))
        return false;
    struct schedule schedule = {.policy = policy,
                                .false_block_rate = FALSE_BLOCK_RATE,
                                .deadline = clock_seconds() + reference_seconds(run, policy),
                                .most_rounds = MOST_REFERENCE_ROUNDS,
                                .precision = REFERENCE_PRECISION,
                                .only_precision = true,
                                .random = random_fresh()};
    if (!schedule_run(arena, &schedule, &duel->pairs, err))
        return false;
    run->reference = reference.sha;
    for (size_t i = 0; i < run->measurements.count; i++) {
        struct measurement *measurement = &run->measurements.items[i];
        measurement->reference_ratio =
            reference_ratio(pairs_find(&duel->pairs, measurement->name), measurement->metric);
    }
    return true;
}

static bool measure(struct job *job, struct arena *arena, struct duel *duel, const char *reference,
                    struct run *run, struct error *err) {
    struct build_request request;
    struct side *side = &duel->head;
    if (!plan_single(job, arena, run->commit.sha, &request, err) ||
        !side_build(arena, request, side, err) || !machine_probe(arena, &run->testbed, err) ||
        !side_describe_toolchain(arena, side, &run->testbed, err) ||
        !side_list(arena, side, &run->testbed, job->filter, err))
        return false;
    for (size_t i = 0; i < side->notes.count; i++)
        log_warning("%s", side->notes.items[i]);
    if (!sample_side(arena, side, job->filter, &run->measurements, err))
        return false;
    if (run->measurements.count == 0)
        return job->filter ? fail(err, "no benchmark matches the filter '%s'; names are suite/name",
                                  job->filter)
                           : fail(err, "there is no benchmark to measure");
    if (reference && !pair_with_reference(job, arena, duel, &request, reference, run, err) &&
        !interrupt_signal())
        log_warning("%s was measured without its reference: %s", sha_shorten(run->commit.sha).text,
                    err->message);
    return interrupt_check(err);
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
    struct duel duel = {0};
    *run = (struct run){.id = hash_random(),
                        .measured_at = clock_unix(),
                        .source = SOURCE_RUN,
                        .line = request->line};
    job->store_refused = false;
    if (!job_repo(job, &repo, err) ||
        !repo_commit(repo, arena, request->revision, &run->commit, err))
        return false;
    bool can_record = job_store(job, &store, err) &&
                      (request->skip_recording || store_check_writable(store, err));
    bool measured = can_record && measure(job, arena, &duel, request->reference, run, err);
    bool ok = measured && (request->skip_recording || record(arena, store, run, err));
    job->store_refused = !can_record || (measured && !ok);
    duel_close(&duel);
    return ok;
}
