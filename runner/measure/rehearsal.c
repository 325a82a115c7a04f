/* After a trial's first processes have shown its pace, the head runs once more under the tracer, to
 * find whether the change has touched it at all. */
#include "runner/measure/round.h"

#include "core/base/text.h"
#include "runner/survey/survey.h"

/* A process that starts slower than this first tries all the benchmarks that go together. If one is
 * touched they get a process each all the same, unless starting those would take this share of the
 * budget. */
static const double QUICK_START_SECONDS = 0.05, STARTING_SHARE = 0.02;

static bool has_same_facts(const struct trial *trial) {
    const struct benchmark *base = trial->of[ROLE_BASE], *head = trial->of[ROLE_HEAD];
    bool same = text_equal(base->subject.name, head->subject.name) &&
                text_equal(base->input, head->input) && base->exact.count == head->exact.count;
    for (size_t i = 0; same && i < head->exact.count; i++) {
        const struct measurement *old = &base->exact.items[i], *new = &head->exact.items[i];
        same = text_equal(old->metric, new->metric) && old->samples[0] == new->samples[0];
    }
    return same;
}

static bool is_candidate(const struct trial *trial) {
    return trial->stage == CHOOSING_BATCH && trial_is_paired(trial, ROLE_BASE) &&
           has_same_facts(trial);
}

/* As long as the search for rare slow calls, which an untouched trial is spared. */
static struct subject plan_subject(const struct round *round, struct trial trial) {
    struct subject subject = trial.of[ROLE_HEAD]->subject;
    subject.sampling = sampling_plan(round, &trial);
    trial.stage = SEEKING_SLOW_CALLS;
    struct sampling search = sampling_plan(round, &trial);
    if (search.samples > subject.sampling.samples)
        subject.sampling = search;
    return subject;
}

/* One process for them all, so none is untouched unless all are. */
static bool rehearse(struct round *round, struct trial *const *trials, size_t count,
                     struct error *err) {
    struct subject *subjects = arena_alloc(&round->scratch, count, sizeof *subjects);
    if (!subjects)
        return fail_memory(err);
    for (size_t i = 0; i < count; i++)
        subjects[i] = plan_subject(round, *trials[i]);
    bool is_untouched;
    if (!survey_is_untouched(trials[0]->of[ROLE_BASE]->site, trials[0]->of[ROLE_HEAD]->site,
                             round->parts->site.cpu, subjects, count, &is_untouched, err))
        return false;
    for (size_t i = 0; is_untouched && i < count; i++) {
        trials[i]->is_untouched = true;
        trials[i]->placement = PLACEMENT_UNTOUCHED;
    }
    return true;
}

bool round_rehearse(struct round *round, struct error *err) {
    struct trial **trials = NULL;
    size_t count = 0;
    for (size_t i = 0; round->schedule->false_block_rate > 0 && i < round->count; i++) {
        if (!is_candidate(round->trials[i]))
            continue;
        struct trial **slot = ARENA_APPEND(&round->scratch, trials, count);
        if (!slot)
            return fail_memory(err);
        *slot = round->trials[i];
    }
    if (count == 0)
        return true;
    double start = trials[0]->of[ROLE_HEAD]->site->start_seconds;
    if (count > 1 && (start == 0 || start >= QUICK_START_SECONDS)) {
        if (!rehearse(round, trials, count, err))
            return false;
        if (trials[0]->is_untouched || start == 0 ||
            start * (double)round->trial_total > STARTING_SHARE * round->schedule->seconds)
            return true;
    }
    for (size_t i = 0; i < count; i++)
        if (!rehearse(round, trials + i, 1, err))
            return false;
    return true;
}
