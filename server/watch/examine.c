#include "server/watch/examine.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/acceptances.h"
#include "engine/history/track.h"
#include "engine/webhook/announce.h"
#include "reports/phrases.h"
#include "server/watch/base.h"
#include "server/watch/lock.h"
#include "server/watch/probe.h"
#include "store/series.h"
#include "store/watching.h"

#include <string.h>

struct sitting {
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
static bool check_machine(const struct sitting *sitting, const char *failure, struct error *err) {
    const char *witnesses[] = {sitting->base, sitting->examination->tip, sitting->job->main_tip};
    struct strings asked = {0};
    for (size_t i = 0; i < COUNT_OF(witnesses); i++) {
        const char *sha = witnesses[i];
        if (!sha || text_equal(sha, sitting->commit.sha) || strings_contain(&asked, sha) ||
            !probe_has_config(sitting->job, sha))
            continue;
        log_info("checking this machine with %s", sha_shorten(sha).text);
        struct probe probe;
        if (!strings_add(sitting->arena, &asked, sha, err) ||
            !probe_commit(sitting->job, sha, &probe, err))
            return false;
        if (probe.has_results)
            return true;
    }
    return asked.count == 0 ||
           fail(err, "%s waits, since no other commit works on this machine either: %s",
                sha_shorten(sitting->commit.sha).text, failure);
}

static bool make_failure(const struct sitting *sitting, const char *message,
                         struct comparison *comparison, struct error *err) {
    *comparison =
        (struct comparison){.id = hash_random(),
                            .base.sha = sitting->base ? sitting->base : sitting->commit.sha,
                            .head = sitting->commit,
                            .paired = true,
                            .measured_at = clock_unix(),
                            .outcome = OUTCOME_ERROR};
    return strings_add(sitting->arena, &comparison->errors, arena_text(sitting->arena, message),
                       err);
}

/* Any failure but an interruption becomes the comparison's error, and the commit's failure: one
 * that could not be judged must not serve as a base, or it could hide its own slowdown. */
static bool compare(struct sitting *sitting, struct comparison *comparison, struct error *err) {
    struct job *job = sitting->job;
    const char *tip = sitting->examination->tip;
    struct compare_request request = {
        .base = sitting->base, .head = sitting->commit.sha, .skip_recording = true};
    struct error trouble;
    /* What `wick accept` wrote is often committed after the slowdown, and pushed along with it. */
    if (!text_equal(request.head, tip) && !acceptances_load(job->repo, sitting->arena, request.head,
                                                            tip, &request.acceptances, &trouble))
        log_warning("%s", trouble.message);
    bool compared = job_compare(job, sitting->arena, &request, comparison, NULL, &trouble);
    if (!interrupt_check(err) ||
        (!compared && !make_failure(sitting, trouble.message, comparison, err)))
        return false;
    sitting->state.failure = compared ? NULL : comparison->errors.items[0];
    return true;
}

/* A benchmark that stays broken must not tie all later commits to an ever older base. Sets
 * `*failure` and takes the parent for the base if both run, and fail in the same benchmark. */
static bool inherit_failure(struct sitting *sitting, const char **failure, struct error *err) {
    struct job *job = sitting->job;
    const char *parent = sitting->commit.parents.count ? sitting->commit.parents.items[0] : "";
    struct watched_commit known;
    size_t runs;
    struct probe probe;
    *failure = NULL;
    if (!watching_load_commit(job->store, sitting->arena, parent, &known, err) ||
        !store_count_own_runs(job->store, parent, &runs, err))
        return false;
    if (!known.failure || runs == 0)
        return true;
    if (!probe_commit(job, sitting->commit.sha, &probe, err))
        return false;
    if (probe.has_results && probe.failure &&
        strncmp(probe.failure, known.failure, strcspn(known.failure, ":") + 1) == 0) {
        *failure = probe.failure;
        sitting->base = parent;
    }
    return true;
}

/* An error is recorded only if it happens again on a machine that is known to work. `*verdict` is
 * NULL for a working commit with nothing before it. */
static bool reach_verdict(struct sitting *sitting, struct comparison **verdict, struct error *err) {
    struct comparison *comparison = *verdict = ARENA_NEW(sitting->arena, struct comparison);
    if (!comparison)
        return fail_memory(err);
    const char *inherited;
    if (!inherit_failure(sitting, &inherited, err) ||
        (sitting->base && !compare(sitting, comparison, err)))
        return false;
    if (sitting->base && !sitting->state.failure &&
        (inherited || comparison->outcome != OUTCOME_ERROR)) {
        sitting->state.failure = inherited;
        return true;
    }

    struct probe probe;
    if (!probe_commit(sitting->job, sitting->commit.sha, &probe, err) ||
        (!probe.has_results && !check_machine(sitting, probe.failure, err)))
        return false;
    if (sitting->base) {
        log_info("trying %s once more", sha_shorten(sitting->commit.sha).text);
        if ((probe.has_results && !base_check(sitting->job, &sitting->base, err)) ||
            !compare(sitting, comparison, err))
            return false;
        if (comparison->outcome != OUTCOME_ERROR)
            return true;
    } else if (!probe.failure) {
        *verdict = NULL;
    } else if (!make_failure(sitting, probe.failure, comparison, err)) {
        return false;
    }
    if (probe.failure)
        sitting->state.failure = probe.failure;
    sitting->state.finished = !probe.has_results;
    return true;
}

static void log_verdict(const struct sitting *sitting, const struct comparison *verdict) {
    struct short_sha name = sha_shorten(sitting->commit.sha);
    struct buffer sentence = {0};
    phrase_verdict(&sentence, verdict, text_add_printable);
    if (sitting->state.failure)
        log_warning("%s is broken: %s", name.text, sitting->state.failure);
    else if (verdict->errors.count > 0)
        log_warning("%s has no verdict: %s", name.text, verdict->errors.items[0]);
    else
        log_info("%s against %s: %s", name.text, sha_shorten(verdict->base.sha).text,
                 buffer_text(&sentence));
    buffer_release(&sentence);
}

/* The verdict, its message and the progress are one transaction. */
static bool judge(struct sitting *sitting, struct error *err) {
    struct job *job = sitting->job;
    struct comparison *verdict;
    if (!reach_verdict(sitting, &verdict, err) || !store_begin(job->store, err))
        return false;
    bool ok = watching_set_commit(job->store, sitting->commit.sha, &sitting->state, err) &&
              (!verdict || (store_add_comparison(job->store, verdict, err) &&
                            announce_later(job, webhook_config(job), verdict,
                                           sitting->examination->link, err)));
    if (!store_end(job->store, ok, err))
        return false;
    sitting->examination->verdict = verdict;
    if (verdict)
        log_verdict(sitting, verdict);
    examine_deliver(job);
    return true;
}

/* A benchmark that has just worked must not stay recorded as failed. */
static const char *fault_of(const struct sitting *sitting, const struct run *run) {
    return sitting->state.failure ? NULL : probe_first_failure(sitting->arena, run);
}

static bool has_sound_run(const struct sitting *sitting, bool *has, struct error *err) {
    struct store *store = sitting->job->store;
    const char *id;
    struct run run;
    if (!store_last_own_run(store, sitting->arena, sitting->commit.sha, &id, err) ||
        (id && !store_load_run(store, sitting->arena, id, &run, err)))
        return false;
    *has = id && !fault_of(sitting, &run);
    return true;
}

/* `*fault` is NULL if all went well. */
static bool try_tracking(const struct sitting *sitting, const char **fault, struct error *err) {
    struct run run;
    struct error trouble;
    if (track_commit(sitting->job, sitting->arena, sitting->commit.sha, &run, &trouble)) {
        *fault = fault_of(sitting, &run);
        return true;
    }
    if (sitting->job->store_refused)
        return fail(err, "%s", trouble.message);
    *fault = arena_text(sitting->arena, trouble.message);
    return interrupt_check(err) && (*fault || fail_memory(err));
}

static bool track(struct sitting *sitting, struct error *err) {
    const char *fault = NULL;
    bool is_recorded;
    if (!has_sound_run(sitting, &is_recorded, err) ||
        (!is_recorded && !try_tracking(sitting, &fault, err)))
        return false;
    struct probe probe;
    if (fault && !(probe_commit(sitting->job, sitting->commit.sha, &probe, err) &&
                   (probe.has_results || check_machine(sitting, fault, err)) &&
                   try_tracking(sitting, &fault, err)))
        return false;
    if (fault)
        log_warning("%s is missing from the trend, or part of it is: %s",
                    sha_shorten(sitting->commit.sha).text, fault);
    sitting->state.finished = true;
    return true;
}

static bool finish(struct sitting *sitting, struct error *err) {
    struct examination *examination = sitting->examination;
    const char *sha = sitting->commit.sha;
    if (sitting->state.finished)
        return true;
    log_info("measuring %s of %s: %s", sha_shorten(sha).text, examination->ref_name,
             sitting->commit.subject);
    examination->has_measured = true;
    if (!base_find(sitting->job, sha, &sitting->base, err) ||
        (!sitting->state.judged && !judge(sitting, err)))
        return false;
    if (sitting->state.finished)
        return true;
    return track(sitting, err) &&
           watching_set_commit(sitting->job->store, sha, &sitting->state, err);
}

static bool load_state(struct sitting *sitting, struct error *err) {
    return watching_load_commit(sitting->job->store, sitting->arena, sitting->commit.sha,
                                &sitting->state, err);
}

bool examine_commit(struct examination *examination, struct error *err) {
    struct job *job = examination->job;
    struct sitting sitting = {.examination = examination, .job = job, .arena = &job->arena};
    if (!repo_commit(job->repo, sitting.arena, job->checkout, &sitting.commit, err) ||
        !load_state(&sitting, err))
        return false;
    if (sitting.state.finished)
        return true;
    if (!probe_has_config(job, job->checkout)) {
        log_info("%s of %s has no wick.yml, and is left out", sha_shorten(job->checkout).text,
                 examination->ref_name);
        return true;
    }
    struct machine_lock lock;
    if (!machine_lock_take(&lock, err))
        return false;
    /* Again, as the watcher that had the lock may share this store. */
    bool ok = load_state(&sitting, err) && finish(&sitting, err);
    machine_lock_release(&lock);
    return ok;
}
