#include "engine/acceptances.h"

#include "core/base/clock.h"
#include "core/base/log.h"
#include "core/base/text.h"

#include <math.h>

/* Measured amounts are rounded up to this. */
static const double STEP = 0.001;

static bool load_last(struct job *job, struct comparison *last, bool *found, struct error *err) {
    struct store *store;
    struct comparison_entry *entries;
    size_t count;
    if (!job_store(job, &store, err) ||
        !store_list_comparisons(store, &job->arena, 1, &entries, &count, err))
        return false;
    *found = count > 0;
    return !*found || store_load_comparison(store, &job->arena, entries[0].id, last, err);
}

/* A slip in a name would otherwise show only when the gate blocks again. */
static bool check_names(struct arena *arena, const struct comparison *last,
                        const struct strings *patterns, struct error *err) {
    struct strings names = {0};
    for (size_t i = 0; i < last->row_count; i++)
        if (!strings_add(arena, &names, last->rows[i].name, err))
            return false;
    for (size_t i = 0; i < patterns->count && names.count; i++) {
        bool matches = false;
        for (size_t j = 0; j < names.count && !matches; j++)
            matches = benchmark_matches(patterns->items[i], names.items[j]);
        if (!matches)
            return fail(err, "the last comparison has no benchmark '%s': did you mean '%s'?",
                        patterns->items[i], text_nearest(patterns->items[i], names.items));
    }
    return true;
}

static bool is_wanted(const struct accept_request *request, const struct row *row) {
    const struct acceptance *asked = &request->entry;
    if ((asked->metric && !text_equal(asked->metric, row->metric)) ||
        (asked->is_unmeasured && !row_is_unmeasured(row)))
        return false;
    /* What did not block has to be asked for by name. */
    bool is_named = false, matches = request->patterns.count == 0;
    for (size_t i = 0; i < request->patterns.count; i++) {
        is_named = is_named || text_equal(request->patterns.items[i], row->name);
        matches = matches || benchmark_matches(request->patterns.items[i], row->name);
    }
    bool is_doubtful = row->gates && row->verdict == VERDICT_INCONCLUSIVE && row_worsening(row) > 0;
    return (matches && (row_blocks(row) || row_needs_look(row))) || (is_named && is_doubtful);
}

/* What is left of a slowdown after the part that is accepted already; 0 if nothing. */
static double remainder_of(double amount, double accepted) {
    if (accepted >= amount)
        return 0;
    return fmax(0, ceil(((1 + amount) / (1 + accepted) - 1) / STEP - 1e-6) * STEP);
}

/* Adds what the row needs beyond the entries that count already. */
static bool plan_row(struct arena *arena, const struct row *row, struct acceptance entry,
                     struct acceptances counted, struct acceptances *entries, struct error *err) {
    struct limit limit =
        policy_limit(&(struct policy){.acceptances = counted}, row->name, row->metric, true);
    entry.metric = row->metric;
    entry.is_unmeasured = row_is_unmeasured(row);
    entry.amount =
        entry.is_unmeasured
            ? 0
            : remainder_of(entry.amount ? entry.amount : row_worsening(row), limit.ceiling);
    if (entry.is_unmeasured ? limit.waiver != NULL : entry.amount == 0)
        return true;
    entry.pattern = acceptance_pattern(arena, row->name);
    return entry.pattern ? acceptances_add(arena, entries, entry, err) : fail_memory(err);
}

static bool plan_from(struct job *job, const struct accept_request *request,
                      const struct comparison *comparison, struct acceptances *entries,
                      size_t *wanted, struct error *err) {
    struct acceptances counted = *entries;
    if (!acceptances_load(job->repo, &job->arena, comparison->base.sha, NULL, &counted, err))
        return false;
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        if (!is_wanted(request, row))
            continue;
        ++*wanted;
        if (!plan_row(&job->arena, row, request->entry, counted, entries, err))
            return false;
    }
    return true;
}

static bool plan_measured(struct job *job, const struct accept_request *request,
                          const struct comparison *last, struct acceptances *entries,
                          struct error *err) {
    struct commit here;
    size_t wanted = 0;
    if (!check_names(&job->arena, last, &request->patterns, err) ||
        !repo_commit(job->repo, &job->arena, "HEAD", &here, err))
        return false;
    log_info("using the comparison of %s with %s%s, from %s", sha_shorten(last->base.sha).text,
             sha_shorten(last->head.sha).text, last->head_is_dirty ? " and changes" : "",
             clock_format(last->measured_at).text);
    if (!text_equal(here.sha, last->head.sha))
        log_warning("that comparison is not of HEAD (%s)", sha_shorten(here.sha).text);
    if (!plan_from(job, request, last, entries, &wanted, err) ||
        (last->anchored && !plan_from(job, request, last->anchored, entries, &wanted, err)))
        return false;
    return wanted || fail(err,
                          "nothing%s blocked the last comparison: to accept a slowdown seen "
                          "elsewhere, name the benchmark and give --amount",
                          request->patterns.count || request->entry.metric ? " that matches" : "");
}

static bool plan_given(struct job *job, const struct accept_request *request,
                       struct acceptances *entries, struct error *err) {
    struct acceptance entry = request->entry;
    if (!entry.metric && !entry.is_unmeasured)
        entry.metric = METRIC_TIME;
    for (size_t i = 0; i < request->patterns.count; i++) {
        entry.pattern = request->patterns.items[i];
        if (!acceptances_add(&job->arena, entries, entry, err))
            return false;
    }
    return true;
}

bool accepting_plan(struct job *job, const struct accept_request *request,
                    struct acceptances *entries, struct error *err) {
    struct repo *repo;
    struct comparison last;
    bool found;
    *entries = (struct acceptances){0};
    if (!job_repo(job, &repo, err) || !load_last(job, &last, &found, err))
        return false;
    if (request->patterns.count && (request->entry.amount || request->entry.is_unmeasured)) {
        if (found && !check_names(&job->arena, &last, &request->patterns, err))
            log_warning("%s", err->message);
        return plan_given(job, request, entries, err);
    }
    if (!found)
        return fail(err, "no comparison is recorded here: run 'wick compare BASE' first, or name "
                         "the benchmark and give --amount");
    return plan_measured(job, request, &last, entries, err);
}
