/* The codecs of a run, ranked for each fixture. A benchmark takes part when its name ends in
 * /CODEC/FIXTURE/OPERATION, with an optional @variant, and OPERATION starts with encode or decode.
 * Suites are ranked together, and variants apart. */
#pragma once

#include "judge/heat_times.h"

/* The times come first. */
enum score {
    SCORE_ENCODE,
    SCORE_DECODE,
    SCORE_ROUND_TRIP,
    SCORE_SIZE,
    SCORE_ZLIB,
    SCORE_ZSTD,
    SCORE_COUNT
};
enum { TIME_SCORES = SCORE_SIZE };

/* Where an entrant stands on one score. */
struct placing {
    double value; /* ns or bytes; 0: not measured, and the rest means nothing */
    /* 0 for the baseline. The others count from 1, with all that lose something behind all that do
     * not. Otherwise two ranks differ only where the order is established. */
    unsigned rank;
    bool is_tied;
    double ratio;     /* to the best value of rank 1 */
    double low, high; /* the 95% interval of a ratio of times that were taken in turns; else 0 */
};

/* Values of the fixture that do not come back as they were. */
struct loss {
    const char *kind; /* the metric, after METRIC_LOSS_PREFIX */
    double count;
};

struct entrant {
    const char *suite;
    const char *codec;   /* "X-writer/reader" for X-writer's encoding with X-reader's decoding */
    const char *mode;    /* "stream" for encode-stream and decode-stream; "" for the plain ones */
    const char *library; /* may be NULL */
    bool is_baseline;    /* it only copies the fields, and is no format to choose */
    struct loss *losses;
    size_t loss_count;
    struct placing scores[SCORE_COUNT];
    const struct measurement *times[SCORE_ROUND_TRIP]; /* of the run; NULL where it has none */
};

struct ranking {
    const char *fixture;
    const char *variant; /* "" without a matrix */
    double items;        /* 0 unless the fixture is a list */
    /* False if some rivals' times are from different moments. Those are then ranked by their
     * medians, in which a gap of a fifth may be chance. */
    bool in_turns;
    /* By the rank of the round trip, then those that only encode or only decode. */
    struct entrant *entrants;
    size_t entrant_count;
};

struct rankings {
    struct ranking *items;
    size_t count;
};

/* Names the heat in which a benchmark meets its rivals: its fixture, direction and variant. `*heat`
 * is NULL for one that is not ranked. */
bool ranking_name_heat(struct arena *arena, const char *benchmark, const char **heat,
                       struct error *err);

/* The rankings point into the run. */
bool rankings_of(struct arena *arena, const struct run *run, struct rankings *rankings,
                 struct error *err);

/* For judge/ranking.c: fills in the placings of entrants that have their medians, and sorts them.
 */
bool ranking_decide(struct ranking *ranking, struct error *err);
