#include "engine/pipeline/task.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/acceptances.h"

#include <math.h>

enum { MOST_PRECISION_ROUNDS = 400 };

/* Half the width of the interval of a release's ratio to the one before. */
static const double RELEASE_PRECISION = 0.03;
/* A change that lies at its threshold is never decided, and would take the whole budget. */
enum { MOST_RELEASE_ROUNDS = 240 };

/* An explanation gives no verdict, but sampling needs to know how far each time has moved. The
 * gate's budget does not apply, as it would leave benchmarks out. */
enum { ROUNDS_TO_EXPLAIN = 24, SECONDS_TO_EXPLAIN = 24 * 3600 };

/* The base's suites count as broken, so that the report says what was not judged. */
static bool do_without_base(struct compare_task *task, struct experiment *experiment,
                            const struct build_request *base, struct error *err) {
    const struct config *config = base->config;
    size_t count = job_has_config(task->job, base->sha) ? config->suite_count : 0;
    for (size_t i = 0; i < count; i++)
        if (!side_add_broken(task->arena, &experiment->sides[ROLE_BASE], &config->suites[i], NULL,
                             "it cannot be built", err))
            return false;
    return true;
}

/* A build that fails becomes the comparison's error, but for the base of a change. */
static bool build_sides(struct compare_task *task, struct experiment *experiment,
                        struct sides_plan *plan, struct comparison *comparison, struct error *err) {
    struct arena *arena = task->arena;
    struct side *head = &experiment->sides[ROLE_HEAD];
    bool has_head = side_build(arena, task->head, head, err);
    if (has_head && !base_build(experiment, plan, err))
        task->obstacle = OBSTACLE_BASE;
    else if (!has_head || !side_check_headers(&experiment->sides[ROLE_BASE], head, false, err))
        task->obstacle = OBSTACLE_HEAD_BUILD;
    else
        return workloads_read_edits(experiment, plan, err);
    const char *message = arena_text(arena, err->message);
    if (!interrupt_check(err))
        return false;
    if (task->obstacle == OBSTACLE_HEAD_BUILD || !plan->judges_change || task->needs_base)
        return strings_add(arena, &comparison->errors, message, err);
    task->base_fault = message;
    return (message || fail_memory(err)) && do_without_base(task, experiment, &plan->base, err);
}

/* The base's thresholds follow a benchmark to its new name. */
static bool list_renames(struct compare_task *task, const struct trials *trials,
                         struct error *err) {
    struct policy *policy = &task->policy;
    policy->renames = NULL;
    policy->rename_count = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        const struct benchmark *base = trial->of[ROLE_BASE];
        if (!base || text_equal(base->name, trial->name))
            continue;
        struct alias *rename = ARENA_APPEND(task->arena, policy->renames, policy->rename_count);
        if (!rename)
            return fail_memory(err);
        *rename = (struct alias){base->name, trial->name};
    }
    return true;
}

/* Gives each of the base's benchmarks the name under which it meets the head's, in their order. */
static bool list_matched_names(struct experiment *experiment, struct strings *names,
                               struct strings *heads, struct error *err) {
    struct arena *arena = experiment->arena;
    const struct side *base = &experiment->sides[ROLE_BASE];
    struct strings own = {0};
    bool ok = side_names_sorted(arena, base, &own, err) &&
              side_names_sorted(arena, &experiment->sides[ROLE_HEAD], heads, err);
    for (size_t i = 0; ok && i < base->benchmark_count; i++)
        ok = strings_add(arena, names,
                         policy_matched_name(arena, experiment->schedule.policy,
                                             base->benchmarks[i].name, &own, heads),
                         err);
    return ok;
}

/* Of two benchmarks under one name, one would go unjudged. */
static bool check_aliases(struct experiment *experiment, struct error *err) {
    struct strings names = {0}, heads = {0};
    if (!list_matched_names(experiment, &names, &heads, err))
        return false;
    strings_sort(&names);
    for (size_t i = 1; i < names.count; i++)
        if (text_equal(names.items[i - 1], names.items[i]))
            return fail(err, "'aliases' gives two of the base's benchmarks the name '%s': keep one",
                        names.items[i]);
    return true;
}

/* A base with no wick.yml gates nothing, so nothing is removed from it, or broken in it. */
static bool drop_ungated(struct experiment *experiment, struct error *err) {
    struct arena *arena = experiment->arena;
    struct side *base = &experiment->sides[ROLE_BASE];
    struct strings names = {0}, heads = {0};
    if (!list_matched_names(experiment, &names, &heads, err))
        return false;
    base->benchmark_count = 0;
    for (size_t i = 0; i < names.count; i++)
        if (strings_contain_sorted(&heads, names.items[i]))
            base->benchmarks[base->benchmark_count++] = base->benchmarks[i];
    for (size_t i = 0; i < base->broken_count; i++)
        if (!strings_add(arena, &base->notes,
                         arena_format(arena, "the suite '%s' does not run on the base: %s",
                                      base->broken[i].name, base->broken[i].reason),
                         err))
            return false;
    base->broken_count = 0;
    return true;
}

static bool match_sides(struct compare_task *task, struct experiment *experiment,
                        struct sides_plan *plan, struct strings *notes, struct error *err) {
    struct arena *arena = task->arena;
    struct side *base = &experiment->sides[ROLE_BASE];
    if (!machine_probe(arena, &experiment->testbed, err) ||
        (base->config && !base_list(experiment, plan, err)) ||
        !suites_agree(experiment, plan, err) || !workloads_agree(experiment, plan, err) ||
        (plan->judges_change && !check_aliases(experiment, err)) ||
        (plan->judges_change && !job_has_config(task->job, plan->base.sha) &&
         !drop_ungated(experiment, err)) ||
        !experiment_match(experiment, plan->selection, err) ||
        !workloads_mark_unequal(experiment, plan, err))
        return false;
    base_mark_partners(experiment);
    return (!task->request->policy_from_base || list_renames(task, &experiment->trials, err)) &&
           strings_merge(arena, notes, &experiment->notes, err) &&
           strings_merge(arena, notes, &experiment->sides[ROLE_HEAD].notes, err) &&
           strings_merge(arena, notes, &base->notes, err);
}

/* Why the base gave the head nothing to be compared with. NULL if it did, or is not to blame. */
static const char *find_base_fault(const struct experiment *experiment, const char *sha) {
    const struct side *base = &experiment->sides[ROLE_BASE];
    const char *fault = base->broken_count ? base->broken[0].reason : NULL;
    bool head_works = false;
    for (size_t i = 0; i < experiment->trials.count; i++) {
        const struct trial *trial = &experiment->trials.items[i];
        const struct benchmark *old = trial->of[ROLE_BASE], *new = trial->of[ROLE_HEAD];
        if (old && !old->failure && new)
            return NULL;
        head_works |= new && !new->failure;
        if (old && new && !old->was_skipped)
            fault = old->failure;
    }
    if (!fault && !job_has_config(experiment->job, sha))
        fault = "it has none of the benchmarks";
    return head_works ? fault : NULL;
}

static bool list_mended(const struct experiment *experiment, const char **filter,
                        struct error *err) {
    const struct side *base = &experiment->sides[ROLE_BASE];
    struct buffer names = {0};
    for (size_t i = 0; i < experiment->trials.count; i++) {
        const struct trial *trial = &experiment->trials.items[i];
        const struct benchmark *old = trial->of[ROLE_BASE], *new = trial->of[ROLE_HEAD];
        if (new && !new->failure &&
            (old ? old->failure && !old->was_skipped
                 : side_find_broken(base, new) && !side_find_skipped(base, new)))
            buffer_format(&names, "%s\n", trial->name);
    }
    return (!names.size && !names.failed) || (*filter = buffer_finish(&names, experiment->arena)) ||
           fail_memory(err);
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
static void choose_runs(const struct tracking *tracking, bool may_fail,
                        struct comparison *comparison) {
    struct run *head = comparison->head_run;
    if (tracking && (may_fail || !run_first_failure(head))) {
        head->source = SOURCE_RUN;
        head->line = tracking->line;
    }
    if (comparison->head_is_dirty || head->measurements.count == 0)
        comparison->head_run = NULL;
    if (comparison->base_run->measurements.count == 0)
        comparison->base_run = NULL;
}

/* A base that ran with a file which no commit holds must not get that result in its trend. */
static bool drop_uncommitted_base(const struct compare_task *task, const struct strings *borrowed,
                                  struct comparison *comparison, struct error *err) {
    struct strings changed = {0};
    if (comparison->head_is_dirty && borrowed->count &&
        !repo_changed_paths(task->job->repo, task->arena, &changed, err))
        return false;
    strings_sort(&changed);
    for (size_t i = 0; comparison->base_run && i < borrowed->count; i++) {
        if (strings_contain_sorted(&changed, borrowed->items[i])) {
            log_info("the base was given '%s', which is not committed, so its results stay out of "
                     "the history",
                     borrowed->items[i]);
            comparison->base_run = NULL;
        }
    }
    return true;
}

static bool note_open_results(struct arena *arena, const struct schedule *schedule,
                              struct strings *notes, struct error *err) {
    const char *note =
        schedule->stopped_early ? "measuring stopped early, as a regression already blocks; some "
                                  "results are left inconclusive"
        : schedule->ran_out
            ? "gate.budget ran out: raise it, or measure less with --filter or --shard"
            : NULL;
    return !note || strings_add(arena, notes, note, err);
}

static bool note_replacements(struct arena *arena, const struct trials *trials,
                              struct strings *notes, struct error *err) {
    bool ok = true;
    for (const struct trial *it = trials->items; ok && it < trials->items + trials->count; it++)
        if (it->replacement)
            ok = strings_add(arena, notes,
                             arena_format(arena, "'%s' %s", it->name, it->replacement), err);
    return ok;
}

/* Those that the run's benchmarks loaded, with their versions; NULL if they name none. */
static bool list_libraries(struct arena *arena, const struct run *run, const char **list,
                           struct error *err) {
    struct strings seen = {0};
    *list = NULL;
    for (size_t i = 0; i < run->measurements.count; i++) {
        const char *library = run->measurements.items[i].library;
        if (!library || strings_contain(&seen, library))
            continue;
        *list = *list ? arena_format(arena, "%s, %s", *list, library) : library;
        if (!*list || !strings_add(arena, &seen, library, err))
            return fail_memory(err);
    }
    return true;
}

static bool note_libraries(struct arena *arena, struct comparison *comparison, struct error *err) {
    const char *base, *head;
    if (!list_libraries(arena, comparison->base_run, &base, err) ||
        !list_libraries(arena, comparison->head_run, &head, err))
        return false;
    return !base || !head ||
           strings_add(arena, &comparison->notes,
                       text_equal(base, head)
                           ? arena_format(arena, "both sides loaded %s", head)
                           : arena_format(arena, "the base loaded %s; the head, %s", base, head),
                       err);
}

static bool measure(struct compare_task *task, struct experiment *experiment,
                    struct sides_plan *plan, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = task->request;
    const char *base_sha = task->obstacle ? NULL : comparison->base.sha;
    if (request->tracking &&
        !experiment_track(experiment, request->tracking, &task->head, base_sha, err))
        return false;
    if (request->is_release) {
        experiment->schedule.precision = RELEASE_PRECISION;
        experiment->schedule.most_rounds = MOST_RELEASE_ROUNDS;
    }
    if (request->explain_all) {
        experiment->schedule.most_rounds = ROUNDS_TO_EXPLAIN;
        experiment->schedule.seconds = SECONDS_TO_EXPLAIN;
    }
    task->leads.shared_code = plan->edits.product;
    task->leads.may_resize_recipe = plan->edits.may_resize_recipe;
    if (task->leads.shared_code)
        experiment->schedule.false_block_rate /= 2;

    double started = clock_seconds();
    experiment->built_at = file_clock_mark();
    if (!match_sides(task, experiment, plan, &comparison->notes, err) ||
        !experiment_measure(experiment, err))
        return false;
    if (!begin_runs(experiment, comparison, err) ||
        !experiment_judge(experiment, request, comparison, err) ||
        (!request->is_release && !note_libraries(task->arena, comparison, err)))
        return false;
    comparison->seconds = clock_seconds() - started;
    task->leads.leftovers = experiment->leftovers;
    task->head_run = comparison->head_run;
    comparison->testbed = comparison->head_run->testbed;
    if (plan->judges_change && !task->obstacle &&
        (task->base_fault = find_base_fault(experiment, base_sha)))
        task->obstacle = OBSTACLE_BASE;
    if (plan->judges_change && !task->obstacle && !task->is_cross_check &&
        !(unshared_find(experiment, plan, &task->leads.unshared, err) &&
          list_mended(experiment, &task->leads.mended, err)))
        return false;
    choose_runs(experiment->head_is_altered ? NULL : request->tracking, request->is_release,
                comparison);
    return drop_uncommitted_base(task, &experiment->borrowed.paths, comparison, err) &&
           note_replacements(task->arena, &experiment->trials, &comparison->notes, err) &&
           note_open_results(task->arena, &experiment->schedule, &comparison->notes, err);
}

bool task_run(struct compare_task *task, struct build_request base, struct comparison *comparison,
              struct error *err) {
    const struct compare_request *request = task->request;
    double precision = request->precision;
    struct sides_plan plan = {.head = task->head,
                              .base = base,
                              .selection = {task->filter ? task->filter : task->job->filter,
                                            request->shard, request->shard_count},
                              .judges_change = request->judges_change,
                              .policy_from_base = request->policy_from_base,
                              .keeps_own_overlay = task->keeps_own_overlay};
    struct experiment experiment = {.job = task->job,
                                    .arena = task->arena,
                                    .is_gate = request->judges_change,
                                    .schedule = {.config = task->terms,
                                                 .policy = &task->policy,
                                                 .run_id = hash_random(),
                                                 .false_block_rate = task->false_block_rate,
                                                 .ratio_to = precision > 0 ? ROLE_BASE : ROLE_HEAD,
                                                 .precision = precision,
                                                 .ratio_rounds = MOST_PRECISION_ROUNDS,
                                                 .ratio_seconds = task->budget,
                                                 .seconds = task->budget,
                                                 .most_rounds = task->most_rounds}};
    task->obstacle = OBSTACLE_NONE;
    task->head_run = NULL;
    task->leads = (struct leads){0};
    task->policy.acceptances = request->acceptances;
    bool ok = acceptances_load(task->job->repo, task->arena, base.sha, task->head.sha,
                               &task->policy.acceptances, err) &&
              plan_overlay(task->arena, &plan.base, task->terms, task->head.overlay_from, err) &&
              build_sides(task, &experiment, &plan, comparison, err) &&
              (comparison->errors.count || measure(task, &experiment, &plan, comparison, err));
    experiment_close(&experiment);
    return ok;
}

struct comparison comparison_sequel(const struct comparison *comparison, struct commit base) {
    return (struct comparison){.id = hash_random(),
                               .base = base,
                               .head = comparison->head,
                               .head_is_dirty = comparison->head_is_dirty,
                               .paired = true,
                               .measured_at = comparison->measured_at};
}

/* With fewer rounds there is no interval, and noise would ask for a look. Each benchmark is taken
 * to have had an equal part of the time. */
static double share_of_one_cycle(const struct comparison *comparison) {
    double shares = 0, timed = 0;
    for (size_t i = 0; i < comparison->row_count; i++) {
        unsigned rounds = comparison->rows[i].rounds;
        shares += rounds ? fmin(1, (double)CYCLE / rounds) : 0;
        timed += rounds > 0;
    }
    return timed ? shares / timed : 0;
}

struct compare_task task_follow_up(const struct compare_task *task,
                                   const struct comparison *comparison) {
    struct compare_task next = *task;
    next.head.rebuild = false;
    next.needs_base = true;
    next.budget = fmax(task->budget - comparison->seconds,
                       task->budget * fmax(0.25, share_of_one_cycle(comparison)));
    return next;
}

bool comparison_supersede(struct arena *arena, struct comparison *comparison,
                          struct comparison other, size_t kept, const char *note,
                          struct error *err) {
    struct strings notes = {0}, earlier = {comparison->notes.items, kept};
    if (!strings_add(arena, &notes, note, err) || !strings_merge(arena, &notes, &earlier, err) ||
        !strings_merge(arena, &notes, &other.notes, err))
        return false;
    other.notes = notes;
    other.seconds += comparison->seconds;
    *comparison = other;
    return true;
}
