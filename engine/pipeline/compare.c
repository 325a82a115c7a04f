/* job_compare: from two revisions to a recorded verdict. */
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/model/masking.h"
#include "engine/pipeline/task.h"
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

/* The same head against another commit, with nothing measured yet. */
static struct comparison sequel(const struct comparison *comparison, struct commit base) {
    return (struct comparison){.id = hash_random(),
                               .base = base,
                               .head = comparison->head,
                               .head_is_dirty = comparison->head_is_dirty,
                               .paired = true,
                               .measured_at = comparison->measured_at};
}

static struct compare_task follow_up(const struct compare_task *task,
                                     const struct comparison *comparison) {
    struct compare_task next = *task;
    next.head.rebuild = false;
    next.needs_base = true;
    next.budget = fmax(task->budget - comparison->seconds, task->budget / 4);
    return next;
}

/* Puts `other` in the comparison's place, with `note` and the first `kept` of its notes. */
static bool supersede(struct arena *arena, struct comparison *comparison, struct comparison other,
                      size_t kept, const char *note, struct error *err) {
    struct strings notes = {0}, earlier = {comparison->notes.items, kept};
    if (!strings_add(arena, &notes, note, err) || !strings_merge(arena, &notes, &earlier, err) ||
        !strings_merge(arena, &notes, &other.notes, err))
        return false;
    other.notes = notes;
    other.seconds += comparison->seconds;
    *comparison = other;
    return true;
}

static bool replace_base(struct compare_task *task, struct build_request *base, size_t kept_notes,
                         struct comparison *comparison, struct error *err) {
    struct arena *arena = task->arena;
    struct commit ancestor = comparison->base;
    struct short_sha broken = sha_shorten(ancestor.sha);
    for (unsigned i = 0; i < MOST_ANCESTORS && job_has_config(task->job, ancestor.sha) &&
                         step_back(task, &ancestor);
         i++) {
        struct compare_task next = follow_up(task, comparison);
        struct comparison other = sequel(comparison, ancestor);
        if (!plan_base(task->job, arena, ancestor.sha, &task->head, base, &other.notes, err) ||
            !task_run(&next, *base, &other, err))
            return false;
        if (next.obstacle)
            continue;
        task->obstacle = OBSTACLE_NONE;
        task->shared_code = next.shared_code;
        task->may_resize_recipe = next.may_resize_recipe;
        task->leftovers = next.leftovers;
        task->unshared = next.unshared;
        other.broken_base = comparison->base.sha;
        return supersede(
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

static bool is_slower(const struct comparison *comparison) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        if (row_blocks(row) || (row_needs_look(row) && row->estimate.known))
            return true;
    }
    return false;
}

/* Compares again, and lets that stand with `note` if the head is slower there. */
static bool cross_check(struct compare_task *next, struct build_request base, size_t kept_notes,
                        const char *note, struct comparison *comparison, struct error *err) {
    struct comparison other = sequel(comparison, comparison->base);
    other.broken_base = comparison->broken_base;
    next->false_block_rate /= 2;
    base.rebuild = false;
    if (!task_run(next, base, &other, err))
        return false;
    if (is_slower(&other))
        return supersede(next->arena, comparison, other, kept_notes, note, err);
    comparison->seconds += other.seconds;
    return true;
}

/* What is slower in a file of `overlay` is slower on both sides. Code that is no benchmark may be
 * under test or a part of the workload, and only a person can tell which. */
static bool check_shared_code(const struct compare_task *task, struct build_request base,
                              size_t kept_notes, struct comparison *comparison, struct error *err) {
    struct compare_task next = follow_up(task, comparison);
    next.keeps_own_overlay = true;
    const char *note = arena_format(
        task->arena,
        "the base kept its own '%s': the head's is slower, which 'overlay' hides. If that is a "
        "larger workload, accept it; if it is code under test, take it out of 'overlay'",
        task->shared_code);
    return cross_check(&next, base, kept_notes, note, comparison, err);
}

/* The reverse: a workload that the sides do not share can shrink, and so hide slower code. */
static bool check_unshared(const struct compare_task *task, struct build_request base,
                           size_t kept_notes, struct comparison *comparison, struct error *err) {
    const struct unshared *unshared = &task->unshared;
    if (is_slower(comparison))
        return !unshared->likeliest ||
               strings_add(task->arena, &comparison->notes,
                           arena_format(task->arena,
                                        "each side ran its own '%s': if that is the workload, "
                                        "name it in 'overlay' or 'inputs', so that both share it",
                                        unshared->likeliest),
                           err);
    if (!unshared->paths.count)
        return true;
    struct compare_task next = follow_up(task, comparison);
    struct config *config = arena_copy(task->arena, base.config, 1, sizeof *config);
    if (!config)
        return fail_memory(err);
    config->guessed_data = unshared->paths;
    base.config = config;
    const char *note = arena_format(
        task->arena,
        "the head's edit of '%s' hides a slowdown, so the base was given that edit too",
        unshared->paths.items[0]);
    return cross_check(&next, base, kept_notes, note, comparison, err);
}

/* Nothing has shown that the head is no slower on the base's workload. */
static bool admit_own_recipes(const struct compare_task *task, const struct build_request *base,
                              size_t kept_notes, struct comparison *comparison, struct error *err) {
    static const char NOTE[] =
        "the head changes 'build' or 'matrix', and does not work with the base's, so each side was "
        "built its own way: check that the change takes no work away from the benchmarks";
    struct compare_task next = follow_up(task, comparison);
    struct comparison other = sequel(comparison, comparison->base);
    other.broken_base = comparison->broken_base;
    if (!task->may_resize_recipe)
        return strings_add(task->arena, &comparison->notes, NOTE, err);
    if (!(next.unfairness = workload_describe_edit(task->arena, "wick.yml")))
        return fail_memory(err);
    return task_run(&next, *base, &other, err) &&
           supersede(task->arena, comparison, other, kept_notes, NOTE, err);
}

/* Each side is built as its own wick.yml says, so that new compiler flags are measured. But `build`
 * and `matrix` can also shrink the work, so the head must not be slower under the base's either. */
static bool check_old_recipe(const struct compare_task *task, const struct build_request *base,
                             size_t kept_notes, struct comparison *comparison, struct error *err) {
    struct compare_task next = follow_up(task, comparison);
    struct comparison other = sequel(comparison, comparison->base);
    struct build_request built = *base;
    built.rebuild = false;
    next.head.config = base->config;
    if (!plan_overlay(task->arena, &next.head, task->head.config, task->head.overlay_from, err) ||
        !task_run(&next, built, &other, err))
        return false;
    bool is_whole = !other.errors.count && !comparison_count(&other, VERDICT_FAILED);
    /* What fails only under a build that is being replaced is no error. */
    other.errors = (struct strings){0};
    other.broken_base = comparison->broken_base;
    if (!is_slower(&other)) {
        comparison->seconds += other.seconds;
        return is_whole || admit_own_recipes(task, &built, kept_notes, comparison, err);
    }
    return supersede(
        task->arena, comparison, other, kept_notes,
        "both sides were built with the base's 'build' and 'matrix': the head's change "
        "to those hides that its code is slower",
        err);
}

/* A program that keeps a cache has two costs, and the rounds have shown only the warm one. */
static bool check_first_runs(const struct compare_task *task, struct build_request base,
                             size_t kept_notes, struct comparison *comparison, struct error *err) {
    struct arena *arena = task->arena;
    const char *file = task->leftovers.items->path;
    struct compare_request request = *task->request;
    struct compare_task next = follow_up(task, comparison), unjudged = next;
    struct comparison other = sequel(comparison, comparison->base), empty;
    other.broken_base = comparison->broken_base;
    empty = other;
    request.tracking = NULL;
    next.request = &request;
    next.false_block_rate /= 2;
    base.rebuild = false;
    struct build_request cold = base;
    if (!leftovers_remove_first(arena, &task->leftovers, &cold.config, err) ||
        !leftovers_remove_first(arena, &task->leftovers, &next.head.config, err) ||
        !task_run(&next, cold, &other, err))
        return false;
    const char *lead =
        arena_format(arena, "later runs use '%s', which the first leaves behind", file);
    if (!lead)
        return fail_memory(err);
    if (is_slower(&other)) {
        /* These are not the times that the history follows. */
        other.base_run = other.head_run = NULL;
        return supersede(arena, comparison, other, kept_notes,
                         arena_format(arena,
                                      "%s. Without it the head is slower, so these are the "
                                      "times of first runs",
                                      lead),
                         err);
    }
    comparison->seconds += other.seconds;
    if (!other.errors.count && !comparison_count(&other, VERDICT_FAILED))
        return strings_add(arena, &comparison->notes,
                           arena_format(arena,
                                        "%s. These are their times; first runs were compared "
                                        "too, and showed no slowdown",
                                        lead),
                           err);
    unjudged.unfairness = arena_format(
        arena, "%s, and fail once it is removed: undo all of a run in 'prepare'", lead);
    return (unjudged.unfairness || fail_memory(err)) && task_run(&unjudged, base, &empty, err) &&
           supersede(arena, comparison, empty, kept_notes, unjudged.unfairness, err);
}

static bool measure_anchored(const struct compare_task *main, struct comparison *comparison,
                             struct comparison *anchored, struct error *err) {
    struct compare_request request = *main->request;
    struct compare_task task = follow_up(main, comparison);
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
    *anchored = sequel(comparison, (struct commit){0});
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
    size_t notes = comparison->notes.count;
    if (!task_run(task, base, comparison, err) ||
        (task->obstacle == OBSTACLE_BASE && !comparison->errors.count &&
         !replace_base(task, &base, notes, comparison, err)))
        return false;
    if (task->obstacle == OBSTACLE_HEAD_BUILD)
        return true;
    bool is_sound = !task->obstacle && !comparison->errors.count;
    bool is_whole = !task->job->filter && !request->shard_count && !request->explain_all;
    return (!is_sound || check_unshared(task, base, notes, comparison, err)) &&
           (!is_sound || !task->shared_code || is_slower(comparison) ||
            check_shared_code(task, base, notes, comparison, err)) &&
           (!is_sound || !has_new_recipe || is_slower(comparison) ||
            check_old_recipe(task, &base, notes, comparison, err)) &&
           (!is_sound || !task->leftovers.count || is_slower(comparison) ||
            check_first_runs(task, base, notes, comparison, err)) &&
           (!is_sound || !is_whole ||
            judge_note_idle_rules(task->arena, &task->policy, comparison, err)) &&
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
