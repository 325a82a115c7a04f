/* job_compare: from two revisions to a recorded verdict. */
#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/acceptances.h"
#include "engine/pipeline/anchor.h"
#include "engine/pipeline/causes.h"
#include "judge/gate.h"
#include "runner/build/overlay.h"

#include <math.h>

/* An anchor that cannot block is not worth the whole budget. */
enum { MOST_ANCHORED_ROUNDS = 100 };

struct contest {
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

static bool resolve(struct contest *contest, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = contest->request;
    struct repo *repo;
    return job_repo(contest->job, &repo, err) &&
           repo_commit(repo, contest->arena, request->base, &comparison->base, err) &&
           repo_commit(repo, contest->arena, request->head ? request->head : "HEAD",
                       &comparison->head, err) &&
           (request->head || repo_is_dirty(repo, &comparison->head_is_dirty, err));
}

/* A pull request is judged by the base's gate. Aliases are the head's, as a rename brings one. */
static bool choose_policy(struct contest *contest, const struct config *base,
                          struct comparison *comparison, struct error *err) {
    const struct policy *head = &contest->head.config->policy;
    contest->policy = contest->request->policy_from_base ? base->policy : *head;
    contest->policy.aliases = head->aliases;
    contest->policy.alias_count = head->alias_count;
    return setting_equal(setting_get(base->top, "gate"),
                         setting_get(contest->head.config->top, "gate")) ||
           !contest->request->policy_from_base ||
           strings_add(contest->arena, &comparison->notes,
                       "the head changes 'gate' in wick.yml; the base's settings were applied",
                       err);
}

static bool load_acceptances(struct contest *contest, const char *base_sha, struct error *err) {
    contest->policy.acceptances = contest->request->acceptances;
    return acceptances_load(contest->job->repo, contest->arena, base_sha, contest->head.sha,
                            &contest->policy.acceptances, err);
}

/* A build that fails becomes the comparison's error. */
static bool build_sides(struct contest *contest, struct duel *duel,
                        const struct build_request *base, struct comparison *comparison,
                        struct error *err) {
    struct arena *arena = contest->arena;
    if (!side_build(arena, contest->head, &duel->head, err))
        contest->obstacle = OBSTACLE_HEAD_BUILD;
    else if (!duel_build_base(arena, duel, base, &contest->head, &comparison->notes, err))
        contest->obstacle = OBSTACLE_BASE_BUILD;
    else
        return true;
    return interrupt_check(err) &&
           strings_add(arena, &comparison->errors, arena_text(arena, err->message), err);
}

static bool keep_run(struct contest *contest, const struct duel *duel, bool is_head,
                     struct comparison *comparison, struct error *err) {
    struct run *run = ARENA_NEW(contest->arena, struct run);
    if (!run)
        return fail_memory(err);
    *run = (struct run){.id = hash_random(),
                        .commit = is_head ? comparison->head : comparison->base,
                        .measured_at = comparison->measured_at,
                        .source = SOURCE_COMPARE,
                        .testbed = comparison->testbed};
    for (size_t i = 0; i < duel->pairs.count; i++) {
        const struct benchmark *benchmark =
            is_head ? duel->pairs.items[i].head : duel->pairs.items[i].base;
        if (benchmark && !benchmark_report(contest->arena, benchmark, &run->measurements, err))
            return false;
    }
    if (run->measurements.count)
        *(is_head ? &comparison->head_run : &comparison->base_run) = run;
    return side_describe_toolchain(contest->arena, is_head ? &duel->head : &duel->base,
                                   &run->testbed, err);
}

static bool measure(struct contest *contest, struct duel *duel, struct comparison *comparison,
                    struct error *err) {
    const struct compare_request *request = contest->request;
    struct arena *arena = contest->arena;
    double started = clock_seconds();
    struct selection selection = {contest->job->filter, request->shard, request->shard_count};
    struct schedule schedule = {.policy = &contest->policy,
                                .config = contest->head.config,
                                .false_block_rate = contest->false_block_rate,
                                .deadline = started + contest->budget,
                                .most_rounds = contest->most_rounds,
                                .precision = request->precision,
                                .random = random_fresh()};
    bool ok = machine_probe(arena, &comparison->testbed, err) &&
              side_describe_toolchain(arena, &duel->head, &comparison->testbed, err) &&
              duel_match(arena, duel, &comparison->testbed, &contest->policy, selection,
                         request->policy_from_base, err) &&
              duel_report_sides(arena, duel, comparison, err) &&
              (request->explain_all ? pairs_inspect(arena, &duel->pairs, err)
                                    : schedule_run(arena, &schedule, &duel->pairs, err)) &&
              report_with_causes(arena, duel, &contest->policy, request, comparison, err) &&
              keep_run(contest, duel, false, comparison, err) &&
              (comparison->head_is_dirty || keep_run(contest, duel, true, comparison, err));
    comparison->seconds = clock_seconds() - started;
    return ok &&
           (!schedule.ran_out ||
            strings_add(arena, &comparison->notes,
                        "gate.budget ran out: raise it, or measure less with --filter or --shard",
                        err));
}

static bool hold_duel(struct contest *contest, const struct build_request *base,
                      struct comparison *comparison, struct error *err) {
    struct duel duel = {0};
    bool ok = load_acceptances(contest, base->sha, err) &&
              build_sides(contest, &duel, base, comparison, err) &&
              (comparison->errors.count || measure(contest, &duel, comparison, err));
    duel_close(&duel);
    return ok;
}

static bool measure_anchored(const struct contest *main, struct comparison *comparison,
                             struct comparison *anchored, struct error *err) {
    struct compare_request request = *main->request;
    struct contest contest = *main;
    struct build_request base;
    bool blocks = main->policy.anchor_blocks;
    request.policy_from_base = false;
    request.skip_causes = request.skip_causes || !blocks;
    contest.request = &request;
    contest.head.rebuild = false;
    contest.most_rounds = blocks ? 0 : MOST_ANCHORED_ROUNDS;
    contest.budget = fmax(main->budget - comparison->seconds, main->budget / 4);
    if (!anchor_policy(main->arena, &main->policy, &contest.policy, err) ||
        !plan_base(main->job, main->arena, anchored->base.sha, &main->head, &base, &anchored->notes,
                   err) ||
        !hold_duel(&contest, &base, anchored, err))
        return false;
    anchored->base_run = anchored->head_run = NULL;
    gate_conclude_part(anchored);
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
static bool compare_with_anchor(const struct contest *contest, struct comparison *comparison,
                                struct error *err) {
    struct arena *arena = contest->arena;
    const char *anchor = contest->policy.anchor;
    struct comparison *anchored = ARENA_NEW(arena, struct comparison);
    if (!anchored)
        return fail_memory(err);
    *anchored = (struct comparison){.id = hash_random(),
                                    .head = comparison->head,
                                    .head_is_dirty = comparison->head_is_dirty,
                                    .paired = true,
                                    .measured_at = comparison->measured_at};
    const char *name;
    if (!anchor_find(contest->job->repo, arena, anchor, comparison->head.sha,
                     comparison->head_is_dirty, &name, &anchored->base, err) ||
        (name && !measure_anchored(contest, comparison, anchored, err)))
        return interrupt_check(err) &&
               strings_add(arena,
                           contest->policy.anchor_blocks ? &comparison->errors : &comparison->notes,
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
static bool drop_uncommitted_base(const struct contest *contest, struct comparison *comparison,
                                  struct error *err) {
    const struct config *config = contest->head.config;
    struct strings changed = {0};
    if (comparison->head_is_dirty && config->overlay.count &&
        !repo_changed_paths(contest->job->repo, contest->arena, &changed, err))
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
static bool note_replaced_files(const struct contest *contest, const struct build_request *base,
                                struct comparison *comparison, struct error *err) {
    struct arena *arena = contest->arena;
    struct strings replaced = {0};
    if (contest->obstacle == OBSTACLE_HEAD_BUILD)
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
                                    contest->obstacle == OBSTACLE_BASE_BUILD
                                        ? "take out of it what the older code cannot build"
                                        : "a slowdown in there cannot show"),
                       err);
}

static bool run_contest(struct contest *contest, struct comparison *comparison, struct error *err) {
    const struct compare_request *request = contest->request;
    struct build_request base;
    if (!resolve(contest, comparison, err) ||
        !plan_head(contest->job, contest->arena,
                   comparison->head_is_dirty ? NULL : comparison->head.sha, &contest->head, err) ||
        !plan_base(contest->job, contest->arena, comparison->base.sha, &contest->head, &base,
                   &comparison->notes, err) ||
        !choose_policy(contest, base.config, comparison, err))
        return false;
    bool has_anchor = contest->policy.anchor && !request->skip_anchor && !request->explain_all;
    contest->budget = request->budget > 0 ? request->budget : contest->policy.budget;
    contest->false_block_rate = FALSE_BLOCK_RATE / fmax(request->shard_count, 1) /
                                (has_anchor && contest->policy.anchor_blocks ? 2 : 1);
    bool is_whole = !contest->job->filter && !request->shard_count && !request->explain_all;
    return hold_duel(contest, &base, comparison, err) &&
           drop_uncommitted_base(contest, comparison, err) &&
           note_replaced_files(contest, &base, comparison, err) &&
           (!is_whole || comparison->errors.count ||
            gate_note_idle_rules(contest->arena, &contest->policy, comparison, err)) &&
           (!has_anchor || contest->obstacle || compare_with_anchor(contest, comparison, err));
}

bool job_compare(struct job *job, struct arena *arena, const struct compare_request *request,
                 struct comparison *comparison, enum compare_obstacle *obstacle,
                 struct error *err) {
    struct contest contest = {.job = job, .arena = arena, .request = request};
    struct store *store = NULL;
    *comparison =
        (struct comparison){.id = hash_random(), .paired = true, .measured_at = clock_unix()};
    /* A store that cannot be opened is better found before the measuring than after it. */
    bool ok = (request->skip_recording ||
               (job_repo(job, &job->repo, err) && job_store(job, &store, err))) &&
              run_contest(&contest, comparison, err);
    if (obstacle)
        *obstacle = contest.obstacle;
    if (ok && (request->shard_count || request->explain_all))
        gate_conclude_part(comparison);
    else if (ok)
        ok = gate_conclude(arena, comparison, err);
    if (!ok || !store || store_add_comparison(store, comparison, err))
        return ok;
    /* The verdict is still worth showing, but must not look like a success. */
    comparison->outcome = OUTCOME_ERROR;
    return strings_add(arena, &comparison->errors,
                       arena_format(arena, "the comparison was not recorded: %s", err->message),
                       err);
}
