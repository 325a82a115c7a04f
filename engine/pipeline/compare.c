/* job_compare: from two revisions to a recorded verdict. */
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "engine/acceptances.h"
#include "engine/pipeline/configs.h"
#include "engine/pipeline/experiment.h"
#include "judge/judge.h"
#include "runner/build/build.h"

#include <math.h>

/* An anchor that cannot block is not worth the whole budget. */
enum { MOST_ANCHORED_ROUNDS = 96 };

enum { MOST_PRECISION_ROUNDS = 400 };

struct compare_task {
    struct job *job;
    struct arena *arena;
    const struct compare_request *request;
    struct build_request head;
    struct policy policy;
    double false_block_rate;
    double budget;
    unsigned most_rounds;
    enum compare_obstacle obstacle;
};

static bool resolve(struct compare_task *task, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = task->request;
    struct repo *repo;
    return job_repo(task->job, &repo, err) &&
           repo_commit(repo, task->arena, request->base, &comparison->base, err) &&
           repo_commit(repo, task->arena, request->head ? request->head : "HEAD", &comparison->head,
                       err) &&
           (request->head || repo_is_dirty(repo, &comparison->head_is_dirty, err));
}

/* A pull request is judged by the base's gate. Aliases are the head's, as a rename brings one. */
static bool choose_policy(struct compare_task *task, const struct config *base,
                          struct comparison *comparison, struct error *err) {
    const struct policy *head = &task->head.config->policy;
    task->policy = task->request->policy_from_base ? base->policy : *head;
    task->policy.aliases = head->aliases;
    task->policy.alias_count = head->alias_count;
    return setting_equal(setting_get(base->top, "gate"),
                         setting_get(task->head.config->top, "gate")) ||
           !task->request->policy_from_base ||
           strings_add(task->arena, &comparison->notes,
                       "the head changes 'gate' in wick.yml; the base's settings were applied",
                       err);
}

static bool load_acceptances(struct compare_task *task, const char *base_sha, struct error *err) {
    task->policy.acceptances = task->request->acceptances;
    return acceptances_load(task->job->repo, task->arena, base_sha, task->head.sha,
                            &task->policy.acceptances, err);
}

/* A build that fails becomes the comparison's error. */
static bool build_sides(struct compare_task *task, struct experiment *experiment,
                        const struct build_request *base, struct comparison *comparison,
                        struct error *err) {
    struct arena *arena = task->arena;
    if (!side_build(arena, task->head, &experiment->sides[ROLE_HEAD], err))
        task->obstacle = OBSTACLE_HEAD_BUILD;
    else if (!experiment_build(experiment, ROLE_BASE, base, &task->head, &comparison->notes, err))
        task->obstacle = OBSTACLE_BASE_BUILD;
    else
        return true;
    return interrupt_check(err) &&
           strings_add(arena, &comparison->errors, arena_text(arena, err->message), err);
}

static bool begin_runs(const struct experiment *experiment, struct comparison *comparison,
                       struct error *err) {
    struct run *runs = arena_alloc(experiment->arena, 2, sizeof *runs);
    if (!runs)
        return fail_memory(err);
    const struct digest ids[] = {hash_random(), experiment->schedule.run_id};
    for (size_t i = 0; i < 2; i++)
        runs[i] = (struct run){.id = ids[i],
                               .commit = i ? comparison->head : comparison->base,
                               .measured_at = comparison->measured_at,
                               .source = SOURCE_COMPARE,
                               .partner = ids[1 - i],
                               .block_rate = experiment->schedule.block_rate};
    comparison->base_run = &runs[0];
    comparison->head_run = &runs[1];
    return true;
}

/* A head that measured without a failure is the trend's point, if one was asked for. */
static void choose_runs(const struct tracking *tracking, struct comparison *comparison) {
    struct run *head = comparison->head_run;
    bool is_sound = true;
    for (size_t i = 0; i < head->measurements.count; i++)
        is_sound &= !head->measurements.items[i].failure;
    if (tracking && is_sound) {
        head->source = SOURCE_RUN;
        head->line = tracking->line;
    }
    if (comparison->head_is_dirty || head->measurements.count == 0)
        comparison->head_run = NULL;
    if (comparison->base_run->measurements.count == 0)
        comparison->base_run = NULL;
}

static bool measure(struct compare_task *task, struct experiment *experiment,
                    struct comparison *comparison, struct error *err) {
    const struct compare_request *request = task->request;
    struct arena *arena = task->arena;
    if (request->tracking &&
        !experiment_track(experiment, request->tracking, &task->head, comparison->base.sha, err))
        return false;

    double started = clock_seconds();
    struct selection selection = {task->job->filter, request->shard, request->shard_count};
    if (!experiment_match(experiment, selection, request->policy_from_base, err) ||
        !strings_merge(arena, &comparison->notes, &experiment->sides[ROLE_HEAD].notes, err) ||
        !strings_merge(arena, &comparison->notes, &experiment->sides[ROLE_BASE].notes, err) ||
        !(request->explain_all || experiment_measure(experiment, err)) ||
        !begin_runs(experiment, comparison, err) ||
        !experiment_judge(experiment, request, comparison, err))
        return false;
    comparison->seconds = clock_seconds() - started;
    comparison->testbed = comparison->head_run->testbed;
    choose_runs(request->tracking, comparison);
    return !experiment->schedule.ran_out ||
           strings_add(arena, &comparison->notes,
                       "gate.budget ran out: raise it, or measure less with --filter or --shard",
                       err);
}

static bool run_experiment(struct compare_task *task, const struct build_request *base,
                           struct comparison *comparison, struct error *err) {
    double precision = task->request->precision;
    struct experiment experiment = {.job = task->job,
                                    .arena = task->arena,
                                    .schedule = {.config = task->head.config,
                                                 .policy = &task->policy,
                                                 .run_id = hash_random(),
                                                 .false_block_rate = task->false_block_rate,
                                                 .ratio_to = precision > 0 ? ROLE_BASE : ROLE_HEAD,
                                                 .precision = precision,
                                                 .ratio_rounds = MOST_PRECISION_ROUNDS,
                                                 .ratio_seconds = task->budget,
                                                 .seconds = task->budget,
                                                 .most_rounds = task->most_rounds}};
    bool ok = load_acceptances(task, base->sha, err) &&
              build_sides(task, &experiment, base, comparison, err) &&
              (comparison->errors.count || measure(task, &experiment, comparison, err));
    experiment_close(&experiment);
    return ok;
}

static bool measure_anchored(const struct compare_task *main, struct comparison *comparison,
                             struct comparison *anchored, struct error *err) {
    struct compare_request request = *main->request;
    struct compare_task task = *main;
    struct build_request base;
    bool blocks = main->policy.anchor_blocks;
    request.policy_from_base = false;
    request.tracking = NULL;
    request.skip_causes = request.skip_causes || !blocks;
    task.request = &request;
    task.head.rebuild = false;
    task.most_rounds = blocks ? 0 : MOST_ANCHORED_ROUNDS;
    task.budget = fmax(main->budget - comparison->seconds, main->budget / 4);
    if (!anchor_policy(main->arena, &main->policy, &task.policy, err) ||
        !plan_base(main->job, main->arena, anchored->base.sha, &main->head, &base, &anchored->notes,
                   err) ||
        !run_experiment(&task, &base, anchored, err))
        return false;
    anchored->base_run = anchored->head_run = NULL;
    judge_conclude_part(anchored);
    for (size_t i = 0; i < anchored->row_count; i++) {
        struct row *row = &anchored->rows[i];
        bool is_unjudged = row->verdict == VERDICT_FAILED || row->verdict == VERDICT_ADDED ||
                           row->verdict == VERDICT_INCOMPARABLE;
        row->gates = blocks && (row->gates || is_unjudged);
    }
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
    *anchored = (struct comparison){.id = hash_random(),
                                    .head = comparison->head,
                                    .head_is_dirty = comparison->head_is_dirty,
                                    .paired = true,
                                    .measured_at = comparison->measured_at};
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

/* A base that ran a benchmark which no commit holds must not get that result in its trend. */
static bool drop_uncommitted_base(const struct compare_task *task, struct comparison *comparison,
                                  struct error *err) {
    const struct config *config = task->head.config;
    struct strings changed = {0};
    if (comparison->head_is_dirty && config->overlay.count &&
        !repo_changed_paths(task->job->repo, task->arena, &changed, err))
        return false;
    for (size_t i = 0; comparison->base_run && i < changed.count; i++) {
        if (overlay_matches(config, changed.items[i])) {
            log_info("'%s' is under 'overlay' in wick.yml and is not committed, so the base's "
                     "results stay out of the history",
                     changed.items[i]);
            comparison->base_run = NULL;
        }
    }
    return true;
}

/* A pass says nothing about a change that the overlay gave to both sides. */
static bool note_replaced_files(const struct compare_task *task, const struct build_request *base,
                                struct comparison *comparison, struct error *err) {
    struct arena *arena = task->arena;
    struct strings replaced = {0};
    if (task->obstacle == OBSTACLE_HEAD_BUILD)
        return true;
    if (!overlay_list_replaced(arena, base, &replaced, err))
        return false;
    if (!replaced.count)
        return true;
    const char *others =
        replaced.count > 1 ? arena_format(arena, " and %zu more", replaced.count - 1) : "";
    if (!others)
        return fail_memory(err);
    return strings_add(arena, &comparison->notes,
                       arena_format(arena,
                                    "'overlay' in wick.yml gave the base the head's '%s'%s: %s",
                                    replaced.items[0], others,
                                    task->obstacle == OBSTACLE_BASE_BUILD
                                        ? "take out of it what the older code cannot build"
                                        : "a slowdown in there cannot show"),
                       err);
}

static bool compare(struct compare_task *task, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = task->request;
    struct build_request base;
    if (!resolve(task, comparison, err) ||
        !plan_head(task->job, task->arena, comparison->head_is_dirty ? NULL : comparison->head.sha,
                   &task->head, err) ||
        !plan_base(task->job, task->arena, comparison->base.sha, &task->head, &base,
                   &comparison->notes, err) ||
        !choose_policy(task, base.config, comparison, err))
        return false;
    bool has_anchor = task->policy.anchor && !request->skip_anchor && !request->explain_all;
    task->budget = request->budget > 0 ? request->budget : task->policy.budget;
    task->false_block_rate = FALSE_BLOCK_RATE / fmax(request->shard_count, 1) /
                             (has_anchor && task->policy.anchor_blocks ? 2 : 1);
    bool is_whole = !task->job->filter && !request->shard_count && !request->explain_all;
    return run_experiment(task, &base, comparison, err) &&
           drop_uncommitted_base(task, comparison, err) &&
           note_replaced_files(task, &base, comparison, err) &&
           (!is_whole || comparison->errors.count ||
            judge_note_idle_rules(task->arena, &task->policy, comparison, err)) &&
           (!has_anchor || task->obstacle || compare_with_anchor(task, comparison, err));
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
    if (ok && (request->shard_count || request->explain_all))
        judge_conclude_part(comparison);
    else if (ok)
        ok = judge_conclude(arena, comparison, err);
    if (!ok || !store || store_add_comparison(store, comparison, err))
        return ok;
    /* The verdict is still worth showing, but must not look like a success. */
    comparison->outcome = OUTCOME_ERROR;
    return strings_add(arena, &comparison->errors,
                       arena_format(arena, "the comparison was not recorded: %s", err->message),
                       err);
}
