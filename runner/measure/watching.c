/* Whether a program that does not say so runs in parallel. A short process gives wick only a few
 * looks, and fewer on a busy machine, so those of several rounds are added up. */
#include "runner/measure/round.h"

enum {
    /* It looks parallel with this many looks of two threads together, and one in so many. */
    FEWEST_SIGHTINGS = 4,
    LOOKS_PER_TOGETHER = 4,
    /* The same for its being no chance. A crowded machine lowers the share, as all wait longer. */
    CROWDED_LOOKS_PER_TOGETHER = 8,
    /* It is watched for this many looks a side, or this many rounds. */
    PLAIN_LOOKS = 8,
    PLAIN_WATCHES = 3,
    /* The same, once two of its threads have been seen together. */
    DOUBTFUL_LOOKS = 64,
    DOUBTFUL_WATCHES = 8,
};
/* Longer rounds that show little have been asleep. */
static const double LONGEST_WATCHING_SECONDS = 0.5;

static bool has_seen(const struct trial *trial, unsigned least, unsigned looks_for_each) {
    for (const struct sightings *seen = trial->sightings; seen < trial->sightings + ROLE_COUNT;
         seen++)
        if (seen->together >= least && looks_for_each * seen->together >= seen->busy)
            return true;
    return false;
}

bool trial_looks_parallel(const struct trial *trial) {
    return has_seen(trial, FEWEST_SIGHTINGS, LOOKS_PER_TOGETHER);
}

static bool needs_more_looks(const struct trial *trial, struct sightings seen) {
    return seen.together ? seen.busy < DOUBTFUL_LOOKS && trial->watches < DOUBTFUL_WATCHES
                         : seen.busy < PLAIN_LOOKS && trial->watches < PLAIN_WATCHES;
}

void trial_note_sightings(struct trial *trial, const struct round *round) {
    bool needs_more = false;
    trial->watches += round->was_watched;
    for (size_t i = 0; i < round->part_count; i++) {
        const struct process_tally *tally = &round->parts[i].site.tally;
        struct sightings *seen = &trial->sightings[round->parts[i].role];
        seen->busy += tally->sightings.busy;
        seen->together += tally->sightings.together;
        /* A kind that knows the answer has turned the watching off. */
        needs_more |= tally->watches_threads && needs_more_looks(trial, *seen);
    }
    trial->has_shown_threads |= has_seen(trial, TELLING_SIGHTINGS, CROWDED_LOOKS_PER_TOGETHER);
    needs_more &=
        round->part_count > 1 && trial->watches * round->seconds < LONGEST_WATCHING_SECONDS;
    trial->was_watched |= round->was_watched && !needs_more;
}
