/* Rounds of another kind than a trial's own, for a slowdown that those cannot show. They go on
 * while the head is slower in them, and take the place of its own if that holds. */
#pragma once

#include "runner/measure/blind_spots.h"

enum { SIDES = 2, TELLING_ROUNDS = 3, LARGEST_GROUP = 256 };

struct recheck {
    struct trial *trial;
    struct pairing pairing; /* from trial_passes_so_far; after recheck_plan, with the new rounds */
    struct subject subjects[SIDES];
    double least_change; /* of any round */
    double seconds;      /* that the last one took; a share, in a group */
    bool is_brief; /* its rounds are as noisy as the trial's own, and a few of them show little */
    bool has_ended;
    unsigned failures; /* of the head alone */
};

/* Whether wick chooses which benchmarks its processes run, and for how long. */
bool trial_is_steered(const struct trial *trial);

/* Starts afresh, with processes that time it for `life` seconds. Returns the calls that this makes.
 */
double recheck_plan(struct recheck *recheck, double life);

/* One round of up to LARGEST_GROUP, with one process for each side. Those that have ended run too,
 * but learn nothing. With a `cpu` of -1 they get all. `pages` gets what each side has touched, by
 * role. */
bool rechecks_run(struct arena *arena, struct recheck *const *group, size_t count, unsigned number,
                  int cpu, double pages[SIDES], struct error *err);

/* After its first round. `seconds` are what the next would take. */
bool recheck_goes_on(const struct recheck *recheck, double seconds, double deadline);

bool recheck_is_slower(const struct recheck *recheck);

/* Gives the trial what the rounds have shown, if anything, and returns whether they have replaced
 * its own. The texts become its `unfairness` if the head alone has failed, and its `replacement`.
 */
bool recheck_apply(const struct recheck *recheck, const char *failure, const char *replacement);

/* The logarithm of a side's mean time in these rounds over that in the trial's own. */
double recheck_shift(const struct recheck *recheck, enum role role);

/* Brief rechecks of one site, in the order of its listing, that stay together in every round. */
struct convoy {
    struct recheck *checks[LARGEST_GROUP];
    size_t count;
    double seconds; /* that a round takes */
};

bool convoy_has_room(const struct convoy *convoy, const struct trial *trial);
/* `check` has been planned. It is copied. */
bool convoy_add(struct arena *arena, struct convoy *convoy, const struct recheck *check,
                struct error *err);
/* Runs rounds while any of them goes on. `how` is for the line of progress. */
bool convoy_run(struct arena *arena, const struct convoy *convoy, int cpu, double deadline,
                const char *how, struct error *err);
