/* The scheduler: rounds, until each benchmark has what is wanted of it or the time is spent. */
#pragma once

#include "judge/judge.h"
#include "runner/measure/trial.h"

struct schedule {
    const struct config *config; /* the head's */
    const struct policy *policy;
    struct digest run_id; /* of the head's run */

    /* What is wanted: any of a verdict against the base, a ratio to one side, and whole candles. */
    double false_block_rate; /* for all the verdicts together; 0: none is wanted */
    enum role ratio_to;      /* ROLE_HEAD: none is wanted */
    double precision;        /* half the width of the ratio's interval, as a fraction of it */
    unsigned ratio_rounds;   /* after this many, or after `ratio_seconds`, a wider one has to do */
    double ratio_seconds;
    bool wants_candles; /* the head gets the config's samples and processes, however long that takes
                         */

    double seconds;       /* for pairing; every benchmark gets one round regardless */
    unsigned most_rounds; /* 0: MOST_ROUNDS */

    double block_rate; /* set to each test's share of `false_block_rate` */
    bool ran_out;      /* set when the time left verdicts open */
};

/* Inspects and measures the trials. Those that have enough drop out, so the time goes where the
 * doubt is. */
bool schedule_run(struct arena *arena, struct schedule *schedule, struct trials *trials,
                  struct error *err);
