/* What the dashboard's files and images all need to know about a series. */
#pragma once

#include "core/model/failure.h"
#include "judge/trend/alerts.h"
#include "judge/trend/change_points.h"

/* What is known of a project apart from any one series. */
struct project_facts {
    const struct history *history;
    const struct alerts *alerts; /* its log from the start, and the rest after the last series */
    struct failures failures;
};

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

/* The newest commit of the main line, or else of any kind. The history must have a commit. */
size_t history_head(const struct history *history);
/* How many commits have been measured since the change. */
size_t change_age(const struct history *history, const struct series *series,
                  const struct change *change);
/* The recent changes taken together, but for those that a person has dealt with. */
struct net_change series_recent_change(const struct project_facts *facts,
                                       const struct series *series);
