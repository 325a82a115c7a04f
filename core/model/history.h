/* Results across commits. A history lists the commits and names the series; each series is loaded
 * on its own, into an arena that the caller can release before the next. */
#pragma once

#include "core/model/comparison.h"

enum commit_place {
    PLACE_MAIN,    /* on the first-parent line of the main branch */
    PLACE_RELEASE, /* tagged, but off that line: it appears among the releases alone */
    /* Imported under a SHA that the repository does not know, and ordered by date. It appears only
     * in series that have nothing on the main line. */
    PLACE_UNKNOWN,
};

/* A commit that has results. */
struct history_commit {
    struct commit commit; /* where the date is not known, that of its first run */
    enum commit_place place;
    /* Counts along the line, unmeasured commits too: neighbours differ by 1. A gap of unknown
     * length counts as one commit. */
    size_t position;
};

struct release {
    const char *tag;
    size_t commit; /* in history.commits */
};

/* One metric of one benchmark, under today's name. */
struct series_key {
    const char *name;
    const char *metric;
    const char *unit;
    /* These two do not tell one series from another. */
    bool higher_is_better;
    bool lacks_direction;
};

/* What one run measured, as it was measured. */
struct raw_point {
    size_t commit;  /* in history.commits */
    size_t testbed; /* in history.testbeds */
    const char *run_id;
    const char *stored_name; /* the benchmark's name in that run */
    const char *library;     /* name and version of the one that it loaded; may be NULL */
    struct summary summary;
};

/* One commit of a trend. */
struct point {
    /* The newest run that went into it. Its candle, times value / raw.summary.value, lies on the
     * trend. */
    struct raw_point raw;
    /* The trend, in the series' unit. With a ratio, it is that ratio times the reference's usual
     * result; without, the median over the commit's runs. */
    double value;
    double ratio; /* to the first reference, linked across later ones; 0: there is none */
    /* Values compare only within a group: those linked through references, or else those from one
     * testbed and one input. Groups are numbered from 0. */
    size_t group;
};

/* A step between two neighbouring points of a group, or a slow drift between two far ones. */
struct change {
    bool is_drift;
    size_t from; /* in history.commits: the last at the old level */
    size_t to;   /* the first at the new level */
    /* How many commits after `from`, up to `to`, may have caused it, counted as positions are. */
    size_t suspects;
    double before; /* the two levels, in the series' unit */
    double after;
    double change;        /* after/before - 1; infinite from 0 */
    enum verdict verdict; /* regressed or improved; with no direction, inconclusive */
    /* In history.testbeds, if the series has machine_points and only one machine saw it. */
    const struct testbed *machine;
};

struct series {
    struct series_key key;
    bool linked;          /* some points have a ratio */
    struct point *points; /* one a commit, in ancestry order; may be empty */
    size_t point_count;
    /* If some commit was timed on several machines: one for each commit and machine, in the same
     * order. `points` then has those of the commonest machine. Otherwise the count is 0. */
    struct point *machine_points;
    size_t machine_point_count;
    struct change *changes; /* steps and drifts, by the commit at which they end */
    size_t change_count;
    /* One for each of history.releases; raw.summary.count is 0 where it was not measured. */
    struct point *releases;
    /* Likewise, each against the release before it; NULL until releases_judge. A row without an
     * estimate has no verdict. */
    struct row *release_rows;

    struct results *results; /* the loader's own */
};

struct history {
    const char *branch;             /* the main branch; NULL without a repository */
    struct history_commit *commits; /* oldest first */
    size_t commit_count;
    size_t run_count;         /* all that the store had */
    size_t left_out;          /* commits that have results, but are on other branches or lost */
    struct release *releases; /* the tags that have results, lowest version first */
    size_t release_count;
    struct testbed *testbeds; /* one for each testbed_key */
    size_t testbed_count;
    struct series_key *keys; /* by name, then metric */
    size_t key_count;
    double threshold; /* the smallest change that is reported */

    const struct history_source *source; /* the loader's own */
};

/* What people call a commit: its first tag, or else its short SHA, which is put in `room`. */
static inline const char *commit_label(const struct commit *commit, struct short_sha *room) {
    *room = sha_shorten(commit->sha);
    return commit->tags.count > 0 ? commit->tags.items[0] : room->text;
}

/* The commit of series->points[index]. */
static inline const struct commit *series_commit(const struct history *history,
                                                 const struct series *series, size_t index) {
    return &history->commits[series->points[index].raw.commit].commit;
}

/* The points of every machine. */
static inline const struct point *series_all_points(const struct series *series, size_t *count) {
    *count = series->machine_point_count ? series->machine_point_count : series->point_count;
    return series->machine_point_count ? series->machine_points : series->points;
}

/* The index of the series' point at that commit, or before it; 0 if it has only later ones. */
static inline size_t series_point_at(const struct series *series, size_t commit) {
    size_t index = series->point_count - 1;
    while (index > 0 && series->points[index].raw.commit > commit)
        index--;
    return index;
}
