/* The change points of a series, and whether each is for the worse. */
#pragma once

#include "core/model/history.h"

/* Finds the steps and drifts among the series' points, each group on its own. They go in the
 * arena. */
bool series_find_changes(const struct history *history, struct arena *arena, struct series *series,
                         struct error *err);

/* Regressed or improved; with no direction, inconclusive. */
enum verdict change_verdict(const struct series_key *key, double change);

struct net_change {
    double change;        /* a fraction */
    enum verdict verdict; /* unchanged when they cancel out to less than the threshold */
};

/* What a series' changes add up to, from series->changes[first] on. */
struct net_change series_net_change(const struct history *history, const struct series *series,
                                    size_t first);
