#include "engine/pipeline/untouched.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"
#include "core/base/log.h"
#include "core/base/text.h"
#include "core/model/masking.h"
#include "engine/pipeline/experiment.h"
#include "runner/survey/survey.h"

#include <math.h>

static const struct sampling BRIEFLY = {.samples = 3, .seconds = 0.02};
/* As for a comparison's long-lived rounds: the benchmarks share the first, and each gets the second
 * at least. */
static const double ALL_LIVES_SECONDS = 0.75, SHORTEST_LIFE = 0.2;
enum { LONG_SAMPLES = 64 };

/* Below, failing only says why the project is measured. */

static bool digest_folder(struct repo *repo, struct arena *arena, const char *sha,
                          struct digest *digest, struct error *err) {
    struct source_files files;
    struct hash hash;
    if (!repo_list_files(repo, arena, sha, &files, err))
        return false;
    hash_begin(&hash);
    for (const struct source_file *file = files.items; file < files.items + files.count; file++) {
        if (!path_within(repo_folder(repo), file->path))
            continue;
        hash_add_text(&hash, file->path);
        hash_add(&hash, &file->kind, sizeof file->kind);
        hash_add_text(&hash, file->id);
    }
    *digest = hash_end(&hash);
    return true;
}

static bool check_folder(struct job *job, struct arena *arena, const char *base, const char *head,
                         struct error *err) {
    struct digest old, new;
    return digest_folder(job->repo, arena, base, &old, err) &&
           digest_folder(job->repo, arena, head, &new, err) &&
           (text_equal(old.hex, new.hex) || fail(err, "its files have changed"));
}

static bool open_side(struct experiment *experiment, enum role role, const char *sha,
                      struct error *err) {
    struct side *side = &experiment->sides[role];
    struct build_request request;
    return plan_head(experiment->job, experiment->arena, sha, &request, err) &&
           side_build(experiment->arena, request, side, err) &&
           side_list(experiment->arena, side, &experiment->testbed, experiment->job->filter, err) &&
           ((side->benchmark_count && !side->broken_count) ||
            fail(err, "not every suite lists its benchmarks"));
}

/* Sets each subject to last that long, at the pace of a run that is not traced. */
static bool prolong(struct arena *arena, struct site *site, struct subject *subjects, size_t count,
                    double life, struct error *err) {
    struct subject **all = arena_alloc(arena, count, sizeof *all);
    struct measurements paces = {0};
    if (!all)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        all[i] = &subjects[i];
    if (!site->suite->kind->observe(site, all, count, arena, &paces, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct measurement *time = measurements_find(&paces, subjects[i].name, METRIC_TIME);
        if (!time || !time->sample_count)
            continue;
        double calls = ceil(1e9 * life / fmax(stats_mean(time->samples, time->sample_count), 0.1));
        double samples = fmin(calls, LONG_SAMPLES);
        subjects[i].batch = (uint64_t)ceil(calls / samples);
        subjects[i].sampling = (struct sampling){.samples = (unsigned)samples, .seconds = life};
    }
    return true;
}

static bool check_subjects(const struct site *base, struct site *head, struct subject *subjects,
                           size_t count, struct error *err) {
    bool is_untouched;
    return survey_is_untouched(base, head, -1, subjects, count, &is_untouched, err) &&
           ((is_untouched && !survey_found_new_code(head)) ||
            fail(err, "suite '%s' may use something that has changed", head->suite->name));
}

/* For trials that one process runs. */
static bool check_group(struct arena *arena, struct trial *first, size_t count, double life,
                        struct error *err) {
    struct trial **trials = arena_alloc(arena, count, sizeof *trials);
    struct subject *subjects = arena_alloc(arena, count, sizeof *subjects);
    if (!trials || !subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        trials[i] = first + i;
    if (!trials_inspect(arena, trials, count, err))
        return false;
    for (size_t i = 0; i < count; i++) {
        if (!trial_is_paired(trials[i], ROLE_BASE))
            return fail(err, "'%s' fails", trials[i]->name);
        subjects[i] = trials[i]->of[ROLE_HEAD]->subject;
        subjects[i].sampling = BRIEFLY;
    }
    struct site *base = first->of[ROLE_BASE]->site, *head = first->of[ROLE_HEAD]->site;
    /* Other kinds run a whole program, which lives as long as it likes. */
    return check_subjects(base, head, subjects, count, err) &&
           (!head->suite->kind->observe_in_turns || !survey_may_differ_late(head) ||
            (prolong(arena, head, subjects, count, life, err) &&
             check_subjects(base, head, subjects, count, err)));
}

static bool check_benchmarks(struct experiment *experiment, struct error *err) {
    struct trials *trials = &experiment->trials;
    if (!trials_match(experiment->arena, experiment->sides,
                      &experiment->sides[ROLE_HEAD].config->policy,
                      (struct selection){.filter = experiment->job->filter}, trials, err))
        return false;
    for (size_t i = 0; i < trials->count; i++)
        if (!trial_is_paired(&trials->items[i], ROLE_BASE))
            return fail(err, "only one side has '%s'", trials->items[i].name);
    for (size_t first = 0, end; first < trials->count; first = end) {
        const struct site *site = trials->items[first].of[ROLE_HEAD]->site;
        for (end = first + 1; end < trials->count && site->measures_together &&
                              trials->items[end].of[ROLE_HEAD]->site == site;)
            end++;
        double life = fmax(SHORTEST_LIFE, ALL_LIVES_SECONDS / (double)trials->count);
        if (!check_group(experiment->arena, trials->items + first, end - first, life, err))
            return false;
    }
    return trials->count || fail(err, "no benchmark is selected");
}

bool job_find_untouched(struct job *job, struct arena *arena, const char *base, const char *head,
                        bool *is_untouched, struct comparison *comparison, struct error *err) {
    struct repo *repo;
    *is_untouched = false;
    if (!job_repo(job, &repo, err))
        return false;
    if (!*repo_folder(repo))
        return true;
    struct arena scratch = {0};
    struct experiment experiment = {.job = job, .arena = &scratch};
    struct error reason;
    *is_untouched = check_folder(job, &scratch, base, head, &reason) &&
                    open_side(&experiment, ROLE_HEAD, head, &reason) &&
                    open_side(&experiment, ROLE_BASE, base, &reason) &&
                    check_benchmarks(&experiment, &reason);
    experiment_close(&experiment);
    arena_release(&scratch);
    if (!*is_untouched) {
        log_info("measuring %s: %s", repo_folder(repo), reason.message);
        return interrupt_check(err);
    }
    *comparison = (struct comparison){
        .id = hash_random(), .paired = true, .measured_at = clock_unix(), .outcome = OUTCOME_PASS};
    return repo_commit(repo, arena, base, &comparison->base, err) &&
           repo_commit(repo, arena, head, &comparison->head, err) &&
           strings_add(arena, &comparison->notes,
                       "the change does not reach this project: its folder, and every file that "
                       "its benchmarks run or read, is the same on both sides",
                       err) &&
           comparison_mask_secrets(arena, comparison, err);
}
