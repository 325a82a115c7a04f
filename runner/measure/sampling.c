/* How long a round's processes warm up, sample and hold the CPU, and the rounds that find out. */
#include "runner/measure/round.h"

#include <math.h>
#include <string.h>

enum {
    FEWEST_SAMPLES = 3,
    /* A round holds this many batches, and rounds start at different ones, so that a call that is
     * slow every tenth time, say, is met as often as it happens. */
    SHORTEST_WINDOW = 10,
    FEWEST_STARTS = 3,
    /* Once a round has shown no such call, the fewest samples do, for as many rounds as every
     * verdict needs. What is still open after those is noisy, and whole windows serve it better. */
    BRIEF_ROUNDS = 2 * CYCLE,
    LONGEST_STRETCH = 16,
    /* Slow calls are made less often if that lets this many processes of each benchmark fit. */
    PROCESSES_TO_FIT = 64,
    FEWEST_TURNS = 3,
    LONGEST_WHOLE_TURN = 4, /* of those that are sampled from their first batch */
    FIRST_PILOT_TURN = 16,
    LONGEST_PILOT_TURN = 32,
    /* Long turns are noisy, so a pilot that asks for more than the one length is run again, with
     * the other number of turns. */
    UNQUESTIONED_TURN = 2,
    THOROUGH_TURNS = 8,
};

/* Branch predictors and clock speeds take about this long to settle in a new process. A cold call
 * that is longer has done the job by itself. */
static const double SETTLING_SECONDS = 1.5e-3;
/* Nothing cancels a cold start in a candle. */
static const double CANDLE_SETTLING_SECONDS = 4e-3;
/* Starting and warming a process costs about this, so sampling for less saves little. */
static const double SAMPLING_SECONDS = 3e-3;

/* A turn starts with caches that the other side has used. It is made just long enough for what is
 * sampled to be within this of full speed: the longer it is, the less alike the sides find the
 * machine. */
static const double TOLERATED_COLDNESS = 0.04;
/* A pilot round finds that length, in turns of about this long. If they end too soon to show full
 * speed, longer ones follow. */
static const double PILOT_TURN_SECONDS = 8e-3;
static const double LONGEST_TURN_SECONDS = 40e-3;

/* A call that is slow less often than a round lasts is sought in one longer process. All the
 * benchmarks share this much time for it, within these bounds for each. */
static const double SEEKING_SECONDS = 1.5, SHORTEST_SEARCH = 15e-3, LONGEST_SEARCH = 120e-3;
/* With retakes a search can take eight times as long, so it gets at most this of the budget. */
static const double RETAKEN_SHARE = 0.005;
/* A batch is slow at this many times the median, and slow batches matter from this share on. */
static const double SLOW_BATCH = 2, TELLING_SHARE = 0.04;

/* A window is even if no batch takes this many times the median, and its first batches show the
 * change of the whole to within this. */
static const double UNEVEN_BATCH = 1.15, EVEN_CHANGE = 0.015;

/* All sides are asked for the same, which suits the slowest. */
struct pace {
    bool is_known;
    double sample_seconds;
    double patience;   /* how many times longer than usual its processes should be */
    double affordable; /* the samples that one process can take well within its timeout */
};

static struct pace pace_of(const struct trial *trial) {
    struct lineup lineup = trial_lineup(trial);
    struct pace pace = {.sample_seconds = SHORTEST_BATCH_SECONDS, .patience = 1};
    double timeout = INFINITY;
    for (size_t i = 0; i < lineup.count; i++) {
        const struct benchmark *benchmark = lineup.benchmarks[i];
        pace.is_known |= benchmark->sample_seconds > 0;
        pace.sample_seconds = fmax(pace.sample_seconds, benchmark->sample_seconds);
        pace.patience = fmax(pace.patience, 1U << benchmark->doublings);
        timeout = fmin(timeout, benchmark->site->suite->timeout);
    }
    pace.affordable = pace.is_known ? fmax(1, timeout / 4 / pace.sample_seconds) : FEWEST_SAMPLES;
    return pace;
}

static bool is_paired(const struct trial *trial) {
    return !trial->is_alone &&
           (trial_is_paired(trial, ROLE_BASE) || trial_is_paired(trial, ROLE_REFERENCE));
}

static double usual_samples(struct pace pace) {
    return fmax(SHORTEST_WINDOW, SAMPLING_SECONDS / pace.sample_seconds);
}

static double search_samples(const struct round *round, struct pace pace) {
    double most = round->room.retake_ms ? RETAKEN_SHARE * round->schedule->seconds : INFINITY;
    double share = fmin(SEEKING_SECONDS, most) / (double)round->trial_total;
    return fmin(fmax(share, SHORTEST_SEARCH), LONGEST_SEARCH) / pace.sample_seconds;
}

static unsigned warmup_of(struct pace pace, double seconds) {
    return pace.is_known ? (unsigned)(pace.patience * seconds / pace.sample_seconds) : 1;
}

/* A process's first milliseconds are not its average: they hold the same few calls in every round,
 * and can show 2% of a change of 3%. So the window of what leans slower doubles whenever the number
 * of rounds has. For the rest, most noise is each process's luck, which only more processes average
 * out: their window grows only to what a process costs anyway. Where threads run is all luck. */
static double stretch_of(const struct trial *trial, unsigned rounds) {
    double process = trial->quickest_round / (double)trial_lineup(trial).count;
    double longest = trial->is_parallel    ? 1
                     : trial->leans_slower ? LONGEST_STRETCH
                                           : fmin(LONGEST_STRETCH, process / SAMPLING_SECONDS);
    unsigned stretch = 1;
    while (2 * stretch <= longest && rounds >= stretch * BRIEF_ROUNDS)
        stretch *= 2;
    return stretch;
}

struct sampling sampling_plan(const struct round *round, const struct trial *trial) {
    struct pace pace = pace_of(trial);
    unsigned turn = trial_runs_cold(trial) ? 1 : trial->turn;
    /* Turns of several batches warm themselves, so more patience would add nothing. */
    if (trial->turn > 1)
        pace.patience = 1;
    unsigned warmup = warmup_of(pace, SETTLING_SECONDS);
    double samples;
    if (!is_paired(trial) && trial->awaits_heat) {
        /* This only finds its pace. Choosing the batch has warmed it up. */
        samples = 1;
        warmup = 0;
    } else if (!is_paired(trial)) {
        unsigned due = trial_samples_due(round->schedule, trial);
        samples = due ? due : CALLS_BEFORE_CLEARING;
        warmup = warmup_of(pace, CANDLE_SETTLING_SECONDS);
    } else if (trial->stage == SEEKING_SLOW_CALLS) {
        samples = search_samples(round, pace);
    } else if (trial->stage == CHOOSING_TURN && turn > 1) {
        samples = turn * (trial->repeats_pilot ? THOROUGH_TURNS : FEWEST_TURNS);
    } else {
        double seconds = round->schedule->seconds / PROCESSES_TO_FIT / (double)round->trial_total;
        unsigned number = trial_rounds_so_far(trial) + round->ahead;
        bool is_brief = trial->is_untouched || (trial->is_even && number < BRIEF_ROUNDS);
        double spare = is_brief ? 0 : fmin(seconds / pace.sample_seconds, pace.affordable);
        double window = SAMPLING_SECONDS / pace.sample_seconds;
        samples = fmax(FEWEST_SAMPLES + fmin(spare, SHORTEST_WINDOW - FEWEST_SAMPLES),
                       fmax(trial->span, pace.patience * window));
        samples = fmax(samples, fmin(spare, stretch_of(trial, number) * window));
        if (turn > 1)
            samples = turn * fmax(FEWEST_TURNS, ceil(samples / turn));
        else if (trial_runs_cold(trial))
            samples = fmax(samples, FEWEST_TURNS * (trial->turn - trial->lead_in));
        warmup += number % (unsigned)fmin(fmax(FEWEST_STARTS, turn + 1), 1 + spare);
    }
    return (struct sampling){
        .warmup = warmup, .samples = (unsigned)fmin(samples, pace.affordable), .turn = turn};
}

/* Each side chooses its own batch at first. From then on all use the smallest. */
static bool agree_on_batch(struct lineup lineup) {
    uint64_t smallest = UINT64_MAX, earlier = 0;
    bool agreed = true;
    for (size_t i = 0; i < lineup.count; i++) {
        earlier = fewer_calls(earlier, lineup.benchmarks[i]->subject.earlier_calls);
        uint64_t batch = lineup.benchmarks[i]->subject.batch;
        agreed &= i == 0 || batch == smallest;
        smallest = batch < smallest ? batch : smallest;
    }
    for (size_t i = 0; i < lineup.count; i++) {
        struct benchmark *benchmark = lineup.benchmarks[i];
        if (benchmark->subject.batch)
            benchmark->sample_seconds *= (double)smallest / (double)benchmark->subject.batch;
        benchmark->subject.batch = smallest;
        benchmark->subject.earlier_calls = earlier;
    }
    return agreed && !earlier;
}

static void begin_pilot(struct trial *trial, struct lineup lineup) {
    trial->stage = RECORDING;
    if (!trial_can_share(trial))
        return;
    double fitting = PILOT_TURN_SECONDS / pace_of(trial).sample_seconds;
    for (size_t i = 0; i < lineup.count; i++) {
        if (lineup.benchmarks[i]->site->suite->kind != lineup.benchmarks[0]->site->suite->kind)
            return;
        if (lineup.benchmarks[i]->subject.sharing == SHARING_SLICES || trial->is_hurried)
            fitting = 0;
    }
    trial->stage = CHOOSING_TURN;
    trial->turn = fitting < 0.5 ? 1 : 2;
    while (trial->turn < FIRST_PILOT_TURN && 2 * trial->turn <= fitting)
        trial->turn *= 2;
}

static bool is_worth_a_search(const struct round *round, const struct trial *trial) {
    struct pace pace = pace_of(trial);
    bool is_settled_without = trial->is_untouched || round->schedule->false_block_rate == 0;
    return trial->of[ROLE_HEAD]->site->suite->kind->inspect && !is_settled_without &&
           search_samples(round, pace) >= 2 * usual_samples(pace);
}

/* Whether slow batches cost much, and come further apart than a usual round lasts. */
static bool has_rare_slow_batches(const struct measurement *time, double usual_count) {
    enum { PROBES = 9 };
    double probes[PROBES], excess = 0, count = 0;
    for (size_t i = 0; i < PROBES; i++)
        probes[i] = time->samples[i * time->sample_count / PROBES];
    double typical = stats_median(probes, PROBES), total = (double)time->sample_count;
    for (size_t i = 0; i < time->sample_count; i++) {
        bool is_slow = time->samples[i] > SLOW_BATCH * typical;
        excess += is_slow ? time->samples[i] - typical : 0;
        count += is_slow;
    }
    return excess > TELLING_SHARE * typical * total && count * usual_count < total;
}

/* A stall of the machine looks the same, so they must show in a second search too. */
static void read_search(const struct round *round, struct trial *trial, struct lineup lineup) {
    struct pace pace = pace_of(trial);
    bool has_shown_twice = false, has_shown = false;
    for (size_t i = 0; i < lineup.count; i++) {
        struct benchmark *benchmark = lineup.benchmarks[i];
        bool shows = has_rare_slow_batches(benchmark->latest.items, usual_samples(pace));
        has_shown_twice |= shows && benchmark->showed_slow_calls;
        has_shown |= benchmark->showed_slow_calls = shows;
    }
    bool was_second = trial->span > 0;
    trial->span =
        (was_second ? has_shown_twice : has_shown) ? (unsigned)search_samples(round, pace) : 0;
    if (was_second || !has_shown || trial->is_hurried)
        begin_pilot(trial, lineup);
}

/* How much slower a turn of the pilot was, in what one of `length` would sample, than at its end.
 */
static double turn_coldness(const double *samples, unsigned pilot, unsigned length,
                            unsigned lead_in) {
    size_t ending = (pilot + 3) / 4;
    double warm = fmax(stats_mean(samples + pilot - ending, ending), 1e-9);
    return stats_mean(samples + lead_in, length - lead_in) / warm - 1;
}

/* Noise can make any one turn look cold, or warm. So coldness has to show in the usual turn, and in
 * the best times at each place too. */
static double coldness(const struct measurement *time, unsigned pilot, unsigned length,
                       unsigned lead_in) {
    double best[LONGEST_PILOT_TURN], each[THOROUGH_TURNS];
    size_t turns = 0;
    for (; turns < THOROUGH_TURNS && (turns + 1) * pilot <= time->sample_count; turns++) {
        const double *samples = time->samples + turns * pilot;
        each[turns] = turn_coldness(samples, pilot, length, lead_in);
        for (size_t i = 0; i < pilot; i++)
            best[i] = turns ? fmin(best[i], samples[i]) : samples[i];
    }
    return turns ? fmin(stats_median(each, turns), turn_coldness(best, pilot, length, lead_in)) : 0;
}

static bool is_warm(struct lineup lineup, unsigned pilot, unsigned length, unsigned lead_in) {
    for (size_t i = 0; i < lineup.count; i++)
        if (coldness(lineup.benchmarks[i]->latest.items, pilot, length, lead_in) >
            TOLERATED_COLDNESS)
            return false;
    return true;
}

/* A turn that is sampled whole comes first, since leaving out half doubles the variance. */
static void read_pilot(struct trial *trial, struct lineup lineup) {
    unsigned pilot = trial->turn, length = 1;
    trial->stage = RECORDING;
    for (trial->turn = 1; trial->turn <= LONGEST_WHOLE_TURN && trial->turn < pilot;
         trial->turn *= 2)
        if (is_warm(lineup, pilot, trial->turn, 0))
            return;
    while (length < pilot && !is_warm(lineup, pilot, length, length / 2))
        length *= 2;
    bool needs_longer = length > 1 && length == pilot && pilot < LONGEST_PILOT_TURN &&
                        2 * pilot * pace_of(trial).sample_seconds <= LONGEST_TURN_SECONDS;
    trial->turn = needs_longer ? 2 * pilot : length;
    trial->lead_in = needs_longer ? 0 : length / 2;
    trial->stage = needs_longer ? CHOOSING_TURN : RECORDING;
}

static void question_pilot(struct trial *trial, unsigned pilot) {
    if (trial->turn <= UNQUESTIONED_TURN || trial->repeats_pilot || trial->is_untouched)
        return;
    trial->repeats_pilot = true;
    if (trial->stage == RECORDING)
        trial->turn = pilot;
    trial->lead_in = 0;
    trial->stage = CHOOSING_TURN;
}

static bool is_even(struct lineup lineup) {
    double first_drift = 0;
    for (size_t i = 0; i < lineup.count; i++) {
        const struct measurement *time = lineup.benchmarks[i]->latest.items;
        double window[SHORTEST_WINDOW];
        if (time->sample_count < SHORTEST_WINDOW)
            return false;
        memcpy(window, time->samples, sizeof window);
        double drift = stats_mean(window, SHORTEST_WINDOW) / stats_mean(window, FEWEST_SAMPLES);
        struct summary summary = stats_summarise(window, SHORTEST_WINDOW);
        first_drift = i ? first_drift : drift;
        if (!(summary.high < UNEVEN_BATCH * summary.value &&
              fabs(drift - first_drift) < EVEN_CHANGE))
            return false;
    }
    return true;
}

bool sampling_learn(const struct round *round, struct trial *trial) {
    struct lineup lineup = trial_lineup(trial);
    unsigned turn = trial->turn;
    if (!is_paired(trial))
        return true;
    if (trial->stage == CHOOSING_BATCH) {
        bool agreed = agree_on_batch(lineup);
        if (is_worth_a_search(round, trial))
            trial->stage = SEEKING_SLOW_CALLS;
        else
            begin_pilot(trial, lineup);
        return agreed && trial->stage == RECORDING;
    }
    if (trial->stage == SEEKING_SLOW_CALLS) {
        read_search(round, trial, lineup);
        return trial->is_hurried;
    }
    trial->is_even |= turn == 1 && is_even(lineup);
    if (trial->stage == CHOOSING_TURN) {
        read_pilot(trial, lineup);
        question_pilot(trial, turn);
        return turn == 1;
    }
    for (size_t i = 0; turn > 1 && i < lineup.count; i++)
        benchmark_drop_lead_ins(lineup.benchmarks[i], turn, trial->lead_in);
    return true;
}

void sampling_hurry(struct trial *trial) {
    trial->is_hurried = true;
    if (trial->stage == CHOOSING_TURN)
        trial->turn = 1;
}
