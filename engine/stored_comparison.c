#include "engine/stored_comparison.h"

#include "core/base/interrupt.h"
#include "core/base/text.h"
#include "engine/acceptances.h"
#include "engine/history/source.h"
#include "engine/pipeline/configs.h"
#include "judge/judge.h"

#include <string.h>

static const char CONFIRM_ADVICE[] =
    "one unusually slow run looks like a slowdown too: to settle it, measure the head again on the "
    "same machine, once or twice, and import each run; or measure both commits side by side, with "
    "a wick.yml";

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

bool stored_pair_accept(struct repo *repo, struct arena *arena, struct stored_pair *pair,
                        struct error *err) {
    if (!repo || !repo_has_commit(repo, pair->base) || !repo_has_commit(repo, pair->head))
        return true;
    return acceptances_load(repo, arena, pair->base, pair->head, &pair->policy.acceptances, err);
}

static bool load_past(const struct history *history, struct store *store, struct arena *arena,
                      const struct row *row, struct stored_past **past, struct error *err) {
    struct series_key key = {.name = row->name, .metric = row->metric, .unit = row->unit};
    size_t index = history_find_series(history, &key);
    if (index == history->key_count)
        return fail(err, "the database is damaged: '%s' has lost its results", row->name);
    struct results results;
    return history_link_results(history, store, arena, index, &results, err) &&
           stored_past_make(arena, history, &results, past, err);
}

/* What the rows that gate are short of. */
struct shortfalls {
    size_t without_history;
    size_t most_runs;
    size_t without_machine;
};

static bool advise(struct arena *arena, struct shortfalls lack, size_t total, struct strings *notes,
                   struct error *err) {
    /* The first run after the head has no neighbour to differ from. */
    size_t runs = lack.most_runs + 1;
    return (!lack.without_history ||
            strings_add(arena, notes,
                        arena_format(arena,
                                     "%zu of %zu results have too little history to tell a change "
                                     "from noise: import %zu more commits from the same machine",
                                     lack.without_history, total, runs),
                        err)) &&
           (!lack.without_machine ||
            strings_add(arena, notes,
                        arena_format(arena,
                                     "%zu of %zu results were not compared, as no machine measured "
                                     "both commits: measure the head on the base's machine",
                                     lack.without_machine, total),
                        err));
}

static bool judge_row(const struct history *history, struct store *store, struct arena *arena,
                      const struct stored_pair *pair, struct row *row, struct shortfall *shortfall,
                      struct error *err) {
    struct arena scratch = {0};
    struct stored_past *past = NULL;
    bool ok = interrupt_check(err) && load_past(history, store, &scratch, row, &past, err) &&
              stored_past_judge(past, arena, pair, row, shortfall, err);
    arena_release(&scratch);
    return ok;
}

static bool judge_by_history(const struct history *history, struct store *store,
                             struct arena *arena, struct stored_pair *pair,
                             struct comparison *comparison, struct error *err) {
    if (!judge_mark_twins(arena, comparison, err))
        return false;
    size_t count = comparison->row_count, jump_count = 0;
    struct row *blanks = arena_alloc(arena, count, sizeof *blanks);
    double *jumps = arena_alloc(arena, count, sizeof *jumps);
    if (!blanks || !jumps)
        return fail_memory(err);
    struct shortfalls lack = {0};
    struct shortfall shortfall = {0};
    for (size_t i = 0; i < count; i++) {
        struct row *row = &comparison->rows[i];
        blanks[i] = *row;
        if (!row_awaits_past(row))
            continue;
        if (!judge_row(history, store, arena, pair, row, &shortfall, err))
            return false;
        if (!row->gates)
            continue;
        lack.without_history += shortfall.history.lacking > 0;
        lack.without_machine += shortfall.is_machine;
        if (shortfall.history.lacking > lack.most_runs)
            lack.most_runs = shortfall.history.lacking;
        if (!unit_is_exact(row->unit))
            jumps[jump_count++] = shortfall.history.jump;
    }
    pair->usual_jump = judge_usual_jump(jumps, jump_count);
    for (size_t i = 0; i < count; i++) {
        struct row *row = &comparison->rows[i];
        if (row->verdict != VERDICT_REGRESSED || !row_awaits_past(&blanks[i]))
            continue;
        *row = blanks[i];
        if (!judge_row(history, store, arena, pair, row, &shortfall, err))
            return false;
    }
    return advise(arena, lack, pair->gating_count, &comparison->notes, err);
}

struct reading {
    struct arena *arena;
    const struct policy *policy;
    const char *filter;
    struct strings judged; /* today's names of the benchmarks that have their rows, sorted */
};

/* Leaves out of the run what has been judged already. */
static bool drop_judged(const struct reading *reading, struct run *run, struct error *err) {
    struct measurements *list = &run->measurements;
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        const char *name =
            policy_current_name(reading->arena, reading->policy, list->items[i].name);
        if (!name)
            return fail_memory(err);
        if (!strings_contain_sorted(&reading->judged, name))
            list->items[kept++] = list->items[i];
    }
    list->count = kept;
    return true;
}

/* With each benchmark goes its suite, whose failure to list them in an older run is then past. */
static bool note_judged(struct reading *reading, const struct run *run, struct error *err) {
    struct arena *arena = reading->arena;
    for (size_t i = 0; i < run->measurements.count; i++) {
        const char *name = run->measurements.items[i].name, *variant = strrchr(name, '@');
        int length = (int)strcspn(name, "/@");
        if (!strings_add(arena, &reading->judged, policy_current_name(arena, reading->policy, name),
                         err) ||
            !strings_add(arena, &reading->judged, arena_format(arena, "%.*s", length, name), err) ||
            (variant && !strings_add(arena, &reading->judged,
                                     arena_format(arena, "%.*s%s", length, name, variant), err)))
            return false;
    }
    strings_sort(&reading->judged);
    return true;
}

static bool judge_rest(struct reading *reading, struct run *base, struct run *head,
                       struct comparison *comparison, struct error *err) {
    return drop_judged(reading, base, err) && drop_judged(reading, head, err) &&
           judge_runs(reading->arena, reading->policy, reading->filter, base, head, comparison,
                      err) &&
           note_judged(reading, base, err) && note_judged(reading, head, err);
}

/* Each benchmark is judged by the newest rounds in which the two commits met. */
static bool judge_partners(struct reading *reading, struct store *store,
                           const struct stored_pair *pair, struct comparison *comparison,
                           struct error *err) {
    struct strings ids;
    if (!store_partnered_runs(store, reading->arena, pair->head, pair->base, &ids, err))
        return false;
    for (size_t i = 0; i < ids.count; i++) {
        struct run base, head;
        if (!store_load_run(store, reading->arena, ids.items[i], &head, err) ||
            !store_load_run(store, reading->arena, head.partner.hex, &base, err) ||
            !judge_rest(reading, &base, &head, comparison, err))
            return false;
        if (i == 0) {
            comparison->measured_at = head.measured_at;
            comparison->testbed = head.testbed;
        }
    }
    return true;
}

bool stored_pair_rows(struct store *store, struct arena *arena, const char *filter,
                      struct stored_pair *pair, struct run *base, struct run *head,
                      struct comparison *paired, struct comparison *rest, struct error *err) {
    struct reading reading = {.arena = arena, .policy = &pair->policy, .filter = filter};
    if (!judge_partners(&reading, store, pair, paired, err) ||
        !judge_rest(&reading, base, head, rest, err))
        return false;
    for (size_t i = 0; i < rest->row_count; i++)
        pair->gating_count += row_awaits_past(&rest->rows[i]) && rest->rows[i].gates;
    return true;
}

/* If the commits met in rounds and nowhere else, sound results that only one of them has are no
 * part of the comparison: they are from a run with another filter or another overlay. */
static bool add_unpaired(struct arena *arena, const struct comparison *rest,
                         struct comparison *comparison, struct error *err) {
    bool only_paired = comparison->row_count > 0;
    bool is_unsettled = false;
    size_t left_out = 0;
    comparison->paired = only_paired;
    for (size_t i = 0; i < rest->row_count; i++)
        only_paired &= !rest->rows[i].estimate.known && !row_awaits_past(&rest->rows[i]);
    for (size_t i = 0; i < rest->row_count; i++) {
        const struct row *row = &rest->rows[i];
        if (only_paired && row->verdict != VERDICT_FAILED) {
            left_out += row_needs_look(row);
            continue;
        }
        comparison->paired = false;
        is_unsettled |= (row_blocks(row) && !unit_is_exact(row->unit)) ||
                        row->doubt == DOUBT_SLOW ||
                        (row->gates && row->verdict == VERDICT_INCONCLUSIVE &&
                         row_worsening(row) > row->threshold);
        if (!comparison_add_row(arena, comparison, *row, err))
            return false;
    }
    return strings_merge(arena, &comparison->errors, &rest->errors, err) &&
           strings_merge(arena, &comparison->notes, &rest->notes, err) &&
           (!left_out ||
            strings_add(
                arena, &comparison->notes,
                arena_format(arena,
                             "%zu of the base's results are from other runs, and were not compared",
                             left_out),
                err)) &&
           (!is_unsettled || strings_add(arena, &comparison->notes, CONFIRM_ADVICE, err));
}

/* `base` and `head` are from store_load_commit. */
static bool compare_loaded(const struct history *history, struct store *store, struct arena *arena,
                           const char *filter, struct stored_pair *pair, struct run *base,
                           struct run *head, struct comparison *comparison, struct error *err) {
    *comparison = (struct comparison){
        .base = base->commit,
        .head = head->commit,
        .measured_at = head->measured_at,
        .testbed = head->testbed,
    };
    struct comparison rest = *comparison;
    return stored_pair_rows(store, arena, filter, pair, base, head, comparison, &rest, err) &&
           judge_by_history(history, store, arena, pair, &rest, err) &&
           add_unpaired(arena, &rest, comparison, err);
}

bool history_compare(const struct history *history, struct store *store, struct arena *arena,
                     const struct commit *base, const struct commit *head,
                     struct comparison *comparison, struct error *err) {
    const struct history_source *source = history->source;
    struct stored_pair pair = {
        .base = base->sha, .head = head->sha, .policy = source->policy, .is_release = true};
    struct run runs[2];
    if (!store_load_commit(store, arena, base->sha, &runs[0], err) ||
        !store_load_commit(store, arena, head->sha, &runs[1], err))
        return false;
    runs[0].commit = *base;
    runs[1].commit = *head;
    struct error damage;
    bool has_accepted = stored_pair_accept(source->repo, arena, &pair, &damage);
    return compare_loaded(history, store, arena, source->filter, &pair, &runs[0], &runs[1],
                          comparison, err) &&
           (has_accepted ||
            strings_add(arena, &comparison->notes,
                        arena_format(arena, "nothing counts as accepted: %s", damage.message),
                        err)) &&
           judge_conclude(arena, comparison, err);
}

/* Gives the rows, with no outcome yet. The policy lacks what the head's file accepts. */
static bool compare_pair(struct job *job, struct arena *arena, const char *base_revision,
                         const char *head_revision, const struct policy *policy, bool is_release,
                         struct comparison *comparison, struct error *err) {
    struct run base, head;
    if (!load_side(job, arena, base_revision, &base, err) ||
        !load_side(job, arena, head_revision, &head, err))
        return false;
    if (text_equal(base.commit.sha, head.commit.sha))
        return fail(err, "both sides are commit %s: name two commits",
                    sha_shorten(head.commit.sha).text);

    struct history history;
    if (!history_open(arena, &(struct history_request){.store = job->store, .policy = policy},
                      &history, err))
        return false;
    struct stored_pair pair = {.base = base.commit.sha,
                               .head = head.commit.sha,
                               .policy = history.source->policy,
                               .is_release = is_release};
    bool ok = stored_pair_accept(job->repo, arena, &pair, err) &&
              compare_loaded(&history, job->store, arena, job->filter, &pair, &base, &head,
                             comparison, err);
    comparison->id = hash_random();
    return ok;
}

/* For an anchor that can block. */
static bool compare_with_anchor(struct job *job, struct arena *arena, const struct policy *policy,
                                struct comparison *comparison, struct error *err) {
    const char *name = policy->anchor, *head = comparison->head.sha;
    struct commit commit = {0};
    if (job->repo &&
        !anchor_find(job->repo, arena, policy->anchor, head, false, &name, &commit, err))
        return false;
    if (!name)
        return strings_add(
            arena, &comparison->notes,
            arena_format(arena, "no earlier tag matches the anchor '%s'", policy->anchor), err);
    if (text_equal(commit.sha, head))
        return true;
    struct policy own;
    struct comparison *anchored = ARENA_NEW(arena, struct comparison);
    if (!anchored)
        return fail_memory(err);
    if (!anchor_policy(arena, policy, &own, err))
        return false;
    own.acceptances = policy->acceptances;
    if (!compare_pair(job, arena, name, head, &own, false, anchored, err))
        return false;
    judge_conclude_anchored(anchored, true);
    comparison->anchor = name;
    comparison->anchored = anchored;
    return strings_merge(arena, &comparison->errors, &anchored->errors, err);
}

bool job_compare_stored(struct job *job, struct arena *arena, const struct compare_request *request,
                        struct comparison *comparison, struct error *err) {
    struct policy policy;
    if (!job_policy(job, arena, &policy, err))
        return false;
    policy.acceptances = request->acceptances;
    if (!compare_pair(job, arena, request->base, request->head ? request->head : "HEAD", &policy,
                      request->is_release, comparison, err))
        return false;
    struct error trouble;
    bool lacks_anchor = policy.anchor_blocks && !request->skip_anchor &&
                        !compare_with_anchor(job, arena, &policy, comparison, &trouble);
    if (!interrupt_check(err) || !judge_conclude(arena, comparison, err))
        return false;
    if (!lacks_anchor)
        return true;
    comparison->outcome = outcome_worse(comparison->outcome, OUTCOME_INCONCLUSIVE);
    return strings_add(
        arena, &comparison->notes,
        arena_format(arena, "gate.anchor can block, and was not checked: %s", trouble.message),
        err);
}
