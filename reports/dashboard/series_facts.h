/* What the dashboard's files and images all need to know about a series. */
#pragma once

#include "core/model/history.h"

/* A change counts as recent for this many measured commits. */
enum { RECENT_COMMITS = 50 };

/* Names a series' files: "codecs-cjson-beer-decode-time-5c1f09ab". READMEs link to these names,
 * so the rule must never change. */
struct series_id {
    char text[80];
};
struct series_id series_id(const struct series_key *key);

/* The newest point, or else the highest release. NULL when there is neither. */
const struct point *series_latest(const struct history *history, const struct series *series);
/* Fills `points` with up to `limit` of the newest points that compare with the latest, oldest
 * first, and returns how many. The series must have a latest point. */
size_t series_recent(const struct history *history, const struct series *series,
                     const struct point **points, size_t limit);

/* Walks over the steps and drifts together, newest first:
 * `for (struct change_walk walk = {.series = s}; change_walk_next(&walk);)` */
struct change_walk {
    const struct series *series;
    const struct change *change;
    bool drift;
    size_t steps_taken;
    size_t drifts_taken;
};
bool change_walk_next(struct change_walk *walk);

/* The newest commit of the main line, or else of any kind. The history must have a commit. */
size_t history_head(const struct history *history);
/* How many commits have been measured since the change. */
size_t change_age(const struct history *history, const struct series *series,
                  const struct change *change);
/* The recent changes taken together, as a fraction; 0 if they cancel out or there are none. */
double series_recent_change(const struct history *history, const struct series *series);
