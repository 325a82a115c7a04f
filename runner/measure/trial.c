#include "runner/measure/trial.h"

#include "core/base/text.h"
#include "core/model/samples.h"
#include "judge/judge.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static int by_name(const void *left, const void *right) {
    return strcmp((*(struct trial *const *)left)->name, (*(struct trial *const *)right)->name);
}

static bool index_trials(struct arena *arena, struct trials *trials, struct error *err) {
    trials->by_name = arena_alloc(arena, trials->count, sizeof *trials->by_name);
    if (!trials->by_name)
        return fail_memory(err);
    for (size_t i = 0; i < trials->count; i++)
        trials->by_name[i] = &trials->items[i];
    qsort(trials->by_name, trials->count, sizeof *trials->by_name, by_name);
    return true;
}

struct trial *trials_find(const struct trials *trials, const char *name) {
    const struct trial *key = &(struct trial){.name = name};
    struct trial **found = bsearch(&key, trials->by_name, trials->count, sizeof key, by_name);
    return found ? *found : NULL;
}

/* `all` has a trial for each of the head's benchmarks, and room for each of the base's. */
static bool join_side(struct arena *arena, struct side sides[ROLE_COUNT], enum role role,
                      const struct policy *policy, struct trials *all, struct error *err) {
    const struct trials heads = {all->items, sides[ROLE_HEAD].benchmark_count, all->by_name};
    struct strings own_names = {0}, head_names = {0};
    if (!side_names_sorted(arena, &sides[role], &own_names, err) ||
        !side_names_sorted(arena, &sides[ROLE_HEAD], &head_names, err))
        return false;
    for (size_t i = 0; i < sides[role].benchmark_count; i++) {
        struct benchmark *benchmark = &sides[role].benchmarks[i];
        const char *name =
            policy_matched_name(arena, policy, benchmark->name, &own_names, &head_names);
        if (!name)
            return fail_memory(err);
        struct trial *trial = trials_find(&heads, name);
        if (trial)
            trial->of[role] = benchmark;
        else if (role == ROLE_BASE)
            all->items[all->count++] = (struct trial){.name = name, .of[ROLE_BASE] = benchmark};
    }
    return true;
}

static bool is_broken_on(const struct side *side, const struct benchmark *benchmark) {
    for (size_t i = 0; i < side->broken_count; i++) {
        const struct broken_suite *broken = &side->broken[i];
        const char *variant = strrchr(benchmark->name, '@');
        if (text_equal(broken->suite->name, benchmark->site->suite->name) &&
            (!broken->variant || (variant && text_equal(variant + 1, broken->variant))))
            return true;
    }
    return false;
}

/* By the name alone, so that shards agree even if their machines list different benchmarks. */
static bool is_in_shard(const char *name, struct selection selection) {
    if (selection.shard_count == 0)
        return true;
    struct digest digest = hash_bytes(name, strlen(name));
    digest.hex[8] = '\0';
    return strtoul(digest.hex, NULL, 16) % selection.shard_count == selection.shard - 1;
}

bool trials_match(struct arena *arena, struct side sides[ROLE_COUNT], const struct policy *policy,
                  struct selection selection, struct trials *trials, struct error *err) {
    struct side *base = &sides[ROLE_BASE], *head = &sides[ROLE_HEAD];
    size_t room = head->benchmark_count + base->benchmark_count;
    *trials = (struct trials){.items = arena_alloc(arena, room, sizeof *trials->items),
                              .count = head->benchmark_count};
    if (!trials->items)
        return fail_memory(err);
    for (size_t i = 0; i < head->benchmark_count; i++)
        trials->items[i] =
            (struct trial){.name = head->benchmarks[i].name, .of[ROLE_HEAD] = &head->benchmarks[i]};
    if (!index_trials(arena, trials, err) ||
        !join_side(arena, sides, ROLE_BASE, policy, trials, err) ||
        !join_side(arena, sides, ROLE_REFERENCE, policy, trials, err))
        return false;

    size_t kept = 0;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        bool is_orphan = !trial->of[ROLE_HEAD] && is_broken_on(head, trial->of[ROLE_BASE]);
        if (!is_orphan && benchmark_matches(selection.filter, trial->name) &&
            is_in_shard(trial->name, selection))
            trials->items[kept++] = *trial;
    }
    trials->count = kept;
    return index_trials(arena, trials, err);
}

bool trials_inspect(struct arena *arena, struct trial *const *trials, size_t count,
                    struct error *err) {
    struct benchmark **benchmarks = arena_alloc(arena, count, sizeof *benchmarks);
    bool ok = benchmarks || fail_memory(err);
    for (enum role role = 0; ok && role < ROLE_COUNT; role++) {
        for (size_t i = 0; i < count; i++)
            benchmarks[i] = trials[i]->of[role];
        ok = !benchmarks[0] || benchmarks_inspect(arena, benchmarks, count, err);
    }
    return ok;
}

bool trial_is_paired(const struct trial *trial, enum role role) {
    const struct benchmark *head = trial->of[ROLE_HEAD], *other = trial->of[role];
    return role != ROLE_HEAD && head && other && !head->failure && !other->failure;
}

static void relate(struct measurement *own, const struct measurement *reference, bool is_base) {
    if (!reference || !text_equal(own->unit, reference->unit))
        return;
    bool is_untouched = is_base && own->placement == PLACEMENT_UNTOUCHED;
    double ratio = own->rounds.count ? judge_ratio(reference->rounds, own->rounds, is_untouched)
                                     : 1 + relative_change(reference->samples[0], own->samples[0]);
    if (!isfinite(ratio) || ratio <= 0 || !own->rounds.count != !reference->rounds.count)
        return;
    own->reference_ratio = own->rounds.count ? sample_shorten(ratio, 7) : ratio;
    if (!is_base)
        own->reference_rounds = reference->rounds;
}

/* Rounds that met no other side add nothing to the samples. */
static void drop_lone_rounds(const struct trial *trial, struct measurement *own) {
    size_t met = 0;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (trial_is_paired(trial, role) && trial->of[role]->rounds > met)
            met = trial->of[role]->rounds;
    if (own->rounds.count > met)
        own->rounds.count = met;
}

bool trials_record(struct arena *arena, const struct trials *trials, const struct side *side,
                   enum role role, enum role reference, struct run *run, struct error *err) {
    struct measurements *out = &run->measurements;
    for (size_t i = 0; i < trials->count; i++) {
        const struct trial *trial = &trials->items[i];
        size_t first = out->count;
        if (trial->of[role] &&
            !benchmark_report(arena, trial->of[role], side->config->samples, out, err))
            return false;
        for (size_t k = first; k < out->count; k++) {
            struct measurement *own = &out->items[k];
            if (text_equal(own->metric, METRIC_TIME))
                own->placement = trial->placement;
            /* A base that is also the reference has its rounds in its own run. */
            if (role == ROLE_HEAD && trial_is_paired(trial, reference) &&
                inputs_agree(own->input, trial->of[reference]->input))
                relate(own, benchmark_find(trial->of[reference], own->metric),
                       reference == ROLE_BASE);
            drop_lone_rounds(trial, own);
        }
    }
    for (size_t i = 0; i < side->broken_count; i++) {
        struct benchmark broken = {.name = side->broken[i].name, .failure = side->broken[i].reason};
        if (!benchmark_report(arena, &broken, 0, out, err))
            return false;
    }
    return true;
}

struct random schedule_random(const struct schedule *schedule, unsigned number) {
    const struct digest *id = &schedule->run_id;
    return (struct random){strtoull(id->hex + sizeof id->hex / 2, NULL, 16) + number};
}
