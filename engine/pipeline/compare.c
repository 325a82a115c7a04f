/* job_compare: from two revisions to a recorded verdict. */
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/model/masking.h"
#include "engine/pipeline/retrial.h"
#include "judge/judge.h"

#include <math.h>

/* An anchor that cannot block is not worth the whole budget. */
enum { MOST_ANCHORED_ROUNDS = 96 };

/* How far back a stand-in for a broken base is looked for. */
enum { MOST_ANCESTORS = 5 };

static bool resolve(struct compare_task *task, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = task->request;
    struct repo *repo;
    return job_repo(task->job, &repo, err) &&
           repo_commit(repo, task->arena, request->base, &comparison->base, err) &&
           repo_commit(repo, task->arena, request->head ? request->head : "HEAD", &comparison->head,
                       err) &&
           (request->head || repo_is_dirty(repo, &comparison->head_is_dirty, err));
}

/* Moves to the first parent, if that can be had. */
static bool step_back(const struct compare_task *task, struct commit *commit) {
    struct error ignored;
    return commit->parents.count &&
           (task->request->fetch ? task->request->fetch : repo_commit)(
               task->job->repo, task->arena, commit->parents.items[0], commit, &ignored);
}

/* The next ancestor that might stand in for a base that fails. */
static bool next_stand_in(const struct compare_task *task, struct commit *commit, unsigned *steps) {
    return (*steps)++ < MOST_ANCESTORS && job_has_config(task->job, commit->sha) &&
           step_back(task, commit);
}

/* For a base whose wick.yml has a mistake, the last good one stands in. With the head's, the change
 * that mends it would set its own terms. */
static bool plan_own_base(const struct compare_task *task, struct build_request *base,
                          struct comparison *comparison, struct error *err) {
    struct arena *arena = task->arena;
    struct commit holder = comparison->base;
    const struct config *config = NULL;
    struct error mistake, ignored;
    if (task->request->judges_change &&
        !job_config(task->job, arena, holder.sha, &config, &mistake)) {
        for (unsigned i = 0; i < MOST_ANCESTORS && !config && step_back(task, &holder); i++)
            job_config(task->job, arena, holder.sha, &config, &ignored);
        if (!config)
            holder = comparison->base;
        else if (!strings_add(arena, &comparison->notes,
                              arena_format(arena, "the base was given the wick.yml of %s: %s",
                                           sha_shorten(holder.sha).text, mistake.message),
                              err))
            return false;
    }
    bool ok = plan_base(task->job, arena, holder.sha, &task->head, base, &comparison->notes, err);
    base->sha = comparison->base.sha;
    return ok;
}

/* A pull request is judged on the base's terms. Aliases are the head's, as a rename brings one. */
static bool choose_terms(struct compare_task *task, const struct config *base,
                         struct comparison *comparison, struct error *err) {
    static const char *const keys[] = {"gate", "overlay"};
    const struct config *head = task->head.config;
    task->terms = task->request->policy_from_base ? base : head;
    task->policy = task->terms->policy;
    task->policy.aliases = head->policy.aliases;
    task->policy.alias_count = head->policy.alias_count;
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (!setting_equal(setting_get(task->terms->top, keys[i]),
                           setting_get(head->top, keys[i])) &&
            !strings_add(
                task->arena, &comparison->notes,
                arena_format(task->arena,
                             "the head changes '%s' in wick.yml; the base's settings were applied",
                             keys[i]),
                err))
            return false;
    return true;
}

static bool replace_base(struct compare_task *task, struct build_request *base, size_t kept_notes,
                         struct comparison *comparison, struct error *err) {
    struct arena *arena = task->arena;
    struct commit ancestor = comparison->base;
    struct short_sha broken = sha_shorten(ancestor.sha);
    for (unsigned steps = 0; next_stand_in(task, &ancestor, &steps);) {
        struct compare_task next = task_follow_up(task, comparison);
        struct comparison other = comparison_sequel(comparison, ancestor);
        if (!plan_base(task->job, arena, ancestor.sha, &task->head, base, &other.notes, err) ||
            !task_run(&next, *base, &other, err))
            return false;
        if (next.obstacle)
            continue;
        task->obstacle = OBSTACLE_NONE;
        task->policy = next.policy;
        task->head_run = next.head_run;
        task->leads = next.leads;
        other.broken_base = comparison->base.sha;
        return comparison_supersede(
            arena, comparison, other, kept_notes,
            arena_format(arena, "the base %s does not work, so its ancestor %s stands in: %s",
                         broken.text, sha_shorten(ancestor.sha).text, task->base_fault),
            err);
    }
    return interrupt_check(err) &&
           strings_add(arena, &comparison->notes,
                       arena_format(arena, "no baseline, since the base %s cannot be measured: %s",
                                    broken.text, task->base_fault),
                       err);
}

/* The others have their verdict, so only the benchmarks that the change mends go back further. */
static bool check_mended(const struct check *check, struct error *err) {
    const struct compare_task *task = check->task;
    struct comparison *comparison = check->comparison;
    struct commit ancestor = comparison->base;
    for (unsigned steps = 0; next_stand_in(task, &ancestor, &steps);) {
        struct retrial again;
        retrial_plan(check, &again);
        again.request.tracking = NULL;
        again.task.filter = task->leads.mended;
        again.task.false_block_rate /= 2;
        again.comparison.base = ancestor;
        if (!comparison->broken_base)
            again.comparison.broken_base = comparison->base.sha;
        if (!plan_base(task->job, task->arena, ancestor.sha, &task->head, &again.base,
                       &again.comparison.notes, err) ||
            !leftovers_apply(task->arena, &task->leads.leftovers, false, &again.base.config, err))
            return false;
        struct check further = {&again.task, again.base, &again.comparison,
                                again.comparison.notes.count};
        if (!retrial_run(&again, &(bool){0}, err) || !check_strays(&further, err))
            return false;
        if (again.task.obstacle)
            continue;
        if (!count_gated_estimates(&again.comparison))
            break;
        if (!check_further(further, false, err))
            return false;
        const char *note = arena_format(
            task->arena, "what fails on the base %s was compared with its ancestor %s: it is %s",
            sha_shorten(comparison->base.sha).text, sha_shorten(ancestor.sha).text,
            comparison_is_slower(&again.comparison) ? "slower, and the rest passed" : "no slower");
        return retrial_settle(check, &again, note, err) &&
               strings_add_once(task->arena, &comparison->notes, note, err);
    }
    return interrupt_check(err);
}

static bool measure_anchored(const struct compare_task *main, struct comparison *comparison,
                             struct comparison *anchored, struct error *err) {
    struct compare_request request = *main->request;
    struct compare_task task = task_follow_up(main, comparison);
    struct build_request base;
    bool blocks = main->policy.anchor_blocks;
    request.judges_change = request.policy_from_base = false;
    request.tracking = NULL;
    request.skip_causes = request.skip_causes || !blocks;
    task.request = &request;
    task.most_rounds = blocks ? 0 : MOST_ANCHORED_ROUNDS;
    if (!anchor_policy(main->arena, &main->policy, &task.policy, err) ||
        !plan_base(main->job, main->arena, anchored->base.sha, &main->head, &base, &anchored->notes,
                   err) ||
        !leftovers_apply(main->arena, &main->leads.leftovers, false, &base.config, err) ||
        !task_run(&task, base, anchored, err))
        return false;
    /* Stored, they let --stored judge an anchor that can block. */
    if (!blocks || anchored->head_is_dirty)
        anchored->base_run = anchored->head_run = NULL;
    judge_conclude_anchored(anchored, blocks);
    comparison->seconds += anchored->seconds;
    return anchored->errors.count == 0 || fail(err, "%s", anchored->errors.items[0]);
}

/* Trouble with the anchor is an error only where the anchor can block. */
static bool compare_with_anchor(const struct compare_task *task, struct comparison *comparison,
                                struct error *err) {
    struct arena *arena = task->arena;
    const char *anchor = task->policy.anchor;
    struct comparison *anchored = ARENA_NEW(arena, struct comparison);
    if (!anchored)
        return fail_memory(err);
    *anchored = comparison_sequel(comparison, (struct commit){0});
    const char *name;
    if (!anchor_find(task->job->repo, arena, anchor, comparison->head.sha,
                     comparison->head_is_dirty, &name, &anchored->base, err) ||
        (name && !measure_anchored(task, comparison, anchored, err)))
        return interrupt_check(err) &&
               strings_add(arena,
                           task->policy.anchor_blocks ? &comparison->errors : &comparison->notes,
                           arena_format(arena, "cannot compare with the anchor '%s': %s", anchor,
                                        err->message),
                           err);
    if (!name)
        return strings_add(arena, &comparison->notes,
                           arena_format(arena, "no earlier tag matches the anchor '%s'", anchor),
                           err);
    comparison->anchor = name;
    comparison->anchored = anchored;
    return true;
}

static bool compare(struct compare_task *task, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = task->request;
    struct build_request base;
    if (!resolve(task, comparison, err) ||
        !(request->is_release ? plan_single : plan_head)(
            task->job, task->arena, comparison->head_is_dirty ? NULL : comparison->head.sha,
            &task->head, err) ||
        !plan_own_base(task, &base, comparison, err) ||
        !choose_terms(task, base.config, comparison, err))
        return false;
    base.rebuild &= !request->reuses_base;
    bool has_anchor = task->policy.anchor && !request->skip_anchor && !request->explain_all;
    bool has_new_recipe =
        request->policy_from_base && recipes_differ(base.config, task->head.config);
    task->budget = request->budget > 0 ? request->budget : task->policy.budget;
    task->false_block_rate = FALSE_BLOCK_RATE / fmax(request->shard_count, 1) /
                             (1 + has_new_recipe + (has_anchor && task->policy.anchor_blocks));
    struct check check = {task, base, comparison, comparison->notes.count};
    /* A base may fail only by what the head has left. */
    if (!task_run(task, base, comparison, err) || !check_strays(&check, err) ||
        (task->obstacle == OBSTACLE_BASE && !comparison->errors.count &&
         !(replace_base(task, &check.base, check.kept_notes, comparison, err) &&
           (task->obstacle || check_strays(&check, err)))))
        return false;
    if (task->obstacle == OBSTACLE_HEAD_BUILD)
        return true;
    bool is_sound = !task->obstacle && !comparison->errors.count;
    bool is_whole = !task->job->filter && !request->shard_count && !request->explain_all;
    return (!is_sound || check_further(check, has_new_recipe, err)) &&
           (!is_sound || !is_whole ||
            judge_note_idle_rules(task->arena, &task->policy, comparison, err)) &&
           (!task->leads.mended || !is_sound || comparison_is_slower(comparison) ||
            check_mended(&check, err)) &&
           (!has_anchor || compare_with_anchor(task, comparison, err));
}

bool job_compare(struct job *job, struct arena *arena, const struct compare_request *request,
                 struct comparison *comparison, enum compare_obstacle *obstacle,
                 struct error *err) {
    struct compare_task task = {.job = job, .arena = arena, .request = request};
    struct store *store = NULL;
    *comparison =
        (struct comparison){.id = hash_random(), .paired = true, .measured_at = clock_unix()};
    /* A store that cannot be opened is better found before the measuring than after it. */
    bool ok = (request->skip_recording ||
               (job_repo(job, &job->repo, err) && job_store(job, &store, err))) &&
              compare(&task, comparison, err);
    if (obstacle)
        *obstacle = task.obstacle;
    if (ok && task.obstacle == OBSTACLE_BASE) {
        judge_conclude_part(comparison);
        comparison->outcome = outcome_worse(comparison->outcome, OUTCOME_INCONCLUSIVE);
    } else if (ok && (request->shard_count || request->explain_all)) {
        judge_conclude_part(comparison);
    } else if (ok) {
        ok = judge_conclude(arena, comparison, err);
    }
    comparison->pull = request->pull;
    ok = ok && comparison_mask_secrets(arena, comparison, err);
    if (!ok || !store || store_add_comparison(store, comparison, err))
        return ok;
    /* The verdict is still worth showing, but must not look like a success. */
    comparison->outcome = OUTCOME_ERROR;
    return strings_add(arena, &comparison->errors,
                       arena_format(arena, "the comparison was not recorded: %s", err->message),
                       err);
}
