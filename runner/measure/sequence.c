/* Another tool runs its benchmarks one after the other in one process, so `get` may find what `put`
 * has stored. wick runs each alone, or beside those that are still open. It would then do other
 * work, and miss a slowdown in that. */
#include "runner/measure/blind_spots.h"

#include "runner/measure/recheck.h"
#include "runner/survey/survey.h"

#include <math.h>

static const double LIFE = 0.016;

static const struct convoy_texts TEXTS = {
    .progress = "in sequence",
    .failure = "on the head alone, it fails when the suite's benchmarks follow each other in one "
               "process",
    .replacement = "is slower after the benchmarks that its tool runs before it: the change is "
                   "that of such runs, and the times are of others. With 'adapter: false' it "
                   "always follows them"};

struct sequence {
    struct convoy convoy;
    bool is_parallel;
    /* Tools go by time, so a benchmark that has become quicker makes more calls, and may leave that
     * much more for a later one to go through. This is the most by which one has. */
    double gain;
};

static bool takes_part(const struct trial *trial) {
    return trial_is_paired(trial, ROLE_BASE) && trial_is_steered(trial) &&
           trial->of[ROLE_HEAD]->site->runs_in_sequence;
}

/* One that blocks already, or cannot, only runs for the sake of the others. */
static bool add(struct arena *arena, const struct schedule *schedule, struct trial *trial,
                struct sequence *sequence, struct error *err) {
    struct recheck check = {.trial = trial};
    bool is_open = trial_passes_so_far(schedule, trial, &check.pairing) &&
                   (!trial->is_untouched || survey_may_differ_late(trial->of[ROLE_HEAD]->site));
    if (!check.pairing.head.count)
        return true;
    struct estimate own = judge_change(check.pairing.base, check.pairing.head);
    if (own.high < 0)
        sequence->gain = fmax(sequence->gain, -own.change / (1 + own.change));
    sequence->is_parallel |= trial->is_parallel;
    recheck_plan(&check, LIFE);
    check.has_ended = !is_open;
    return convoy_add(arena, &sequence->convoy, &check, err);
}

/* Leaves it empty. */
static bool run(struct arena *arena, struct sequence *sequence, double deadline, bool *has_replaced,
                struct error *err) {
    struct convoy *convoy = &sequence->convoy;
    for (size_t i = 0; i < convoy->count; i++) {
        struct limit *limit = &convoy->checks[i]->pairing.limit;
        limit->ceiling = (1 + limit->ceiling) * (1 + sequence->gain) - 1;
    }
    bool ok = true;
    if (convoy->count > 1) {
        int cpu = sequence->is_parallel ? -1 : convoy->checks[0]->trial->of[ROLE_HEAD]->site->cpu;
        ok = convoy_run(arena, convoy, cpu, deadline, &TEXTS, has_replaced, err);
    }
    *sequence = (struct sequence){0};
    return ok;
}

bool trials_run_in_sequence(struct arena *arena, const struct schedule *schedule,
                            const struct trials *trials, double deadline, bool *has_replaced,
                            struct error *err) {
    struct sequence sequence = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < trials->count; i++) {
        struct trial *trial = &trials->items[i];
        if (takes_part(trial))
            ok = (convoy_has_room(&sequence.convoy, trial) ||
                  run(arena, &sequence, deadline, has_replaced, err)) &&
                 add(arena, schedule, trial, &sequence, err);
    }
    return ok && run(arena, &sequence, deadline, has_replaced, err);
}
