#include "engine/history/track.h"

#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/base/units.h"

#include <math.h>
#include <string.h>

/* A commit near the threshold would use up any budget, and a search meets several. */
static const double STEP_BUDGET_SECONDS = 60;

struct probe {
    const char *sha;
    bool tried;
    bool measured;
    struct row row; /* against the good end */
};

struct search {
    struct job *job;
    struct arena *arena;
    const struct bisect_request *request;
    struct bisection *result;
    struct probe *probes; /* the good end, then the first parents up to the bad end */
    size_t last;
    struct row target;
};

static bool compare(struct search *search, size_t base, size_t head, double budget,
                    struct comparison *comparison, struct error *err) {
    struct compare_request request = {
        .base = search->probes[base].sha,
        .head = search->probes[head].sha,
        .budget = search->request->budget > 0 ? search->request->budget : budget,
        .skip_anchor = true,
        .skip_causes = true,
        .skip_recording = true,
    };
    search->result->comparisons++;
    return job_compare(search->job, search->arena, &request, comparison, NULL, err);
}

/* An accepted slowdown is still a slowdown. */
static bool is_worse(const struct row *row) {
    return row->verdict == VERDICT_REGRESSED || row->verdict == VERDICT_ACCEPTED;
}

/* Compares the target alone. `*row` has no estimate when either side cannot be measured. */
static bool compare_target(struct search *search, size_t base, size_t head, struct row *row,
                           struct error *err) {
    struct comparison comparison = {0};
    struct error trouble = {"it lacks the benchmark, or has other data for it"};
    struct error failure;
    const char *filter = search->job->filter;
    search->job->filter = search->target.name;
    bool compared = compare(search, base, head, STEP_BUDGET_SECONDS, &comparison, &failure);
    search->job->filter = filter;
    if (!compared)
        trouble = failure;
    else if (comparison.errors.count > 0)
        error_set(&trouble, "%s", comparison.errors.items[0]);

    *row = (struct row){0};
    for (size_t i = 0; compared && i < comparison.row_count; i++) {
        const struct row *candidate = &comparison.rows[i];
        if (text_equal(candidate->name, search->target.name) &&
            text_equal(candidate->metric, search->target.metric))
            *row = *candidate;
    }
    if (row->verdict == VERDICT_FAILED && row->note)
        error_set(&trouble, "%s", row->note);
    if (!interrupt_check(err))
        return false;

    struct short_sha from = sha_shorten(search->probes[base].sha);
    struct short_sha to = sha_shorten(search->probes[head].sha);
    if (row->estimate.known)
        log_info("%s against %s: %s, %s", to.text, from.text,
                 units_format_change(row->estimate.change).text, verdict_name(row->verdict));
    else
        log_warning("skipping %s: %.*s", to.text, (int)strcspn(trouble.message, "\n"),
                    trouble.message);
    return true;
}

/* The commit nearest the middle that is not known to be unusable; 0 when there is none. */
static size_t choose_probe(const struct search *search, size_t good, size_t bad) {
    size_t best = 0;
    double middle = (double)(good + bad) / 2;
    for (size_t i = good + 1; i < bad; i++)
        if ((!search->probes[i].tried || search->probes[i].measured) &&
            (best == 0 || fabs((double)i - middle) < fabs((double)best - middle)))
            best = i;
    return best;
}

/* Narrows [*good, *bad] to where the target first gets worse: by the gate's threshold, or with
 * `by_half`, by half of all it loses. A commit that is too close to call counts as good, since
 * the answer is confirmed by a comparison of its own. */
static bool narrow(struct search *search, bool by_half, size_t *good, size_t *bad,
                   struct error *err) {
    *good = 0;
    *bad = search->last;
    for (size_t next; (next = choose_probe(search, *good, *bad)) != 0;) {
        struct probe *probe = &search->probes[next];
        if (!probe->tried && !compare_target(search, 0, next, &probe->row, err))
            return false;
        probe->tried = true;
        probe->measured = probe->row.estimate.known;
        bool slow = by_half ? row_worsening(&probe->row) > row_worsening(&search->target) / 2
                            : is_worse(&probe->row);
        if (probe->measured)
            *(slow ? bad : good) = next;
    }
    return true;
}

static bool answer(struct search *search, enum bisection_answer kind, size_t good, size_t bad,
                   const struct row *row, struct error *err) {
    struct bisection *result = search->result;
    struct repo *repo = search->job->repo;
    result->answer = kind;
    result->row = *row;
    for (size_t i = good + 1; i < bad; i++)
        if (search->probes[i].tried && !search->probes[i].measured &&
            !strings_add(search->arena, &result->skipped, search->probes[i].sha, err))
            return false;
    return repo_commit(repo, search->arena, search->probes[good].sha, &result->good, err) &&
           repo_commit(repo, search->arena, search->probes[bad].sha, &result->bad, err);
}

/* Where small losses add up, the commit that tips them over the threshold is not to blame. There
 * may still be a large step later, which the second pass finds. */
static bool find_step(struct search *search, struct error *err) {
    size_t refuted = 0, doubted_good = 0, doubted_bad = 0;
    struct row doubted = {0};
    for (int pass = 0; pass < 2; pass++) {
        size_t good, bad;
        if (!narrow(search, pass == 1, &good, &bad, err))
            return false;
        if (bad == refuted)
            break;
        struct row step = search->probes[bad].row;
        if (good > 0 && !compare_target(search, good, bad, &step, err))
            return false;
        /* Two commits that cannot be built as a pair were each still compared with the good end. */
        if (!step.estimate.known)
            step = search->probes[bad].row;
        if (is_worse(&step))
            return answer(search, bad == good + 1 ? BISECTION_COMMIT : BISECTION_RANGE, good, bad,
                          &step, err);
        if (step.verdict == VERDICT_INCONCLUSIVE) {
            doubted = step;
            doubted_good = good;
            doubted_bad = bad;
        }
        refuted = bad;
    }
    /* A step that was too close to call is no evidence of a gradual loss. */
    if (doubted_bad > 0)
        return answer(search, BISECTION_INCONCLUSIVE, doubted_good, doubted_bad, &doubted, err);
    return answer(search, BISECTION_GRADUAL, 0, search->last, &search->target, err);
}

static bool outranks(const struct row *row, const struct row *other) {
    return !other ||
           (row->gates != other->gates ? row->gates : row_worsening(row) > row_worsening(other));
}

static bool search_between_ends(struct search *search, struct error *err) {
    struct comparison ends;
    if (!compare(search, 0, search->last, 0, &ends, err))
        return false;
    if (ends.errors.count > 0)
        return fail(err, "cannot compare the two ends: %s", ends.errors.items[0]);

    const char *metric = search->request->metric;
    const struct row *worst = NULL, *doubtful = NULL, *failed = NULL;
    size_t compared = 0, worse = 0;
    for (const struct row *row = ends.rows; row < ends.rows + ends.row_count; row++) {
        if (row->verdict == VERDICT_FAILED)
            failed = row;
        if (!text_matches(metric, row->metric))
            continue;
        compared += row->estimate.known;
        worse += is_worse(row);
        if (is_worse(row) && outranks(row, worst))
            worst = row;
        if (row->verdict == VERDICT_INCONCLUSIVE && (row->gates || metric) &&
            outranks(row, doubtful))
            doubtful = row;
    }
    if (!worst && failed)
        return fail(err, "cannot compare the two ends: '%s' failed: %s", failed->name,
                    failed->note ? failed->note : "it gave no result");
    if (compared == 0)
        return fail(err, "the two ends have no comparable result: check --filter and --metric");
    if (!worst)
        return answer(search, doubtful ? BISECTION_INCONCLUSIVE : BISECTION_NO_DIFFERENCE, 0,
                      search->last, doubtful ? doubtful : &(struct row){0}, err);

    search->target = search->probes[search->last].row = *worst;
    search->result->others = worse - 1;
    log_info("following the %s of %s (%s) through %zu commits", worst->metric, worst->name,
             units_format_change(worst->estimate.change).text, search->last);
    return find_step(search, err);
}

static bool list_probes(struct search *search, struct error *err) {
    const struct bisect_request *request = search->request;
    struct repo *repo;
    struct commit good;
    struct strings line;
    const char *shared;
    if (!job_repo(search->job, &repo, err) ||
        !repo_commit(repo, search->arena, request->good, &good, err) ||
        !repo_first_parents(repo, search->arena, good.sha, request->bad, &line, err) ||
        !repo_merge_base(repo, search->arena, good.sha, request->bad, &shared, err))
        return false;
    if (line.count == 0)
        return fail(err, "there is no commit after '%s' up to '%s': the good one comes first",
                    request->good, request->bad);
    if (!text_equal(shared, good.sha))
        return fail(err, "'%s' is no ancestor of '%s': %s%s", request->good, request->bad,
                    shared ? "start from where they part, " : "fetch the commits between them",
                    shared ? sha_shorten(shared).text : "");

    search->last = line.count;
    search->probes = arena_alloc(search->arena, line.count + 1, sizeof *search->probes);
    if (!search->probes)
        return fail_memory(err);
    for (size_t i = 0; i <= line.count; i++)
        search->probes[i].sha = i == 0 ? good.sha : line.items[i - 1];
    return true;
}

bool bisect(struct job *job, struct arena *arena, const struct bisect_request *request,
            struct bisection *bisection, struct error *err) {
    *bisection = (struct bisection){0};
    struct search search = {.job = job, .arena = arena, .request = request, .result = bisection};
    return list_probes(&search, err) && search_between_ends(&search, err);
}
