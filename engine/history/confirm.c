/* A level that wanders makes steps, so a step is held against paired rounds before it is news. */
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/units.h"
#include "engine/history/news.h"
#include "engine/history/source.h"
#include "engine/stored_comparison.h"
#include "judge/trend/pairs.h"

#include <math.h>

/* In points: how far the search may have misplaced a step. */
enum { LEEWAY = 2 };
static const double BUDGET_SECONDS = 120;

struct span {
    const char *base; /* SHAs; NULL once the step needs no measuring */
    const char *head;
    bool is_dropped;
};

struct confirmer {
    struct job *job;
    const struct history *history;
    struct news *news;
    struct span *spans; /* one for each change */
};

/* NULL unless the comparison has an estimate for it. */
static const struct row *row_of(const struct confirmer *confirmer, struct arena *arena,
                                const struct comparison *comparison, const struct series_key *key) {
    for (const struct row *row = comparison->rows; row < comparison->rows + comparison->row_count;
         row++)
        if (row->estimate.known && !row->data_differs && text_equal(row->metric, key->metric) &&
            text_equal(policy_current_name(arena, &confirmer->history->source->policy, row->name),
                       key->name))
            return row;
    return NULL;
}

static bool ask_store(const struct confirmer *confirmer, const struct announced_change *item,
                      const char *base, const char *head, enum testimony *testimony,
                      struct error *err) {
    struct arena work = {0};
    struct stored_pair pair = {
        .base = base, .head = head, .policy = confirmer->history->source->policy};
    struct run no_base = {0}, no_head = {0};
    struct comparison paired = {0}, rest = {0};
    bool ok = stored_pair_rows(confirmer->job->store, &work, NULL, &pair, &no_base, &no_head,
                               &paired, &rest, err);
    const struct row *row = ok ? row_of(confirmer, &work, &paired, &item->key) : NULL;
    *testimony =
        row ? step_testimony(item->step.change, confirmer->history->threshold, row->estimate)
            : TESTIMONY_OPEN;
    arena_release(&work);
    return ok;
}

/* The points around the step at `at`, as far as no other step lies between them. */
static void find_reach(const struct series *series, size_t at, size_t *first, size_t *last) {
    *first = at > LEEWAY ? at - LEEWAY - 1 : 0;
    *last = at + LEEWAY < series->point_count ? at + LEEWAY : series->point_count - 1;
    for (size_t i = 0; i < series->change_count; i++) {
        size_t other =
            series->changes[i].is_drift ? at : series_point_at(series, series->changes[i].to);
        if (other < at && other > *first)
            *first = other;
        if (other > at && other <= *last)
            *last = other - 1;
    }
}

static bool was_measured_by_wick(const struct series *series, size_t commit) {
    for (size_t i = 0; i < series->results->count; i++) {
        const struct run_facts *run = series->results->items[i].run;
        if (run->commit == commit &&
            !text_starts_with(run->stored->run.source ? run->stored->run.source : "",
                              SOURCE_IMPORT))
            return true;
    }
    return false;
}

/* Stored rounds settle it if they show the step near its place, or rule it out all around. */
static bool examine(const struct confirmer *confirmer, const struct series *series, size_t index,
                    struct error *err) {
    const struct history *history = confirmer->history;
    const struct announced_change *item = &confirmer->news->changes[index];
    size_t first, last, refuted = 0;
    /* Another machine's step cannot be repeated on this one. */
    if (unit_is_exact(item->key.unit) || item->step.machine ||
        !was_measured_by_wick(series, item->step.to))
        return true;
    find_reach(series, series_point_at(series, item->step.to), &first, &last);
    enum testimony own;
    if (!ask_store(confirmer, item, history->commits[item->step.from].commit.sha, item->sha, &own,
                   err))
        return false;
    bool is_confirmed = own == TESTIMONY_CONFIRMS;
    for (size_t i = first; !is_confirmed && i < last; i++) {
        enum testimony testimony;
        if (!ask_store(confirmer, item, series_commit(history, series, i)->sha,
                       series_commit(history, series, i + 1)->sha, &testimony, err))
            return false;
        is_confirmed = testimony == TESTIMONY_CONFIRMS;
        refuted += testimony == TESTIMONY_REFUTES;
    }
    if (!is_confirmed && refuted == last - first)
        confirmer->spans[index].is_dropped = true;
    else if (!is_confirmed)
        confirmer->spans[index] = (struct span){series_commit(history, series, first)->sha,
                                                series_commit(history, series, last)->sha, false};
    return true;
}

static bool is_same(struct span one, struct span other) {
    return text_equal(one.base, other.base) && text_equal(one.head, other.head);
}

/* One comparison for all the steps that have this span. What it cannot measure stays news. */
static bool measure(const struct confirmer *confirmer, struct span span, struct error *err) {
    struct job *job = confirmer->job;
    const struct news *news = confirmer->news;
    struct compare_request request = {.base = span.base,
                                      .head = span.head,
                                      .precision = 1,
                                      .budget = BUDGET_SECONDS,
                                      .skip_anchor = true,
                                      .skip_causes = true,
                                      .skip_recording = true};
    const char *filter = job->filter, *only = NULL;
    bool has_several = false;
    for (size_t i = 0; i < news->count; i++) {
        if (!is_same(confirmer->spans[i], span))
            continue;
        has_several |= only && !text_equal(only, news->changes[i].key.name);
        only = news->changes[i].key.name;
        request.precision = fmin(request.precision, fabs(news->changes[i].step.change) / 4);
    }
    log_info("confirming a change point: %s against %s", sha_shorten(span.head).text,
             sha_shorten(span.base).text);
    struct arena work = {0};
    struct comparison comparison = {0};
    struct error trouble;
    job->filter = has_several ? filter : only;
    if (!job_compare(job, &work, &request, &comparison, NULL, &trouble)) {
        log_warning("cannot confirm it: %s", trouble.message);
        comparison.row_count = 0;
    }
    job->filter = filter;
    for (size_t i = 0; i < news->count; i++) {
        if (!is_same(confirmer->spans[i], span))
            continue;
        const struct announced_change *item = &news->changes[i];
        const struct row *row = row_of(confirmer, &work, &comparison, &item->key);
        confirmer->spans[i] = (struct span){
            .is_dropped = row && step_testimony(item->step.change, confirmer->history->threshold,
                                                row->estimate) != TESTIMONY_CONFIRMS};
    }
    arena_release(&work);
    return interrupt_check(err);
}

bool news_confirm(struct news *news, struct job *job, struct arena *arena,
                  const struct history *history, struct error *err) {
    struct confirmer confirmer = {job, history, news,
                                  arena_alloc(arena, news->count, sizeof *confirmer.spans)};
    bool ok = confirmer.spans || fail_memory(err);
    for (size_t i = 0; ok && i < news->count; i++) {
        struct arena work = {0};
        struct series series;
        ok = history_load_series(history, job->store, &work,
                                 history_find_series(history, &news->changes[i].key), &series,
                                 err) &&
             examine(&confirmer, &series, i, err);
        arena_release(&work);
    }
    for (size_t i = 0; ok && i < news->count; i++)
        ok = !confirmer.spans[i].base || measure(&confirmer, confirmer.spans[i], err);
    if (!ok)
        return false;
    size_t kept = 0, young = 0;
    for (size_t i = 0; i < news->count; i++) {
        const struct announced_change *item = &news->changes[i];
        if (confirmer.spans[i].is_dropped) {
            log_warning(
                "paired rounds do not confirm the step of %s in %s at %s, so it is not announced",
                units_format_change(item->step.change).text, item->key.name,
                sha_shorten(item->sha).text);
            continue;
        }
        young += i < news->young_count;
        news->changes[kept++] = *item;
    }
    *news = (struct news){news->changes, kept, young};
    return true;
}
