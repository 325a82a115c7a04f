/* Rounds, and what the scheduler knows of them. Only the files of measure/ use this. */
#pragma once

#include "runner/measure/trial.h"

/* The benchmarks of a trial that run in its next round, in the order of the roles. */
struct lineup {
    struct benchmark *benchmarks[ROLE_COUNT];
    enum role roles[ROLE_COUNT];
    size_t count;
};
struct lineup trial_lineup(const struct trial *trial);

/* Whether its next round is a cold one, for its blend. */
bool trial_runs_cold(const struct trial *trial);
/* How many it has of the kind that its next round is. */
unsigned trial_rounds_so_far(const struct trial *trial);

/* Whether all its sides can be alive together on one CPU. */
bool trial_can_share(const struct trial *trial);
/* Whether its next round may run beside others, each on a CPU of its own. */
bool trial_is_sociable(const struct trial *trial);
/* Whether one process for each side can do what both need next. */
bool trials_go_together(const struct trial *one, const struct trial *other);

/* One round, or the untimed pass, of trials that go together: a fresh process for each side. */
struct round {
    const struct schedule *schedule;
    struct trial *const *trials;
    size_t count;
    size_t trial_total;
    unsigned ahead;   /* their rounds that began before this one, and are not yet concluded */
    int cpu;          /* for a round that is pinned */
    bool has_company; /* other rounds may run meanwhile */

    /* From round_observe, for round_conclude. The caller releases `scratch`. */
    struct arena scratch;
    double seconds;
    bool was_watched;
    struct room {
        bool is_lacking; /* other processes left it fewer than two CPUs */
        bool is_watched; /* for whether it really wants more */
        bool needs_gap;  /* it retakes no batches, so room has to last through it */
        bool is_spoilt;  /* that did not last, and it is worth another try */
        unsigned retake_ms;
    } room;
    struct round_part {
        enum role role;
        struct site site;
        struct subject **subjects;
        struct measurements reported;
        const char *failure; /* of them all */
    } parts[ROLE_COUNT];
    size_t part_count;
};

/* Runs the processes. It changes no trial, so that several rounds of one can run at once. */
bool round_observe(struct round *round, struct error *err);
/* Keeps the round, or lets it settle how the next is run. Rounds of a trial are concluded in the
 * order in which they began. `*is_regular` says that those ahead are still as they should be. */
bool round_conclude(struct arena *arena, struct round *round, bool *is_regular, struct error *err);
/* For round_conclude: sets `is_untouched`, for trials whose first round was just absorbed. */
bool round_rehearse(struct round *round, struct error *err);
/* Whether some side has been seen to want two CPUs for a quarter of its time. */
bool trial_looks_parallel(const struct trial *trial);
/* For round_conclude: adds the round's sightings to a trial's. If it was watched in order to choose
 * the CPUs, sets `was_watched` once enough has been seen. */
void trial_note_sightings(struct trial *trial, const struct round *round);
/* For round_observe: sets `room`. A comparison's parallel round may wait for neighbours to rest. */
bool round_await_room(struct round *round, struct error *err);
/* For round_observe, once the processes have ended: finds out whether the room has lasted. */
bool round_check_room(struct round *round, struct error *err);
/* For round_observe: while a verdict is in doubt, moves the code that the round runs to other pages
 * of memory. */
void round_renew_pages(const struct round *round);
/* For round_conclude: adds the round to the trial's `crowding`. */
void trial_note_room(struct trial *trial, const struct round *round, bool is_kept);
/* Both steps, for the untimed pass. */
bool round_inspect(struct arena *arena, struct round *round, struct error *err);

/* What every side of the trial is asked for in this round. */
struct sampling sampling_plan(const struct round *round, const struct trial *trial);
/* Reads the round that was just absorbed, and moves the trial on through its stages. Returns
 * whether the round counts; its samples are then the ones to keep. */
bool sampling_learn(const struct round *round, struct trial *trial);
/* Makes the next round count, be it the search for slow calls, and leaves out the pilots. */
void sampling_hurry(struct trial *trial);

/* Adds the round that was just absorbed to the trial's extremes. */
bool trial_keep_extremes(struct arena *arena, struct trial *trial, bool is_cold, struct error *err);
/* Sets `blend` from the pairing of its time. If that stands, the pairing gets its rounds, which
 * are written to `rooms`. */
void trial_blend(struct trial *trial, struct pairing *pairing, double rooms[2][MOST_ROUNDS]);
/* When measuring has ended: makes the rounds of a blend that stands the ones to record. */
bool trial_adopt_blend(struct arena *arena, struct trial *trial, struct error *err);

/* Sets what the trial still lacks, from its rounds so far. `seconds` have been spent. It may count
 * instructions, to check a regression. `*blocks_grossly` is set if it has one of that kind, and
 * says whether another has. */
bool trial_review(struct arena *arena, const struct schedule *schedule, struct trial *trial,
                  double seconds, bool *blocks_grossly, struct error *err);
/* How many samples to ask of the head's next process for its candle; 0 when it has them all. */
unsigned trial_samples_due(const struct schedule *schedule, const struct trial *trial);
/* Each test's share of the chance of a false block. */
double trials_block_rate(const struct schedule *schedule, const struct trials *trials);
/* Each touched trial's share of the time in which rare slow processes are sought. */
double trials_spare_seconds(const struct schedule *schedule, const struct trials *trials);

/* One run in ten, if slow, has then turned up 99 times in 100. */
enum { CALLS_BEFORE_CLEARING = 48 };
