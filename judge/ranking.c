#include "judge/ranking.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

struct codec_name {
    const char *suite;
    const char *codec;
    const char *fixture;
    const char *mode;
    const char *variant;
    enum score operation;
};

/* Ends the text at its last `mark`, and returns what followed; NULL when there is none. */
static char *cut_last(char *text, char mark) {
    char *found = strrchr(text, mark);
    if (found)
        *found++ = '\0';
    return found;
}

/* Cuts `name` into its parts. */
static bool parse_name(char *name, struct codec_name *parts) {
    char *operation = cut_last(name, '/');
    if (!operation)
        return false;
    const char *variant = cut_last(operation, '@');
    parts->variant = variant ? variant : "";
    parts->fixture = cut_last(name, '/');
    parts->codec = cut_last(name, '/');
    parts->suite = name;
    char *mode = strchr(operation, '-');
    if (mode)
        *mode++ = '\0';
    parts->mode = mode ? mode : "";
    parts->operation = text_equal(operation, "encode") ? SCORE_ENCODE : SCORE_DECODE;
    return parts->codec && (parts->operation == SCORE_ENCODE || text_equal(operation, "decode"));
}

static struct ranking *ranking_for(struct arena *arena, struct rankings *rankings,
                                   const struct codec_name *name) {
    for (size_t i = 0; i < rankings->count; i++) {
        struct ranking *ranking = &rankings->items[i];
        if (text_equal(ranking->fixture, name->fixture) &&
            text_equal(ranking->variant, name->variant))
            return ranking;
    }
    struct ranking *added = ARENA_APPEND(arena, rankings->items, rankings->count);
    if (added)
        *added = (struct ranking){.fixture = name->fixture, .variant = name->variant};
    return added;
}

static struct entrant *entrant_for(struct arena *arena, struct ranking *ranking,
                                   const struct codec_name *name) {
    for (size_t i = 0; i < ranking->entrant_count; i++) {
        struct entrant *entrant = &ranking->entrants[i];
        if (text_equal(entrant->codec, name->codec) && text_equal(entrant->mode, name->mode) &&
            text_equal(entrant->suite, name->suite))
            return entrant;
    }
    struct entrant *added = ARENA_APPEND(arena, ranking->entrants, ranking->entrant_count);
    if (added)
        *added = (struct entrant){.suite = name->suite, .codec = name->codec, .mode = name->mode};
    return added;
}

static bool enter(struct arena *arena, struct rankings *rankings,
                  const struct measurement *measurement, struct error *err) {
    bool is_time =
        text_equal(measurement->metric, METRIC_TIME) && text_equal(measurement->unit, UNIT_NS);
    if (measurement->sample_count == 0 ||
        !(is_time || text_equal(measurement->metric, METRIC_SIZE)))
        return true;
    char *copy = arena_text(arena, measurement->name);
    struct codec_name name;
    struct summary summary;
    if (!copy)
        return fail_memory(err);
    if (!parse_name(copy, &name))
        return true;
    if (!measurement_summarise(measurement, &summary, err))
        return false;
    struct ranking *ranking = ranking_for(arena, rankings, &name);
    struct entrant *entrant = ranking ? entrant_for(arena, ranking, &name) : NULL;
    if (!entrant)
        return fail_memory(err);
    /* A decoder's size is that of its input, which counts only when it has no encoder. */
    enum score score = is_time ? name.operation : SCORE_SIZE;
    if (name.operation == SCORE_ENCODE || entrant->scores[score] == 0)
        entrant->scores[score] = fmax(summary.value, 0);
    if (measurement->items > 1)
        ranking->items = measurement->items;
    return true;
}

static void rank_by(struct ranking *ranking, enum score score) {
    for (size_t i = 0; i < ranking->entrant_count; i++) {
        struct entrant *entrant = &ranking->entrants[i];
        if (entrant->scores[score] == 0)
            continue;
        entrant->ranks[score] = 1;
        for (size_t j = 0; j < ranking->entrant_count; j++) {
            double rival = ranking->entrants[j].scores[score];
            entrant->ranks[score] += rival > 0 && rival < entrant->scores[score];
        }
        if (entrant->ranks[score] == 1)
            ranking->best[score] = entrant->scores[score];
    }
}

static int compare_entrants(const void *left, const void *right) {
    static const enum score keys[] = {SCORE_ROUND_TRIP, SCORE_ENCODE, SCORE_DECODE, SCORE_SIZE};
    const struct entrant *one = left;
    const struct entrant *other = right;
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        unsigned first = one->ranks[keys[i]];
        unsigned second = other->ranks[keys[i]];
        if (first != second)
            return first == 0 || (second != 0 && first > second) ? 1 : -1;
    }
    int order = strcmp(one->codec, other->codec);
    return order ? order : strcmp(one->mode, other->mode);
}

static void rank(struct ranking *ranking) {
    for (size_t i = 0; i < ranking->entrant_count; i++) {
        double *scores = ranking->entrants[i].scores;
        if (scores[SCORE_ENCODE] > 0 && scores[SCORE_DECODE] > 0)
            scores[SCORE_ROUND_TRIP] = scores[SCORE_ENCODE] + scores[SCORE_DECODE];
    }
    for (enum score score = 0; score < SCORE_COUNT; score++)
        rank_by(ranking, score);
    qsort(ranking->entrants, ranking->entrant_count, sizeof *ranking->entrants, compare_entrants);
}

bool rankings_of(struct arena *arena, const struct run *run, struct rankings *rankings,
                 struct error *err) {
    *rankings = (struct rankings){0};
    for (size_t i = 0; i < run->measurements.count; i++)
        if (!enter(arena, rankings, &run->measurements.items[i], err))
            return false;
    for (size_t i = 0; i < rankings->count; i++)
        rank(&rankings->items[i]);
    return true;
}
