#include "runner/measure/round.h"

#include "core/base/clock.h"
#include "core/base/interrupt.h"

#include <math.h>

/* A paired round that only had every CPU in case it wanted them is run again, unless it takes this
 * long.
 */
static const double DEAR_ROUND_SECONDS = 1;

/* A side that cannot be compared with the head gives one round, for its candle. */
static bool takes_part(const struct trial *trial, enum role role) {
    const struct benchmark *benchmark = trial->of[role];
    if (!benchmark || benchmark->failure)
        return false;
    if (trial_is_paired(trial, role))
        return !trial->is_alone;
    return role == ROLE_HEAD || (role == ROLE_BASE && trial->rounds == 0);
}

struct lineup trial_lineup(const struct trial *trial) {
    struct lineup lineup = {0};
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        if (!takes_part(trial, role))
            continue;
        lineup.roles[lineup.count] = role;
        lineup.benchmarks[lineup.count++] = trial->of[role];
    }
    return lineup;
}

bool trial_runs_cold(const struct trial *trial) {
    return trial->blend.wants_cold_rounds && !trial->is_alone;
}

unsigned trial_rounds_so_far(const struct trial *trial) {
    return trial_runs_cold(trial) ? (unsigned)trial->extremes[ROLE_HEAD].cold.count : trial->rounds;
}

static bool all_share(const struct trial *trial, enum sharing least) {
    struct lineup lineup = trial_lineup(trial);
    bool share = !trial->has_clashed;
    for (size_t i = 0; i < lineup.count; i++)
        share &= lineup.benchmarks[i]->subject.sharing >= least;
    return share;
}

static struct site *main_site(const struct trial *trial) {
    // NOLINTNEXTLINE(clang-analyzer-core.NullDereference): every trial has one of the two
    return trial->of[trial->of[ROLE_HEAD] ? ROLE_HEAD : ROLE_BASE]->site;
}

/* Which CPUs a round gets. A benchmark that takes turns has said that it has one thread. */
enum reach { ONE_CPU, ALL_CPUS, ALL_CPUS_WATCHED };

static enum reach reach_of(const struct trial *trial) {
    const struct site *site = main_site(trial);
    if (site->cpu < 0 || trial->is_parallel)
        return ALL_CPUS;
    bool is_known = trial->was_watched || all_share(trial, SHARING_TURNS);
    return is_known || site->suite->pinning == PIN_ALWAYS ? ONE_CPU : ALL_CPUS_WATCHED;
}

bool trial_can_share(const struct trial *trial) {
    return reach_of(trial) == ONE_CPU && all_share(trial, SHARING_SLICES);
}

static bool takes_turns(const struct trial *trial) {
    return trial->turn && trial_lineup(trial).count > 1;
}

/* The untimed pass goes by the one before it at the same site. */
bool trial_is_sociable(const struct trial *trial) {
    if (trial->stage != INSPECTING)
        return trial_can_share(trial);
    return main_site(trial)->seems_sociable && !trial->has_clashed;
}

bool trials_go_together(const struct trial *one, const struct trial *other) {
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct site *site = one->of[role] ? one->of[role]->site : NULL;
        if (site != (other->of[role] ? other->of[role]->site : NULL) ||
            (site && !site->measures_together) || takes_part(one, role) != takes_part(other, role))
            return false;
    }
    return !one->is_apart && !other->is_apart &&
           (one->stage == INSPECTING) == (other->stage == INSPECTING) &&
           trial_rounds_so_far(one) % CYCLE == trial_rounds_so_far(other) % CYCLE &&
           reach_of(one) == reach_of(other) && takes_turns(one) == takes_turns(other) &&
           trial_is_sociable(one) == trial_is_sociable(other);
}

/* Every two rounds have both orders, and a coin says which comes first. */
static bool is_reversed(const struct schedule *schedule, unsigned round) {
    struct random coin = schedule_random(schedule, round / 2);
    return (random_next(&coin) ^ round) & 1;
}

/* Returns the subjects of all the parts, part after part. */
static struct subject **prepare_parts(struct round *round) {
    const struct trial *first = round->trials[0];
    unsigned number = trial_rounds_so_far(first) + round->ahead;
    struct lineup lineup = trial_lineup(first);
    size_t total = lineup.count * round->count;
    struct subject *copies = arena_alloc(&round->scratch, total, sizeof *copies);
    struct subject **subjects = arena_alloc(&round->scratch, total, sizeof *subjects);
    if (!copies || !subjects)
        return NULL;
    round->was_watched = reach_of(first) == ALL_CPUS_WATCHED;
    round->part_count = lineup.count;
    for (size_t i = 0; i < lineup.count; i++) {
        size_t place = is_reversed(round->schedule, number) ? lineup.count - 1 - i : i;
        struct round_part *part = &round->parts[i];
        *part = (struct round_part){.role = lineup.roles[place],
                                    .site = *lineup.benchmarks[place]->site,
                                    .subjects = subjects + i * round->count};
        part->site.cpu = reach_of(first) == ONE_CPU ? round->cpu : -1;
        part->site.layout = number;
        part->site.tally.watches_threads = round->was_watched || round->room.is_watched;
        part->site.tally.sightings = (struct sightings){0};
        part->site.tally.timeouts = 0;
        part->site.tally.cpu_seconds = part->site.tally.wall_seconds = 0;
        for (size_t k = 0; k < round->count; k++) {
            part->subjects[k] = copies++;
            *part->subjects[k] = round->trials[k]->of[part->role]->subject;
            part->subjects[k]->sampling = sampling_plan(round, round->trials[k]);
            part->subjects[k]->sampling.retake_ms = round->room.retake_ms;
        }
    }
    return subjects;
}

static bool observe_in_turns(struct round *round, struct subject *const *subjects,
                             struct error *err) {
    struct site *sites[ROLE_COUNT] = {0};
    struct measurements reported[ROLE_COUNT] = {0};
    for (size_t i = 0; i < round->part_count; i++)
        sites[i] = &round->parts[i].site;
    struct error reason;
    bool ok = round->parts->site.suite->kind->observe_in_turns(
        sites, round->part_count, subjects, round->count, &round->scratch, reported, &reason);
    for (size_t i = 0; i < round->part_count; i++) {
        round->parts[i].reported = reported[i];
        if (!ok && !arena_keep_text(&round->scratch, reason.message, &round->parts[i].failure, err))
            return false;
    }
    return true;
}

static bool observe_one_by_one(struct round *round, struct error *err) {
    for (struct round_part *part = round->parts; part < round->parts + round->part_count; part++) {
        struct error reason;
        if (!part->site.suite->kind->observe(&part->site, part->subjects, round->count,
                                             &round->scratch, &part->reported, &reason) &&
            !arena_keep_text(&round->scratch, reason.message, &part->failure, err))
            return false;
    }
    return true;
}

bool round_observe(struct round *round, struct error *err) {
    if (!round_await_room(round, err))
        return false;
    struct subject **subjects = prepare_parts(round);
    if (!subjects)
        return fail_memory(err);
    round_renew_pages(round);
    double start = clock_seconds();
    bool ok = takes_turns(round->trials[0]) ? observe_in_turns(round, subjects, err)
                                            : observe_one_by_one(round, err);
    round->seconds = clock_seconds() - start;
    return ok && interrupt_check(err) && round_check_room(round, err);
}

/* A first failure beside other processes may come from them. Later ones are the benchmark's own,
 * or a rare crash would be forgiven; but a kind that shares by slices has not looked at what its
 * benchmarks keep to. */
static bool may_have_clashed(const struct round *round, const struct trial *trial,
                             struct lineup lineup) {
    bool has_failed = false, has_hung = false, is_sliced = false;
    for (size_t i = 0; i < lineup.count; i++) {
        has_failed |= lineup.benchmarks[i]->failure && !lineup.benchmarks[i]->was_skipped;
        has_hung |= round->parts[i].site.tally.timeouts > 0;
        is_sliced |= lineup.benchmarks[i]->subject.sharing == SHARING_SLICES;
    }
    if (!has_failed || !(round->has_company || trial->turn))
        return false;
    return trial->stage == CHOOSING_TURN || (!has_hung && (trial->stage != RECORDING || is_sliced));
}

static void forgive(struct trial *trial, struct lineup lineup) {
    for (size_t i = 0; i < lineup.count; i++)
        lineup.benchmarks[i]->failure = NULL;
    trial->has_clashed = true;
    trial->turn = 0;
    if (trial->stage == CHOOSING_TURN)
        trial->stage = RECORDING;
}

static void note_parallel(struct trial *trial, struct lineup lineup) {
    bool is_parallel = trial_looks_parallel(trial);
    for (size_t i = 0; i < lineup.count; i++)
        is_parallel |= lineup.benchmarks[i]->subject.is_parallel;
    trial->is_parallel |= is_parallel && main_site(trial)->suite->pinning != PIN_ALWAYS;
}

static bool absorb(struct arena *arena, struct round *round, size_t index, struct error *err) {
    struct trial *trial = round->trials[index];
    for (struct round_part *part = round->parts; part < round->parts + round->part_count; part++) {
        struct benchmark *benchmark = trial->of[part->role];
        benchmark->subject = *part->subjects[index];
        if (part->failure
                ? !benchmark_fail(arena, benchmark, part->failure, err)
                : !benchmark_absorb(arena, &round->scratch, benchmark, &part->reported, err))
            return false;
    }
    return true;
}

/* `started` is its lineup before the round was absorbed. */
static bool conclude_trial(struct arena *arena, const struct round *round, struct trial *trial,
                           struct lineup started, bool *is_regular, struct error *err) {
    bool took_turns = trial->turn && started.count > 1;
    double share = round->seconds / (double)round->count;
    trial->quickest_round = trial->rounds ? fmin(trial->quickest_round, share) : share;
    if (may_have_clashed(round, trial, started)) {
        forgive(trial, started);
        *is_regular = false;
        return true;
    }
    trial_note_sightings(trial, round);
    if (trial->rounds == 0 && trial->stage <= SEEKING_SLOW_CALLS)
        note_parallel(trial, started);
    struct lineup lineup = trial_lineup(trial);
    if (reach_of(trial) == ALL_CPUS_WATCHED && lineup.count > 1) {
        *is_regular = false;
        return true;
    }

    /* Once one has dropped out, the others no longer took turns. */
    if (trial_runs_cold(trial)) {
        *is_regular &= lineup.count == started.count;
        return lineup.count < started.count || trial_keep_extremes(arena, trial, true, err);
    }
    bool counts = !(took_turns && lineup.count < started.count && lineup.count > 1) &&
                  !(round->room.is_spoilt && trial->rounds) && sampling_learn(round, trial) &&
                  !(round->was_watched && !trial->is_parallel && lineup.count > 1 &&
                    share < DEAR_ROUND_SECONDS);
    *is_regular &= counts && lineup.count == started.count;
    for (size_t i = 0; counts && i < lineup.count; i++)
        if (!benchmark_keep_round(arena, lineup.benchmarks[i], err))
            return false;
    trial_note_room(trial, round, counts);
    trial->rounds += counts;
    return !counts || trial_keep_extremes(arena, trial, false, err);
}

bool round_conclude(struct arena *arena, struct round *round, bool *is_regular, struct error *err) {
    for (struct round_part *part = round->parts; part < round->parts + round->part_count; part++) {
        struct site *site = round->trials[0]->of[part->role]->site;
        site->state = part->site.state;
        site->tally = part->site.tally;
        site->tally.watches_threads = false;
    }
    struct lineup *started = arena_alloc(&round->scratch, round->count, sizeof *started);
    bool ok = started || fail_memory(err);
    for (size_t i = 0; ok && i < round->count; i++) {
        started[i] = trial_lineup(round->trials[i]);
        ok = absorb(arena, round, i, err);
    }
    ok = ok && round_rehearse(round, err);
    *is_regular = true;
    for (size_t i = 0; ok && i < round->count; i++)
        ok = conclude_trial(arena, round, round->trials[i], started[i], is_regular, err);
    return ok;
}

/* A trial as it was before its untimed pass. */
struct fresh_trial {
    struct trial trial;
    struct benchmark benchmarks[ROLE_COUNT];
};

/* Only what has kept to itself is sure to have been undisturbed by the company. */
static void settle_inspection(const struct round *round, struct trial *trial,
                              const struct fresh_trial *fresh) {
    struct site *site = main_site(trial);
    bool is_sociable = true;
    for (enum role role = 0; role < ROLE_COUNT; role++) {
        const struct benchmark *benchmark = trial->of[role];
        is_sociable &= !benchmark || benchmark->was_skipped ||
                       (!benchmark->failure && benchmark->subject.sharing != SHARING_NONE);
    }
    site->seems_sociable = is_sociable;
    if (is_sociable || !round->has_company) {
        trial->has_clashed = false;
        trial->stage = CHOOSING_BATCH;
        trial->quickest_round = round->seconds / (double)round->count;
        note_parallel(trial, trial_lineup(trial));
        return;
    }
    *trial = fresh->trial;
    trial->has_clashed = true;
    for (enum role role = 0; role < ROLE_COUNT; role++)
        if (trial->of[role])
            *trial->of[role] = fresh->benchmarks[role];
}

bool round_inspect(struct arena *arena, struct round *round, struct error *err) {
    struct fresh_trial *fresh = arena_alloc(&round->scratch, round->count, sizeof *fresh);
    if (!fresh)
        return fail_memory(err);
    for (size_t i = 0; i < round->count; i++) {
        fresh[i].trial = *round->trials[i];
        for (enum role role = 0; role < ROLE_COUNT; role++)
            if (round->trials[i]->of[role])
                fresh[i].benchmarks[role] = *round->trials[i]->of[role];
    }
    double start = clock_seconds();
    if (!trials_inspect(arena, round->trials, round->count, err))
        return false;
    round->seconds = clock_seconds() - start;
    for (size_t i = 0; i < round->count; i++)
        settle_inspection(round, round->trials[i], &fresh[i]);
    return true;
}
