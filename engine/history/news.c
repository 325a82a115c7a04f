#include "engine/history/news.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "engine/history/source.h"
#include "engine/history/triage.h"
#include "engine/webhook/announce.h"

/* In points: how far back a step is still recent, and how far it may move as points arrive. */
enum { RECENT = 30, NEARBY = 5 };
enum { YOUNG_SECONDS = 7 * 86400 };

static bool is_young(const struct history *history, const struct change *change) {
    return history->commits[change->to].commit.date >= clock_unix() - YOUNG_SECONDS;
}

static bool is_recent_step(const struct history *history, const struct series *series,
                           const struct change *change) {
    size_t oldest = series->point_count > RECENT ? series->point_count - RECENT : 0;
    return !change->is_drift &&
           (change->to >= series->points[oldest].raw.commit || is_young(history, change));
}

/* NULL if none ends at that commit. */
static const struct change *step_at(const struct series *series, size_t commit) {
    for (size_t i = 0; i < series->change_count; i++)
        if (!series->changes[i].is_drift && series->changes[i].to == commit)
            return &series->changes[i];
    return NULL;
}

/* Lists the commits at which the same step may have been placed before, and says whether
 * `earlier` has it at one of them. */
static bool find_nearby(struct arena *arena, const struct history *history,
                        const struct series *series, const struct series *earlier,
                        const struct change *step, struct strings *nearby, bool *was_seen,
                        struct error *err) {
    size_t at = series_point_at(series, step->to);
    *was_seen = false;
    for (size_t i = at > NEARBY ? at - NEARBY : 0; i <= at + NEARBY && i < series->point_count;
         i++) {
        size_t commit = series->points[i].raw.commit;
        /* Two steps close together are two pieces of news, not one that has moved. */
        if (i != at && step_at(series, commit))
            continue;
        const struct change *seen = earlier ? step_at(earlier, commit) : NULL;
        *was_seen |= seen && seen->verdict == step->verdict;
        if (!strings_add(arena, nearby, history->commits[commit].commit.sha, err))
            return false;
    }
    return true;
}

bool news_add(struct news *news, struct arena *arena, const struct history *history,
              const struct triage_log *log, const struct series *series,
              const struct series *earlier, struct error *err) {
    for (size_t i = 0; i < series->change_count; i++) {
        const struct change *step = &series->changes[i];
        struct strings nearby = {0};
        bool was_seen;
        if (!is_recent_step(history, series, step) ||
            change_state(history, log, series, step) != ALERT_OPEN)
            continue;
        if (!find_nearby(arena, history, series, earlier, step, &nearby, &was_seen, err))
            return false;
        if (was_seen)
            continue;
        struct announced_change *added = ARENA_APPEND(arena, news->changes, news->count);
        if (!added)
            return fail_memory(err);
        if (is_young(history, step)) {
            *added = news->changes[news->young_count];
            added = &news->changes[news->young_count++];
        }
        const struct commit *commit = &history->commits[step->to].commit;
        *added = (struct announced_change){
            series->key,     *step,  commit->sha,
            commit->subject, nearby, commit->tags.count > 0 ? commit->tags.items[0] : NULL};
    }
    return true;
}

/* A CI job starts with a fresh database, whose outbox knows nothing. So a command works out what
 * the one before it saw. */

static bool has_arrived(const struct arrivals *arrivals, const struct history_commit *commit) {
    return commit->place == PLACE_MAIN && strings_contain(&arrivals->shas, commit->commit.sha);
}

/* The history without the new runs, and without what lies beyond the last commit that a command
 * has measured: nobody looks for news after an import or a comparison. */
static bool look_back(struct arena *arena, const struct history *history,
                      const struct arrivals *arrivals, struct history *earlier, struct error *err) {
    struct history_source *source = arena_copy(arena, history->source, 1, sizeof *source);
    bool *is_hidden = arena_alloc(arena, history->run_count, sizeof *is_hidden);
    if (!source || !is_hidden)
        return fail_memory(err);
    size_t looked_until = 0;
    for (size_t i = 0; i < history->run_count; i++) {
        const struct run *run = &source->runs[i].stored->run;
        size_t commit = source->runs[i].commit;
        if (commit == NOWHERE || history->commits[commit].place != PLACE_MAIN)
            continue;
        bool is_own = text_equal(run->source, SOURCE_RUN);
        bool was_looked_at = is_own && run->line == LINE_MAIN && run->measured_at < arrivals->since;
        is_hidden[i] = !was_looked_at && has_arrived(arrivals, &history->commits[commit]);
        if (is_own && !is_hidden[i] && commit >= looked_until)
            looked_until = commit + 1;
    }
    for (size_t i = 0; i < history->run_count; i++)
        is_hidden[i] |= source->runs[i].commit != NOWHERE && source->runs[i].commit >= looked_until;
    source->is_hidden = is_hidden;
    *earlier = *history;
    earlier->source = source;
    return true;
}

static bool search_series(struct news *news, struct arena *arena, struct store *store,
                          const struct history *history, const struct history *earlier,
                          const struct triage_log *log, size_t index, struct error *err) {
    struct arena work = {0};
    struct series now, then;
    bool ok = history_load_series(history, store, &work, index, &now, err);
    bool has_recent_step = false;
    for (size_t i = 0; ok && i < now.change_count; i++)
        has_recent_step |= is_recent_step(history, &now, &now.changes[i]);
    if (has_recent_step)
        ok = history_load_series(earlier, store, &work, index, &then, err) &&
             news_add(news, arena, history, log, &now, &then, err);
    arena_release(&work);
    return ok;
}

static bool gather_news(struct job *job, struct arena *arena, const struct arrivals *arrivals,
                        struct news *news, struct error *err) {
    struct history history, earlier;
    struct triage_log log;
    if (!job_history(job, arena, NULL, &history, err) ||
        !triage_load(job->store, arena, &history, &log, err) ||
        !look_back(arena, &history, arrivals, &earlier, err))
        return false;
    bool is_on_main = false;
    for (size_t i = 0; i < history.commit_count; i++)
        is_on_main |= has_arrived(arrivals, &history.commits[i]);
    for (size_t i = 0; is_on_main && i < history.key_count; i++)
        if (!search_series(news, arena, job->store, &history, &earlier, &log, i, err))
            return false;
    return news_confirm(news, job, arena, &history, err);
}

void announce_news(struct job *job, const struct arrivals *arrivals, const char *link) {
    struct arena arena = {0};
    struct news news = {0};
    const struct config *config;
    struct error err;
    if (!job_config(job, &arena, NULL, &config, &err) ||
        (announce_is_wanted(job, config) && !gather_news(job, &arena, arrivals, &news, &err)))
        log_warning("cannot look for new change points: %s", err.message);
    else /* also with no news, for what waits in the outbox */
        announce_changes(job, config, news.changes, news.count, link);
    arena_release(&arena);
}
