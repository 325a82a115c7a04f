/* Measuring: trials, each one benchmark on all the sides that are measured together, and their
 * rounds. */
#pragma once

#include "judge/blend.h"
#include "runner/measure/side.h"

/* In the order of a round, or its reverse, so that the head is next to both of the others. */
enum role { ROLE_BASE, ROLE_HEAD, ROLE_REFERENCE, ROLE_COUNT };

/* What a trial does before its rounds are kept, to settle how it is measured. */
enum stage { INSPECTING, CHOOSING_BATCH, SEEKING_SLOW_CALLS, CHOOSING_TURN, RECORDING };

/* How a parallel trial's rounds have fared beside other processes. */
struct crowding {
    unsigned cramped;   /* kept rounds that lacked room */
    unsigned overruns;  /* the latest rounds in a row that retook batches as long as they could */
    double cpu_seconds; /* these two of the base, in the cramped rounds */
    double wall_seconds;
};

struct trial {
    const char *name;                 /* the head's, where it has one */
    struct benchmark *of[ROLE_COUNT]; /* NULL: that side lacks it */
    bool is_untouched;                /* all that it runs and reads is the same in base and head */

    enum stage stage;
    bool was_watched; /* for threads, for long enough */
    unsigned watches; /* the rounds that this took */
    struct sightings sightings[ROLE_COUNT];
    bool has_shown_threads; /* those were once too many to be chance */
    bool is_parallel;       /* on any side, so that all get every CPU */
    bool has_clashed;       /* it failed beside other processes, and now runs alone */
    bool is_apart;          /* it has processes of its own, though its site measures together */
    unsigned turn;          /* batches in one turn; 0: one process follows the other */
    bool is_hurried;        /* the budget has no room for rounds that do not count */
    bool repeats_pilot;     /* with more turns, before it settles on long ones */
    unsigned lead_in;       /* the first of those, which are not sampled */
    unsigned span;          /* the samples that hold its rare slow calls; 0: it has none */
    unsigned rounds;        /* that were kept */
    double quickest_round;  /* in seconds, with all that prepares it; a share, in a group */
    bool is_even; /* a round has shown that its first batches cost what the later ones do */
    struct extremes extremes[ROLE_COUNT];
    struct blend blend; /* as of the last review */
    struct crowding crowding;

    bool is_forecast; /* its cost is in the scheduler's reckoning */
    bool lacks_verdict;
    bool is_suspect;    /* it lacks one, and looks grossly slower */
    bool looks_slower;  /* than its threshold allows */
    bool looks_changed; /* by more than that, either way */
    bool leans_slower;  /* by more than half of that */
    bool is_alone;      /* only the head needs more rounds */
    bool awaits_heat;   /* which will fill its candle */
    struct trial *next_due;

    const char *replacement; /* what the rounds show that have replaced its own; or NULL */
    const char *unfairness;  /* why the times may not tell whether the code is slower; or NULL */

    enum placement placement;
    bool placement_was_checked;
    bool was_counted; /* instruction counts were asked for */
    bool was_explained;
    const char *count_note; /* why there are no counts, or no causes */
    struct cause *causes;
    size_t cause_count;
    const char *flame_graph;
};

struct trials {
    struct trial *items; /* as the head lists them, then those that only the base has */
    size_t count;
    struct trial **by_name;
};

struct selection {
    const char *filter;   /* may be NULL */
    unsigned shard;       /* from 1 */
    unsigned shard_count; /* 0: no shards */
};

/* Matches the listed benchmarks by name, then by alias. A zeroed side takes no part. The base's
 * benchmarks of a suite that is broken at the head are not removed, and are left out. */
bool trials_match(struct arena *arena, struct side sides[ROLE_COUNT], const struct policy *policy,
                  struct selection selection, struct trials *trials, struct error *err);

/* NULL when there is none of that name. */
struct trial *trials_find(const struct trials *trials, const char *name);

/* The untimed pass, on every side, for trials that have their sites in common. */
bool trials_inspect(struct arena *arena, struct trial *const *trials, size_t count,
                    struct error *err);

/* Whether both that side and the head have it, and neither has failed. */
bool trial_is_paired(const struct trial *trial, enum role role);

/* Appends what one side measured, and its broken suites, to the run. Where `reference` is not
 * ROLE_HEAD, the head's results get that side's rounds and their ratio to it. */
bool trials_record(struct arena *arena, const struct trials *trials, const struct side *side,
                   enum role role, enum role reference, struct run *run, struct error *err);

/* Whether a benchmark's instructions are counted whatever its time shows. */
bool instructions_are_routine(const struct config *config, const struct policy *policy,
                              const struct benchmark *benchmark);

/* Adds the instructions metric to the head and, if it is paired with it, the base; or a count_note.
 * With `explain` it also finds the causes, in at least `least_calls` calls. */
bool trial_count(struct arena *arena, struct trial *trial, bool explain, unsigned least_calls,
                 struct error *err);

/* Whether both have been counted, and the head runs no more instructions than the base. */
bool trial_does_same_work(const struct trial *trial);

/* What `placement` would be if the trial's code had moved and did the same work. */
enum placement trial_suspected_placement(const struct trial *trial);

/* Finds out whether it has and does, and sets `placement`. */
bool trial_check_placement(struct arena *arena, struct trial *trial, struct error *err);

/* The scheduler: rounds, until each benchmark has what is wanted of it or the time is spent. */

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

    double seconds;       /* for pairing; candles are finished regardless */
    unsigned most_rounds; /* 0: MOST_ROUNDS */

    double block_rate;    /* set to each test's share of `false_block_rate` */
    double spare_seconds; /* set to what a trial may take once it could be cleared */
    bool ran_out;         /* set when the time left verdicts open */
    bool stopped_early;   /* the same, when a gross regression had cut that time short */
};

/* The seconds by which what looks grossly slower may overrun `seconds`. */
double schedule_grace(const struct schedule *schedule);

/* One of the generators that the run's id seeds. */
struct random schedule_random(const struct schedule *schedule, unsigned number);

/* Inspects and measures the trials. Those that have enough drop out, so the time goes where the
 * doubt is. */
bool schedule_run(struct arena *arena, struct schedule *schedule, struct trials *trials,
                  struct error *err);
