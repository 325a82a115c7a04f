/* The codecs of a run, ranked for each fixture. A benchmark takes part when its name ends in
 * /CODEC/FIXTURE/OPERATION, with an optional @variant, and OPERATION starts with encode or decode.
 * Suites are ranked together, and variants apart. */
#pragma once

#include "core/model/run.h"

enum score { SCORE_ENCODE, SCORE_DECODE, SCORE_ROUND_TRIP, SCORE_SIZE, SCORE_COUNT };

struct entrant {
    const char *suite;
    const char *codec;
    const char *mode; /* "stream" for encode-stream and decode-stream; "" for the plain ones */
    double scores[SCORE_COUNT];  /* ns or bytes; 0: not measured */
    unsigned ranks[SCORE_COUNT]; /* from 1, shared in a tie; 0: not measured */
};

struct ranking {
    const char *fixture;
    const char *variant; /* "" without a matrix */
    double items;        /* 0 unless the fixture is a list */
    double best[SCORE_COUNT];
    /* The fastest round trip first, then those that only encode or only decode. */
    struct entrant *entrants;
    size_t entrant_count;
};

struct rankings {
    struct ranking *items;
    size_t count;
};

bool rankings_of(struct arena *arena, const struct run *run, struct rankings *rankings,
                 struct error *err);
