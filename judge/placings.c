/* Ranks, ties and ratios among the entrants of one fixture. */
#include "judge/ranking.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Times that may be this close are a tie: another build or another day moves them as much. */
static const double TIE = 1.02;

/* An entrant, on the score that is being ranked. */
struct rival {
    struct placing *placing;
    const struct heat_times *times; /* NULL: there is only its value */
    unsigned tier;
};

enum { TIER_BASELINE, TIER_EXACT, TIER_LOSSY };

/* One entrant's rounds, for each of the times; empty where its rivals did not take turns. */
struct record {
    struct heat_times of[TIME_SCORES];
};

struct field {
    struct ranking *ranking;
    struct record *records; /* these three have room for every entrant */
    struct heat_times **heat;
    struct rival *rivals;
};

static bool has_met(const struct measurement *time, const struct measurement *first) {
    struct rounds rounds = time->heat_rounds;
    bool met = time->heat && time->heat == first->heat &&
               rounds.count == first->heat_rounds.count && rounds.count >= FEWEST_HEAT_ROUNDS &&
               rounds.count <= MOST_HEAT_ROUNDS;
    for (size_t i = 0; met && i < rounds.count; i++)
        met = rounds.averages[i] > 0;
    return met;
}

/* Replaces the medians of one direction, if all its entrants met in one heat. */
static bool read_heat(struct field *field, enum score score, struct error *err) {
    struct ranking *ranking = field->ranking;
    const struct measurement *first = NULL;
    size_t count = 0;
    bool all_met = true;
    for (size_t i = 0; i < ranking->entrant_count; i++) {
        const struct measurement *time = ranking->entrants[i].times[score];
        if (!time)
            continue;
        first = first ? first : time;
        all_met &= has_met(time, first);
        field->heat[count++] = &field->records[i].of[score];
    }
    ranking->in_turns &= all_met || count < 2;
    if (!all_met || count == 0)
        return true;
    for (size_t i = 0; i < ranking->entrant_count; i++) {
        const struct measurement *time = ranking->entrants[i].times[score];
        struct heat_times *times = &field->records[i].of[score];
        for (; time && times->count < time->heat_rounds.count; times->count++)
            times->of[times->count] = time->heat_rounds.averages[times->count];
    }
    if (!heat_times_level(field->heat, count, err))
        return false;
    for (size_t i = 0; i < ranking->entrant_count; i++)
        if (ranking->entrants[i].times[score])
            ranking->entrants[i].scores[score].value =
                heat_times_typical(&field->records[i].of[score]);
    return true;
}

/* The heats of the two directions are independent, so any round of one can go with any of the
 * other. */
static void add_round_trip(struct entrant *entrant, struct record *record) {
    if (!entrant->times[SCORE_ENCODE] || !entrant->times[SCORE_DECODE])
        return;
    const struct heat_times *encode = &record->of[SCORE_ENCODE],
                            *decode = &record->of[SCORE_DECODE];
    struct heat_times *both = &record->of[SCORE_ROUND_TRIP];
    entrant->scores[SCORE_ROUND_TRIP].value =
        entrant->scores[SCORE_ENCODE].value + entrant->scores[SCORE_DECODE].value;
    for (; both->count < encode->count && both->count < decode->count; both->count++)
        both->of[both->count] = encode->of[both->count] + decode->of[both->count];
}

static int compare_numbers(double one, double other) {
    return (one > other) - (one < other);
}

static int by_tier_and_value(const void *left, const void *right) {
    const struct rival *one = left, *other = right;
    int order = compare_numbers(one->tier, other->tier);
    return order ? order : compare_numbers(one->placing->value, other->placing->value);
}

static bool is_ahead(const struct rival *one, const struct rival *other) {
    if (one->tier != other->tier)
        return one->tier < other->tier;
    double margin = one->times ? TIE * heat_times_doubt(one->times, other->times) : 1;
    return other->placing->value > margin * one->placing->value;
}

/* A new rank begins only where all before are ahead of all after, so that no two ranks claim an
 * order that the rounds have not shown. */
static void assign_ranks(struct rival *rivals, size_t count) {
    size_t baselines = 0;
    while (baselines < count && rivals[baselines].tier == TIER_BASELINE)
        baselines++;
    for (size_t first = baselines, end; first < count; first = end) {
        end = first + 1;
        for (size_t i = first; i < end; i++) {
            size_t last = count - 1;
            while (last >= end && is_ahead(&rivals[i], &rivals[last]))
                last--;
            end = last + 1;
        }
        for (size_t i = first; i < end; i++) {
            rivals[i].placing->rank = (unsigned)(first - baselines) + 1;
            rivals[i].placing->is_tied = end - first > 1;
        }
    }
    const struct rival *best = &rivals[baselines < count ? baselines : 0];
    for (size_t i = 0; i < count; i++) {
        struct placing *placing = rivals[i].placing;
        placing->ratio = placing->value / best->placing->value;
        if (best->times) {
            double doubt = heat_times_doubt(rivals[i].times, best->times);
            placing->low = placing->ratio / doubt;
            placing->high = placing->ratio * doubt;
        }
    }
}

static void rank_by(struct field *field, enum score score) {
    size_t count = 0;
    for (size_t i = 0; i < field->ranking->entrant_count; i++) {
        struct entrant *entrant = &field->ranking->entrants[i];
        if (entrant->scores[score].value == 0)
            continue;
        bool has_rounds = (int)score < TIME_SCORES && field->records[i].of[score].count;
        field->rivals[count++] =
            (struct rival){.placing = &entrant->scores[score],
                           .times = has_rounds ? &field->records[i].of[score] : NULL,
                           .tier = entrant->is_baseline  ? TIER_BASELINE
                                   : entrant->loss_count ? TIER_LOSSY
                                                         : TIER_EXACT};
    }
    qsort(field->rivals, count, sizeof *field->rivals, by_tier_and_value);
    if (count)
        assign_ranks(field->rivals, count);
}

static int compare_entrants(const void *left, const void *right) {
    static const enum score keys[] = {SCORE_ROUND_TRIP, SCORE_ENCODE, SCORE_DECODE, SCORE_SIZE};
    const struct entrant *one = left, *other = right;
    int order = 0;
    for (size_t i = 0; !order && i < COUNT_OF(keys); i++) {
        const struct placing *first = &one->scores[keys[i]], *second = &other->scores[keys[i]];
        order = (first->value == 0) - (second->value == 0);
        order = order ? order : compare_numbers(first->rank, second->rank);
        order = order ? order : compare_numbers(first->value, second->value);
    }
    order = order ? order : strcmp(one->codec, other->codec);
    return order ? order : strcmp(one->mode, other->mode);
}

bool ranking_decide(struct ranking *ranking, struct error *err) {
    struct arena scratch = {0};
    size_t count = ranking->entrant_count;
    struct field field = {.ranking = ranking,
                          .records = arena_alloc(&scratch, count, sizeof *field.records),
                          .heat = arena_alloc(&scratch, count, sizeof *field.heat),
                          .rivals = arena_alloc(&scratch, count, sizeof *field.rivals)};
    ranking->in_turns = true;
    bool ok = ((field.records && field.heat && field.rivals) || fail_memory(err)) &&
              read_heat(&field, SCORE_ENCODE, err) && read_heat(&field, SCORE_DECODE, err);
    for (size_t i = 0; ok && i < count; i++)
        add_round_trip(&ranking->entrants[i], &field.records[i]);
    for (enum score score = 0; ok && score < SCORE_COUNT; score++)
        rank_by(&field, score);
    qsort(ranking->entrants, count, sizeof *ranking->entrants, compare_entrants);
    arena_release(&scratch);
    return ok;
}
