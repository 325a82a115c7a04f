/* One round: a fresh process for each side. */
#include "runner/measure/trial.h"

#include "core/base/clock.h"

#include <math.h>
#include <stdlib.h>

enum {
    FEWEST_SAMPLES = 3,
    /* Rounds start sampling after different numbers of batches, so that a call that is slow every
     * tenth time, say, is met as often as it happens. */
    STARTING_POINTS = 11,
    MOST_SAMPLES = 48,
    FEWEST_TURNS = 5,
    LONGEST_PILOT_TURN = 32,
};

/* Starting and warming a process costs about this, so sampling for less saves little. */
static const double SAMPLING_SECONDS = 5e-3;

/* A turn starts with caches that the other side has used, so the first half of one that has several
 * batches is not sampled. It is made just long enough for the rest to be within this of full speed:
 * the longer it is, the less alike the sides find the machine. */
static const double TOLERATED_COLDNESS = 0.04;
/* A pilot round finds that length, in turns of about this long. If they end too soon to show full
 * speed, longer ones follow. */
static const double PILOT_TURN_SECONDS = 8e-3;
static const double LONGEST_TURN_SECONDS = 40e-3;

/* The benchmarks of a trial that run in this round. */
struct lineup {
    struct benchmark *benchmarks[ROLE_COUNT];
    size_t count;
};

/* A side that cannot be compared with the head gives one round, for its candle. */
static bool takes_part(const struct trial *trial, enum role role) {
    const struct benchmark *benchmark = trial->of[role];
    if (!benchmark || benchmark->failure)
        return false;
    if (trial_is_paired(trial, role))
        return !trial->is_alone;
    return role == ROLE_HEAD || (role == ROLE_BASE && trial->rounds == 0);
}

static struct lineup lineup_of(const struct trial *trial, bool is_reversed) {
    struct lineup lineup = {0};
    for (enum role place = 0; place < ROLE_COUNT; place++) {
        enum role role = is_reversed ? ROLE_COUNT - 1 - place : place;
        if (takes_part(trial, role))
            lineup.benchmarks[lineup.count++] = trial->of[role];
    }
    return lineup;
}

static bool is_paired(const struct trial *trial) {
    return !trial->is_alone &&
           (trial_is_paired(trial, ROLE_BASE) || trial_is_paired(trial, ROLE_REFERENCE));
}

/* Every two rounds have both orders, and a coin says which comes first. */
static bool is_reversed(const struct digest *run_id, unsigned round) {
    struct random coin = {strtoull(run_id->hex + sizeof run_id->hex / 2, NULL, 16) + round / 2};
    return (random_next(&coin) ^ round) & 1;
}

/* All sides get the same, which suits the slowest. */
static struct benchmark hardest_of(struct lineup lineup) {
    struct benchmark hardest = {0};
    for (size_t i = 0; i < lineup.count; i++) {
        const struct benchmark *benchmark = lineup.benchmarks[i];
        if (i == 0 || benchmark->site->suite->timeout < hardest.site->suite->timeout)
            hardest.site = benchmark->site;
        hardest.sample_seconds = fmax(hardest.sample_seconds, benchmark->sample_seconds);
        if (benchmark->doublings > hardest.doublings)
            hardest.doublings = benchmark->doublings;
    }
    return hardest;
}

static struct sampling plan_sampling(const struct trial *trial,
                                     const struct round_request *request) {
    struct benchmark hardest = hardest_of(lineup_of(trial, false));
    unsigned warmup = benchmark_warmup(&hardest);
    if (!is_paired(trial))
        return (struct sampling){
            .warmup = warmup,
            .samples = benchmark_affordable_samples(&hardest, request->alone_samples)};

    double seconds = fmax(hardest.sample_seconds, 1e-9);
    double samples = fmin(SAMPLING_SECONDS / seconds, MOST_SAMPLES) * benchmark_patience(&hardest);
    unsigned turn = trial->turn;
    /* Such turns warm themselves, so more patience would add nothing. */
    if (turn > 1) {
        samples = trial->stage == RECORDING ? samples / benchmark_patience(&hardest) : 0;
        samples = turn * fmax(FEWEST_TURNS, ceil(samples / turn));
        warmup = (unsigned)(warmup / benchmark_patience(&hardest));
    }
    double starts = fmin(fmax(STARTING_POINTS, turn + 1), 1 + request->most_seconds / seconds);
    warmup += trial->rounds % benchmark_affordable_samples(&hardest, (unsigned)starts);
    return (struct sampling){
        .warmup = warmup,
        .samples = benchmark_affordable_samples(&hardest, (unsigned)fmax(samples, FEWEST_SAMPLES)),
        .turn = turn};
}

static bool observe_one_by_one(struct arena *arena, struct arena *scratch,
                               const struct round_request *request, bool reversed,
                               struct sampling sampling, struct error *err) {
    struct benchmark **benchmarks = arena_alloc(scratch, request->count, sizeof *benchmarks);
    if (!benchmarks)
        return fail_memory(err);
    for (enum role place = 0; place < ROLE_COUNT; place++) {
        enum role role = reversed ? ROLE_COUNT - 1 - place : place;
        size_t present = 0;
        for (size_t i = 0; i < request->count; i++)
            if (takes_part(request->trials[i], role))
                benchmarks[present++] = request->trials[i]->of[role];
        if (!benchmarks_observe(arena, scratch, benchmarks, present, sampling, err))
            return false;
    }
    return true;
}

/* Each side chooses its own batch at first. From then on all use the smallest. A round in which
 * they differed is not kept, and nor is one that the sides could have spent in turns. */
static bool agree_on_batch(struct trial *trial, struct lineup lineup) {
    uint64_t smallest = UINT64_MAX;
    bool agreed = true, take_turns = true, is_sliced = false;
    for (size_t i = 0; i < lineup.count; i++) {
        const struct subject *subject = &lineup.benchmarks[i]->subject;
        agreed &= subject->batch == lineup.benchmarks[0]->subject.batch;
        take_turns &= subject->sharing != SHARING_NONE;
        is_sliced |= subject->sharing == SHARING_SLICES;
        smallest = subject->batch < smallest ? subject->batch : smallest;
    }
    for (size_t i = 0; i < lineup.count; i++) {
        struct benchmark *benchmark = lineup.benchmarks[i];
        if (benchmark->subject.batch)
            benchmark->sample_seconds *= (double)smallest / (double)benchmark->subject.batch;
        benchmark->subject.batch = smallest;
    }
    trial->stage = take_turns ? CHOOSING_TURN : RECORDING;
    if (take_turns) {
        double fitting = is_sliced ? 0 : PILOT_TURN_SECONDS / hardest_of(lineup).sample_seconds;
        trial->turn = fitting < 0.5 ? 1 : 2;
        while (trial->turn < LONGEST_PILOT_TURN && 2 * trial->turn <= fitting)
            trial->turn *= 2;
    }
    return agreed && !take_turns;
}

/* How much slower the pilot's turns were, in what a turn of `length` samples, than at their end. */
static double coldness(const struct measurement *time, unsigned pilot, unsigned length) {
    double ratios[FEWEST_TURNS];
    size_t turns = 0, ending = (pilot + 3) / 4;
    for (; turns < FEWEST_TURNS && (turns + 1) * pilot <= time->sample_count; turns++) {
        const double *samples = time->samples + turns * pilot;
        ratios[turns] = stats_mean(samples + length / 2, length - length / 2) /
                        fmax(stats_mean(samples + pilot - ending, ending), 1e-9);
    }
    return stats_median(ratios, turns) - 1;
}

/* Sides that fail when they run together, and did not when they ran apart, run apart again. */
static void choose_turn(struct trial *trial, struct lineup lineup) {
    unsigned pilot = trial->turn, length = 1;
    bool have_clashed = false;
    for (size_t i = 0; i < lineup.count; i++) {
        struct benchmark *benchmark = lineup.benchmarks[i];
        have_clashed |= benchmark->failure != NULL;
        while (!benchmark->failure && length < pilot &&
               coldness(benchmark->latest.items, pilot, length) > TOLERATED_COLDNESS)
            length *= 2;
        benchmark->failure = NULL;
    }
    bool can_lengthen = pilot < LONGEST_PILOT_TURN &&
                        2 * pilot * hardest_of(lineup).sample_seconds <= LONGEST_TURN_SECONDS;
    if (!have_clashed && length > 1 && length == pilot && can_lengthen) {
        trial->turn = 2 * pilot;
        return;
    }
    trial->turn = have_clashed ? 0 : length;
    trial->stage = RECORDING;
}

static void drop_cold_samples(struct measurement *time, unsigned turn) {
    size_t kept = 0;
    for (size_t i = 0; i < time->sample_count; i++)
        if (i % turn >= turn / 2)
            time->samples[kept++] = time->samples[i];
    if (kept)
        time->sample_count = kept;
}

static bool conclude_round(struct arena *arena, struct trial *trial, struct lineup lineup,
                           struct error *err) {
    if (trial->stage == CHOOSING_TURN) {
        choose_turn(trial, lineup);
        return true;
    }
    size_t started = lineup.count;
    lineup = lineup_of(trial, false);
    /* Once one has dropped out, the others no longer took turns. */
    if (trial->turn && lineup.count < started && is_paired(trial))
        return true;
    if (trial->stage == CHOOSING_BATCH && is_paired(trial) && !agree_on_batch(trial, lineup))
        return true;
    for (size_t i = 0; i < lineup.count; i++) {
        if (trial->turn && !trial->is_alone)
            drop_cold_samples(lineup.benchmarks[i]->latest.items, trial->turn);
        if (!benchmark_keep_round(arena, lineup.benchmarks[i], err))
            return false;
    }
    trial->rounds++;
    return true;
}

bool round_run(struct arena *arena, const struct round_request *request, struct error *err) {
    const struct trial *first = request->trials[0];
    bool reversed = is_reversed(request->run_id, first->rounds);
    struct lineup lineup = lineup_of(first, reversed);
    struct sampling sampling = plan_sampling(first, request);
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (first->of[role])
            first->of[role]->site->layout = first->rounds;

    struct arena scratch = {0};
    double start = clock_seconds();
    bool ok = sampling.turn ? benchmarks_observe_in_turns(arena, &scratch, lineup.benchmarks,
                                                          lineup.count, sampling, err)
                            : observe_one_by_one(arena, &scratch, request, reversed, sampling, err);
    double seconds = clock_seconds() - start;
    for (size_t i = 0; ok && i < request->count; i++) {
        struct trial *trial = request->trials[i];
        trial->quickest_round = trial->rounds ? fmin(trial->quickest_round, seconds) : seconds;
        ok = conclude_round(arena, trial, lineup, err);
    }
    arena_release(&scratch);
    return ok;
}
