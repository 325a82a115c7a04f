/* Which change points are news. The webhooks remember what they have been told, but a CI job
 * starts with a fresh database, so a change that an earlier job could already see is left out. */
#include "engine/history/news.h"

#include "core/base/log.h"
#include "engine/history/history.h"
#include "engine/history/track.h"
#include "engine/webhook/announce.h"
#include "store/series.h"

/* In points: how far back a change is still news, and how far it may move as points arrive. */
enum { RECENT = 30, NEARBY = 5 };

struct newsroom {
    struct store *store;
    struct arena arena;
    struct history history;
    bool *is_fresh; /* for each commit: it was just measured for the first time */
    struct announced_change *changes;
    size_t change_count;
};

/* The series as the job before this one saw it. Nobody has announced what an import brought. */
static bool look_back(const struct newsroom *room, struct arena *arena, const struct series *now,
                      struct series *then, struct error *err) {
    *then = (struct series){.points = arena_alloc(arena, now->point_count, sizeof *now->points)};
    if (!then->points)
        return fail_memory(err);
    for (size_t i = 0; i < now->point_count; i++)
        if (!room->is_fresh[now->points[i].raw.commit])
            then->points[then->point_count++] = now->points[i];
    if (then->point_count == 0)
        return true;
    const char *own_run;
    return store_last_own_run(room->store, arena,
                              series_commit(&room->history, then, then->point_count - 1)->sha,
                              &own_run, err) &&
           (!own_run || series_find_changes(&room->history, arena, then, err));
}

/* Two steps close together are two pieces of news, not one that has moved. */
static bool is_another_change(const struct series *series, const struct change *change,
                              size_t commit) {
    for (size_t i = 0; i < series->change_count; i++)
        if (&series->changes[i] != change &&
            series->points[series->changes[i].to].raw.commit == commit)
            return true;
    return false;
}

/* The points to which a change may move, both ends included. */
struct surroundings {
    size_t first;
    size_t last;
};

static struct surroundings surroundings_of(const struct series *series,
                                           const struct change *change) {
    size_t last = series->point_count - 1;
    return (struct surroundings){change->to > NEARBY ? change->to - NEARBY : 0,
                                 change->to + NEARBY < last ? change->to + NEARBY : last};
}

bool change_is_recent(const struct series *series, const struct change *change) {
    return change->to + RECENT >= series->point_count;
}

bool change_describe(struct arena *arena, const struct history *history,
                     const struct series *series, const struct change *change,
                     struct announced_change *news, struct error *err) {
    const struct commit *commit = series_commit(history, series, change->to);
    *news = (struct announced_change){.name = series->key.name,
                                      .metric = series->key.metric,
                                      .unit = series->key.unit,
                                      .higher_is_better = series->key.higher_is_better,
                                      .sha = commit->sha,
                                      .subject = commit->subject,
                                      .change = change->change,
                                      .before = change->before,
                                      .after = change->after};
    struct surroundings near = surroundings_of(series, change);
    for (size_t i = near.first; i <= near.last; i++)
        if (!is_another_change(series, change, series->points[i].raw.commit) &&
            !strings_add(arena, &news->nearby, series_commit(history, series, i)->sha, err))
            return false;
    return true;
}

static bool add_if_new(struct newsroom *room, const struct series *now, const struct series *then,
                       const struct change *change, struct error *err) {
    struct surroundings near = surroundings_of(now, change);
    for (size_t i = 0; i < then->change_count; i++) {
        size_t commit = then->points[then->changes[i].to].raw.commit;
        if (commit >= now->points[near.first].raw.commit &&
            commit <= now->points[near.last].raw.commit &&
            (then->changes[i].change > 0) == (change->change > 0) &&
            !is_another_change(now, change, commit))
            return true;
    }
    struct announced_change *news = ARENA_APPEND(&room->arena, room->changes, room->change_count);
    return news ? change_describe(&room->arena, &room->history, now, change, news, err)
                : fail_memory(err);
}

static bool search_series(struct newsroom *room, struct arena *arena, size_t index,
                          struct error *err) {
    struct series now, then;
    if (!room->history.load_series(&room->history, arena, index, &now, err))
        return false;
    if (now.change_count == 0 || !change_is_recent(&now, &now.changes[now.change_count - 1]))
        return true;
    if (!look_back(room, arena, &now, &then, err))
        return false;
    for (size_t i = 0; i < now.change_count; i++)
        if (change_is_recent(&now, &now.changes[i]) &&
            !add_if_new(room, &now, &then, &now.changes[i], err))
            return false;
    return true;
}

/* `*any` says whether one of the commits is on the main branch. */
static bool mark_fresh(struct newsroom *room, const struct strings *shas, bool *any,
                       struct error *err) {
    room->is_fresh = arena_alloc(&room->arena, room->history.commit_count, sizeof(bool));
    if (!room->is_fresh)
        return fail_memory(err);
    *any = false;
    for (size_t i = 0; i < room->history.commit_count; i++) {
        const struct history_commit *commit = &room->history.commits[i];
        if (commit->place != PLACE_MAIN || !strings_contain(shas, commit->commit.sha))
            continue;
        size_t runs;
        if (!store_count_own_runs(room->store, commit->commit.sha, &runs, err))
            return false;
        room->is_fresh[i] = runs == 1;
        *any = true;
    }
    return true;
}

static bool gather_news(struct job *job, struct newsroom *room, const struct strings *shas,
                        struct error *err) {
    bool on_main = false;
    bool ok = job_store(job, &room->store, err) &&
              job_history(job, &room->arena, NULL, &room->history, err) &&
              mark_fresh(room, shas, &on_main, err);
    for (size_t i = 0; ok && on_main && i < room->history.key_count; i++) {
        struct arena arena = {0};
        ok = search_series(room, &arena, i, err);
        arena_release(&arena);
    }
    return ok;
}

void announce_changes_from(struct job *job, const struct strings *shas, const char *link) {
    struct newsroom room = {0};
    const struct config *config;
    struct error err;
    if (!job_config(job, &room.arena, NULL, &config, &err) || !gather_news(job, &room, shas, &err))
        log_warning("cannot look for new change points: %s", err.message);
    else /* also with no news, for what waits in the outbox */
        announce_changes(job, config, room.changes, room.change_count, link);
    arena_release(&room.arena);
}

void announce_new_changes(struct job *job, const char *sha, const char *link) {
    announce_changes_from(job, &(struct strings){(const char *[]){sha, NULL}, 1}, link);
}
