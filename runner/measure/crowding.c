/* While neighbours hold every CPU, short threads run one after the other with a lock or without.
 * The kernel's records of their queueing are then the same too, so nothing tells the two apart. */
#include "runner/measure/blind_spots.h"

#include "runner/measure/machine.h"
#include "runner/survey/survey.h"

/* Some seconds in all, to outlast a neighbour's bursts: between them, a lock does show. */
enum { PROBES = 120, MOST_FREE_PROBES = PROBES / 4 };
/* Times that hold queueing are on average this many times the best. */
static const double QUEUEING_SPREAD = 1.25;

static bool seems_to_queue(const struct benchmark *benchmark) {
    const struct measurement *time = benchmark_find(benchmark, METRIC_TIME);
    double mean = stats_mean(time->samples, time->sample_count);
    for (size_t i = 0; i < time->sample_count; i++)
        if (QUEUEING_SPREAD * time->samples[i] < mean)
            return true;
    return false;
}

static bool stays_crowded(bool *is_crowded, struct error *err) {
    unsigned free_count = 0;
    for (unsigned i = 0; i < PROBES && free_count <= MOST_FREE_PROBES; i++) {
        if (!machine_is_crowded(is_crowded, err))
            return false;
        free_count += !*is_crowded;
    }
    *is_crowded = free_count <= MOST_FREE_PROBES;
    return true;
}

bool trials_check_crowding(const struct schedule *schedule, const struct trials *trials,
                           struct error *err) {
    bool is_crowded = false;
    for (struct trial *trial = trials->items; trial < trials->items + trials->count; trial++) {
        const struct benchmark *base = trial->of[ROLE_BASE], *head = trial->of[ROLE_HEAD];
        if (!trial_passes_so_far(schedule, trial, &(struct pairing){0}) || trial->is_untouched ||
            !(trial->is_parallel || head->site->suite->pinning == PIN_NEVER) ||
            !seems_to_queue(base))
            continue;
        if (!is_crowded && !stays_crowded(&is_crowded, err))
            return false;
        if (!is_crowded)
            return true;
        struct subject subject = head->subject;
        subject.sampling = (struct sampling){.samples = CYCLE};
        bool is_old;
        if (!survey_runs_old_code(base->site, head->site, &subject, &is_old, err))
            return false;
        if (!is_old)
            trial->unfairness = "other processes held every CPU, so lost parallelism could not "
                                "show: measure again when they have ended";
    }
    return true;
}
