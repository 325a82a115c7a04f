#include "engine/stored_comparison.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "engine/acceptances.h"
#include "engine/job.h"
#include "engine/stored_past.h"
#include "judge/gate.h"
#include "judge/stored_rows.h"

static const char CONFIRM_ADVICE[] = "one unusually slow run looks like a regression too: to "
                                     "confirm, measure the head again and import that";

bool job_has_stored_results(struct job *job, const char *revision, bool *has_results,
                            struct error *err) {
    struct store *store;
    if (!job_store(job, &store, err))
        return false;
    struct arena scratch = {0};
    struct commit commit;
    struct error unknown;
    struct strings ids = {0};
    bool ok = !job_find_commit(job, &scratch, revision, &commit, NULL, &unknown) ||
              store_run_ids(store, &scratch, commit.sha, &ids, err);
    *has_results = ids.count > 0;
    arena_release(&scratch);
    return ok;
}

static bool load_side(struct job *job, struct arena *arena, const char *revision, struct run *run,
                      struct error *err) {
    struct store *store;
    struct commit commit;
    bool in_repository;
    if (!job_find_commit(job, arena, revision, &commit, &in_repository, err) ||
        !job_store(job, &store, err) || !store_load_commit(store, arena, commit.sha, run, err))
        return false;
    if (in_repository)
        run->commit = commit;
    return run->measurements.count > 0 ||
           fail(err, "no results are stored for '%s': import or run it first", revision);
}

static bool load_policy(struct job *job, struct arena *arena, const struct compare_request *request,
                        const char *base, const char *head, struct policy *policy,
                        struct error *err) {
    if (!job_policy(job, arena, policy, err))
        return false;
    policy->acceptances = request->acceptances;
    bool has_both =
        job->repo && repo_has_commit(job->repo, base) && repo_has_commit(job->repo, head);
    return !has_both || acceptances_load(job->repo, arena, base, head, &policy->acceptances, err);
}

static bool can_block(const struct policy *policy, const struct row *row) {
    return row->verdict == VERDICT_INCONCLUSIVE && policy_row_limit(policy, row).gates;
}

static bool estimate_rows(struct arena *arena, struct store *store, const struct policy *policy,
                          struct comparison *comparison, struct error *err) {
    struct stored_past *past;
    if (!stored_past_open(arena, store, policy, comparison, &past, err))
        return false;
    size_t gating_count = 0;
    for (size_t i = 0; i < comparison->row_count; i++)
        gating_count += can_block(policy, &comparison->rows[i]);

    size_t unfounded_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < comparison->row_count; i++) {
        struct row *row = &comparison->rows[i];
        if (row->verdict != VERDICT_INCONCLUSIVE)
            continue;
        struct arena scratch = {0};
        struct past_results results;
        bool lacks_history = false;
        ok = interrupt_check(err) && stored_past_load(past, &scratch, row, &results, err) &&
             stored_estimate(arena, results, gating_count, row, &lacks_history, err);
        unfounded_count += lacks_history && can_block(policy, row);
        arena_release(&scratch);
    }
    return ok && (unfounded_count == 0 ||
                  strings_add(arena, &comparison->notes,
                              arena_format(arena,
                                           "%zu of %zu results have too little history to tell a "
                                           "change from noise: import at least 4 other commits",
                                           unfounded_count, gating_count),
                              err));
}

bool job_compare_stored(struct job *job, struct arena *arena, const struct compare_request *request,
                        struct comparison *comparison, struct error *err) {
    struct run base;
    struct run head;
    struct policy policy;
    if (!load_side(job, arena, request->base, &base, err) ||
        !load_side(job, arena, request->head ? request->head : "HEAD", &head, err) ||
        !load_policy(job, arena, request, base.commit.sha, head.commit.sha, &policy, err))
        return false;
    if (text_equal(base.commit.sha, head.commit.sha))
        return fail(err, "both sides are commit %s: name two commits",
                    sha_shorten(head.commit.sha).text);
    *comparison = (struct comparison){
        .id = hash_random(),
        .base = base.commit,
        .head = head.commit,
        .measured_at = head.measured_at,
        .testbed = head.testbed,
    };
    return stored_rows(arena, &policy, job->filter, &base, &head, comparison, err) &&
           estimate_rows(arena, job->store, &policy, comparison, err) &&
           gate_judge(arena, &policy, comparison, err) &&
           (comparison->outcome != OUTCOME_REGRESSION ||
            strings_add(arena, &comparison->notes, CONFIRM_ADVICE, err));
}
