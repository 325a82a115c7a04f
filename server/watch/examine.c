#include "server/watch/examine.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/acceptances.h"
#include "engine/history/track.h"
#include "engine/webhook/announce.h"
#include "reports/phrases.h"
#include "store/series.h"
#include "store/watching.h"

#include <string.h>
#include <unistd.h>

struct attempt {
    struct examination *examination;
    struct job *job;
    struct arena *arena;
    struct commit commit;
    const char *base; /* NULL: there is nothing to compare with */
    struct watched_commit state;
};

/* The main branch's, so that no other branch can silence a webhook. */
static const struct config *webhook_config(struct job *job) {
    const char *shas[] = {job->main_tip, job->checkout};
    const struct config *config = NULL;
    struct error reported_with_its_commit;
    for (size_t i = 0; i < COUNT_OF(shas) && !config; i++)
        if (shas[i] || job->config_path)
            job_config(job, &job->arena, shas[i], &config, &reported_with_its_commit);
    return config;
}

void examine_deliver(struct job *job) {
    announce_comparison(job, webhook_config(job), NULL, NULL);
}

/* A failure is the commit's own only if another commit works here and now. With no other commit to
 * ask, it has to be taken for that. */
static bool check_machine(const struct attempt *attempt, const char *failure, struct error *err) {
    const char *controls[] = {attempt->base, attempt->examination->tip, attempt->job->main_tip};
    struct strings asked = {0};
    for (size_t i = 0; i < COUNT_OF(controls); i++) {
        const char *sha = controls[i];
        if (!sha || text_equal(sha, attempt->commit.sha) || strings_contain(&asked, sha) ||
            !job_has_config(attempt->job, sha))
            continue;
        log_info("checking this machine with %s", sha_shorten(sha).text);
        struct probe probe;
        if (!strings_add(attempt->arena, &asked, sha, err) ||
            !probe_commit(attempt->job, sha, &probe, err))
            return false;
        if (probe.has_results)
            return true;
    }
    return asked.count == 0 ||
           fail(err, "%s waits, since no other commit works on this machine either: %s",
                sha_shorten(attempt->commit.sha).text, failure);
}

static bool make_failure(const struct attempt *attempt, const char *message,
                         struct comparison *comparison, struct error *err) {
    *comparison =
        (struct comparison){.id = hash_random(),
                            .base.sha = attempt->base ? attempt->base : attempt->commit.sha,
                            .head = attempt->commit,
                            .paired = true,
                            .measured_at = clock_unix(),
                            .outcome = OUTCOME_ERROR};
    return strings_add(attempt->arena, &comparison->errors, arena_text(attempt->arena, message),
                       err);
}

/* Any failure but an interruption becomes the comparison's error, and the commit's failure: one
 * that could not be judged must not serve as a base, or it could hide its own slowdown. */
static bool compare(struct attempt *attempt, struct comparison *comparison, struct error *err) {
    struct job *job = attempt->job;
    const char *tip = attempt->examination->tip;
    struct compare_request request = {.base = attempt->base,
                                      .head = attempt->commit.sha,
                                      .judges_change = true,
                                      .skip_recording = true};
    struct error trouble;
    /* What `wick accept` wrote is often committed after the slowdown, and pushed along with it. */
    if (!text_equal(request.head, tip) && !acceptances_load(job->repo, attempt->arena, request.head,
                                                            tip, &request.acceptances, &trouble))
        log_warning("%s", trouble.message);
    /* Without a plan there is still a verdict, and `track` reports the trouble. */
    struct tracking tracking;
    if (track_plan(job, attempt->arena, request.head, LINE_UNKNOWN, &tracking, &trouble))
        request.tracking = &tracking;
    bool compared = job_compare(job, attempt->arena, &request, comparison, NULL, &trouble);
    if (!interrupt_check(err) ||
        (!compared && !make_failure(attempt, trouble.message, comparison, err)))
        return false;
    attempt->state.failure = compared ? NULL : comparison->errors.items[0];
    return true;
}

/* A benchmark that stays broken must not tie all later commits to an ever older base. Sets
 * `*failure` and takes the parent for the base if both run, and fail in the same benchmark. */
static bool inherit_failure(struct attempt *attempt, const char **failure, struct error *err) {
    struct job *job = attempt->job;
    const char *parent = attempt->commit.parents.count ? attempt->commit.parents.items[0] : "";
    struct watched_commit known;
    size_t runs;
    struct probe probe;
    *failure = NULL;
    if (!watching_load_commit(job->store, attempt->arena, parent, &known, err) ||
        !store_count_own_runs(job->store, parent, &runs, err))
        return false;
    if (!known.failure || runs == 0)
        return true;
    if (!probe_commit(job, attempt->commit.sha, &probe, err))
        return false;
    if (probe.has_results && probe.failure &&
        strncmp(probe.failure, known.failure, strcspn(known.failure, ":") + 1) == 0) {
        *failure = probe.failure;
        attempt->base = parent;
    }
    return true;
}

/* An error is recorded only if it happens again on a machine that is known to work. `*verdict` is
 * NULL for a working commit with nothing before it. */
static bool reach_verdict(struct attempt *attempt, struct comparison **verdict, struct error *err) {
    struct comparison *comparison = *verdict = ARENA_NEW(attempt->arena, struct comparison);
    if (!comparison)
        return fail_memory(err);
    const char *inherited;
    if (!inherit_failure(attempt, &inherited, err) ||
        (attempt->base && !compare(attempt, comparison, err)))
        return false;
    if (attempt->base && !attempt->state.failure &&
        (inherited || comparison->outcome != OUTCOME_ERROR)) {
        attempt->state.failure = inherited;
        return true;
    }

    struct probe probe;
    if (!probe_commit(attempt->job, attempt->commit.sha, &probe, err) ||
        (!probe.has_results && !check_machine(attempt, probe.failure, err)))
        return false;
    if (attempt->base) {
        log_info("trying %s once more", sha_shorten(attempt->commit.sha).text);
        if (!compare(attempt, comparison, err))
            return false;
        if (comparison->outcome != OUTCOME_ERROR)
            return true;
    } else if (!probe.failure) {
        *verdict = NULL;
    } else if (!make_failure(attempt, probe.failure, comparison, err)) {
        return false;
    }
    if (probe.failure)
        attempt->state.failure = probe.failure;
    attempt->state.finished = !probe.has_results;
    return true;
}

static void log_verdict(const struct attempt *attempt, const struct comparison *verdict) {
    struct short_sha name = sha_shorten(attempt->commit.sha);
    struct buffer sentence = {0};
    phrase_verdict(&sentence, verdict, text_add_printable);
    if (attempt->state.failure)
        log_warning("%s is broken: %s", name.text, attempt->state.failure);
    else if (verdict->errors.count > 0)
        log_warning("%s has no verdict: %s", name.text, verdict->errors.items[0]);
    else
        log_info("%s against %s: %s", name.text, sha_shorten(verdict->base.sha).text,
                 buffer_text(&sentence));
    buffer_release(&sentence);
}

/* The verdict, its message and the progress are one transaction. */
static bool judge(struct attempt *attempt, struct error *err) {
    struct job *job = attempt->job;
    struct comparison *verdict;
    if (!reach_verdict(attempt, &verdict, err) || !store_begin(job->store, err))
        return false;
    bool ok = watching_set_commit(job->store, attempt->commit.sha, &attempt->state, err) &&
              (!verdict || (store_add_comparison(job->store, verdict, err) &&
                            announce_later(job, webhook_config(job), verdict,
                                           attempt->examination->link, err)));
    if (!store_end(job->store, ok, err))
        return false;
    attempt->examination->verdict = verdict;
    if (verdict)
        log_verdict(attempt, verdict);
    examine_deliver(job);
    return true;
}

/* A benchmark that has just worked must not stay recorded as failed. */
static const char *fault_of(const struct attempt *attempt, const struct run *run) {
    return attempt->state.failure ? NULL : probe_first_failure(attempt->arena, run);
}

static bool has_sound_run(const struct attempt *attempt, bool *has, struct error *err) {
    struct store *store = attempt->job->store;
    const char *id;
    struct run run;
    if (!store_last_own_run(store, attempt->arena, attempt->commit.sha, &id, err) ||
        (id && !store_load_run(store, attempt->arena, id, &run, err)))
        return false;
    *has = id && !fault_of(attempt, &run);
    return true;
}

/* `*fault` is NULL if all went well. */
static bool try_tracking(const struct attempt *attempt, const char **fault, struct error *err) {
    struct run run;
    struct error trouble;
    if (track_commit(attempt->job, attempt->arena, attempt->commit.sha, &run, &trouble)) {
        *fault = fault_of(attempt, &run);
        return true;
    }
    if (attempt->job->store_refused)
        return fail(err, "%s", trouble.message);
    *fault = arena_text(attempt->arena, trouble.message);
    return interrupt_check(err) && (*fault || fail_memory(err));
}

static bool track(struct attempt *attempt, struct error *err) {
    const char *fault = NULL;
    bool is_recorded;
    if (!has_sound_run(attempt, &is_recorded, err) ||
        (!is_recorded && !try_tracking(attempt, &fault, err)))
        return false;
    struct probe probe;
    if (fault && !(probe_commit(attempt->job, attempt->commit.sha, &probe, err) &&
                   (probe.has_results || check_machine(attempt, fault, err)) &&
                   try_tracking(attempt, &fault, err)))
        return false;
    if (fault)
        log_warning("%s is missing from the trend, or part of it is: %s",
                    sha_shorten(attempt->commit.sha).text, fault);
    attempt->state.finished = true;
    return true;
}

static bool finish(struct attempt *attempt, struct error *err) {
    struct examination *examination = attempt->examination;
    const char *sha = attempt->commit.sha;
    if (attempt->state.finished)
        return true;
    log_info("measuring %s of %s: %s", sha_shorten(sha).text, examination->ref_name,
             attempt->commit.subject);
    examination->has_measured = true;
    if (!base_find(attempt->job, sha, &attempt->base, err) ||
        (!attempt->state.judged && !judge(attempt, err)))
        return false;
    if (attempt->state.finished)
        return true;
    return track(attempt, err) &&
           watching_set_commit(attempt->job->store, sha, &attempt->state, err);
}

static bool load_state(struct attempt *attempt, struct error *err) {
    return watching_load_commit(attempt->job->store, attempt->arena, attempt->commit.sha,
                                &attempt->state, err);
}

bool examine_commit(struct examination *examination, struct error *err) {
    struct job *job = examination->job;
    struct attempt attempt = {.examination = examination, .job = job, .arena = &job->arena};
    if (!repo_commit(job->repo, attempt.arena, job->checkout, &attempt.commit, err) ||
        !load_state(&attempt, err))
        return false;
    if (attempt.state.finished)
        return true;
    if (!job_has_config(job, job->checkout)) {
        log_info("%s of %s has no wick.yml, and is left out", sha_shorten(job->checkout).text,
                 examination->ref_name);
        return true;
    }
    int lock;
    if (!machine_lock_take(&lock, err))
        return false;
    /* Again, as the watcher that had the lock may share this store. */
    bool ok = load_state(&attempt, err) && finish(&attempt, err);
    close(lock);
    return ok;
}
