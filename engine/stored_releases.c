#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "engine/history/source.h"
#include "engine/history/track.h"
#include "engine/stored_comparison.h"
#include "judge/judge.h"

/* To a release from the one before it. */
struct release_step {
    struct stored_pair pair;
    struct row *rows; /* one for each of history.keys; NULL if both are one commit */
};

/* Keeps the rows that have a change to show, or will, without what they point to. */
static bool keep_rows(const struct history *history, struct arena *scratch,
                      const struct comparison *part, struct release_step *step, struct error *err) {
    for (size_t i = 0; i < part->row_count; i++) {
        struct row row = part->rows[i];
        if (row.data_differs || (part->paired ? !row.estimate.known : !row_awaits_past(&row)))
            continue;
        struct series_key key = {.name = policy_current_name(scratch, &step->pair.policy, row.name),
                                 .metric = row.metric,
                                 .unit = row.unit};
        if (!key.name)
            return fail_memory(err);
        size_t index = history_find_series(history, &key);
        if (index == history->key_count)
            continue;
        row.name = history->keys[index].name;
        row.metric = history->keys[index].metric;
        row.unit = history->keys[index].unit;
        row.note = row.label = row.short_name = NULL;
        step->rows[index] = row;
    }
    return true;
}

static bool judge_step(const struct history *history, struct store *store, struct arena *arena,
                       struct release_step *step, struct error *err) {
    const struct history_source *source = history->source;
    struct stored_pair *pair = &step->pair;
    step->rows = arena_alloc(arena, history->key_count, sizeof *step->rows);
    if (!step->rows)
        return fail_memory(err);
    /* An old release's damaged file can never be mended, so it must not cost the whole site. */
    struct error damage;
    if (!stored_pair_accept(source->repo, arena, pair, &damage))
        log_warning("nothing counts as accepted in %s: %s", sha_shorten(pair->head).text,
                    damage.message);

    struct arena scratch = {0};
    struct run base, head;
    struct comparison paired = {.paired = true}, rest = {0};
    bool ok = store_load_commit(store, &scratch, pair->base, &base, err) &&
              store_load_commit(store, &scratch, pair->head, &head, err) &&
              stored_pair_rows(store, &scratch, source->filter, pair, &base, &head, &paired, &rest,
                               err) &&
              keep_rows(history, &scratch, &paired, step, err) &&
              keep_rows(history, &scratch, &rest, step, err);
    arena_release(&scratch);
    return ok;
}

static bool was_paired_with(const struct history_source *source, size_t head, size_t base) {
    for (size_t i = source->first_run[head]; i < source->first_run[head + 1]; i++) {
        const struct run_facts *run = source->ordered[i];
        if (run->stored->run.partner.hex[0] && run->reference != NOWHERE &&
            source->timeline.nodes[run->reference].index == base)
            return true;
    }
    return false;
}

/* Without a repository to ask, the main line tells: what is on it does not come from a backport. */
static bool descends_from(const struct history *history, size_t head, size_t base, bool *descends,
                          struct error *err) {
    struct repo *repo = history->source->repo;
    const struct history_commit *newer = &history->commits[head], *older = &history->commits[base];
    if (repo && repo_has_commit(repo, newer->commit.sha) &&
        repo_has_commit(repo, older->commit.sha))
        return release_follows(repo, newer->commit.sha, older->commit.sha, descends, err);
    *descends = newer->place != PLACE_MAIN || (older->place == PLACE_MAIN && base < head);
    return true;
}

bool release_find_base(const struct history *history, size_t index, size_t *base,
                       struct error *err) {
    size_t head = history->releases[index].commit;
    for (*base = index; (*base)-- > 0;) {
        size_t commit = history->releases[*base].commit;
        if (commit == head || was_paired_with(history->source, head, commit))
            return true;
    }
    for (*base = index; (*base)-- > 0;) {
        bool descends;
        if (!descends_from(history, head, history->releases[*base].commit, &descends, err))
            return false;
        if (descends)
            return true;
    }
    *base = index;
    return true;
}

bool releases_compare(const struct history *history, struct store *store, struct arena *arena,
                      struct release_step **steps, struct error *err) {
    *steps = arena_alloc(arena, history->release_count, sizeof **steps);
    if (!*steps)
        return fail_memory(err);
    for (size_t i = 1; i < history->release_count; i++) {
        size_t before;
        if (!release_find_base(history, i, &before, err))
            return false;
        size_t base = history->releases[before].commit, head = history->releases[i].commit;
        (*steps)[i].pair = (struct stored_pair){.base = history->commits[base].commit.sha,
                                                .head = history->commits[head].commit.sha,
                                                .policy = history->source->policy,
                                                .is_release = true};
        if (!interrupt_check(err))
            return false;
        if (base != head && !judge_step(history, store, arena, &(*steps)[i], err))
            return false;
    }
    return true;
}

bool releases_judge(const struct history *history, const struct release_step *steps,
                    struct arena *arena, size_t index, struct series *series, struct error *err) {
    series->release_rows = arena_alloc(arena, history->release_count, sizeof(struct row));
    if (!series->release_rows)
        return fail_memory(err);
    struct stored_past *past = NULL;
    for (size_t i = 0; i < history->release_count; i++) {
        struct row *row = &series->release_rows[i];
        if (steps[i].rows)
            *row = steps[i].rows[index];
        if (!row_awaits_past(row))
            continue;
        if (!past && !stored_past_make(arena, history, series->results, &past, err))
            return false;
        struct shortfall shortfall;
        if (!stored_past_judge(past, arena, &steps[i].pair, row, &shortfall, err))
            return false;
    }
    return true;
}
