/* From a run's measurements to the entrants of each fixture. placings.c ranks them. */
#include "judge/ranking.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

#define BASELINE "raw"
#define WRITER "-writer"
#define READER "-reader"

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

bool ranking_name_heat(struct arena *arena, const char *benchmark, const char **heat,
                       struct error *err) {
    char *copy = arena_text(arena, benchmark);
    struct codec_name name;
    *heat = NULL;
    if (!copy)
        return fail_memory(err);
    if (!parse_name(copy, &name))
        return true;
    *heat = arena_format(arena, "%s/%s%s%s", name.fixture,
                         name.operation == SCORE_ENCODE ? "encode" : "decode",
                         *name.variant ? "@" : "", name.variant);
    return *heat || fail_memory(err);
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
        *added = (struct entrant){.suite = name->suite,
                                  .codec = name->codec,
                                  .mode = name->mode,
                                  .is_baseline = text_equal(name->codec, BASELINE)};
    return added;
}

/* Each operation of a codec reports the same losses. */
static bool add_loss(struct arena *arena, struct entrant *entrant, struct loss loss,
                     struct error *err) {
    for (size_t i = 0; i < entrant->loss_count; i++) {
        if (text_equal(entrant->losses[i].kind, loss.kind)) {
            entrant->losses[i].count = fmax(entrant->losses[i].count, loss.count);
            return true;
        }
    }
    struct loss *added = ARENA_APPEND(arena, entrant->losses, entrant->loss_count);
    if (added)
        *added = loss;
    return added || fail_memory(err);
}

/* SCORE_COUNT for a metric that is none. */
static enum score score_of(const struct measurement *measurement, enum score operation) {
    static const char *const sizes[SCORE_COUNT] = {[SCORE_SIZE] = METRIC_SIZE,
                                                   [SCORE_ZLIB] = METRIC_SIZE_ZLIB,
                                                   [SCORE_ZSTD] = METRIC_SIZE_ZSTD};
    if (text_equal(measurement->metric, METRIC_TIME) && text_equal(measurement->unit, UNIT_NS))
        return operation;
    enum score score = SCORE_SIZE;
    while (score < SCORE_COUNT && !text_equal(measurement->metric, sizes[score]))
        score++;
    return score;
}

static bool enter(struct arena *arena, struct rankings *rankings,
                  const struct measurement *measurement, struct error *err) {
    bool is_loss = text_starts_with(measurement->metric, METRIC_LOSS_PREFIX);
    if (measurement->sample_count == 0 ||
        (!is_loss && score_of(measurement, SCORE_ENCODE) == SCORE_COUNT))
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
    if (summary.value <= 0)
        return true;
    struct ranking *ranking = ranking_for(arena, rankings, &name);
    struct entrant *entrant = ranking ? entrant_for(arena, ranking, &name) : NULL;
    if (!entrant)
        return fail_memory(err);
    if (is_loss) {
        struct loss loss = {measurement->metric + strlen(METRIC_LOSS_PREFIX), summary.value};
        return add_loss(arena, entrant, loss, err);
    }
    /* A decoder's size is that of its input, which counts only when it has no encoder. */
    enum score score = score_of(measurement, name.operation);
    if (name.operation == SCORE_ENCODE || entrant->scores[score].value == 0)
        entrant->scores[score].value = summary.value;
    if (score == name.operation)
        entrant->times[score] = measurement;
    if (measurement->library)
        entrant->library = measurement->library;
    if (measurement->items > 1)
        ranking->items = measurement->items;
    return true;
}

static bool reads_for(const struct entrant *reader, const struct entrant *writer) {
    if (reader->times[SCORE_ENCODE] || writer->times[SCORE_DECODE] ||
        !text_ends_with(writer->codec, WRITER))
        return false;
    size_t stem = strlen(writer->codec) - strlen(WRITER);
    return strncmp(reader->codec, writer->codec, stem) == 0 &&
           text_equal(reader->codec + stem, READER) && text_equal(reader->mode, writer->mode) &&
           text_equal(reader->suite, writer->suite);
}

static bool take_reader(struct arena *arena, struct entrant *writer, const struct entrant *reader,
                        struct error *err) {
    writer->scores[SCORE_DECODE] = reader->scores[SCORE_DECODE];
    writer->times[SCORE_DECODE] = reader->times[SCORE_DECODE];
    for (size_t i = 0; i < reader->loss_count; i++)
        if (!add_loss(arena, writer, reader->losses[i], err))
            return false;
    writer->codec = arena_format(arena, "%s/reader", writer->codec);
    return writer->codec || fail_memory(err);
}

/* Two halves of a round trip become one entrant. */
static bool pair_halves(struct arena *arena, struct ranking *ranking, struct error *err) {
    struct entrant *entrants = ranking->entrants;
    for (size_t reader = ranking->entrant_count; reader-- > 0;) {
        size_t writer = 0;
        while (writer < ranking->entrant_count && !reads_for(&entrants[reader], &entrants[writer]))
            writer++;
        if (writer == ranking->entrant_count)
            continue;
        if (!take_reader(arena, &entrants[writer], &entrants[reader], err))
            return false;
        entrants[reader] = entrants[--ranking->entrant_count];
    }
    return true;
}

bool rankings_of(struct arena *arena, const struct run *run, struct rankings *rankings,
                 struct error *err) {
    *rankings = (struct rankings){0};
    for (size_t i = 0; i < run->measurements.count; i++)
        if (!enter(arena, rankings, &run->measurements.items[i], err))
            return false;
    for (size_t i = 0; i < rankings->count; i++)
        if (!pair_halves(arena, &rankings->items[i], err) ||
            !ranking_decide(&rankings->items[i], err))
            return false;
    return true;
}
