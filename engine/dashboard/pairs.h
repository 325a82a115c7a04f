/* Two commits side by side. A server judges any two when it is asked. A static site cannot hold
 * every pair, so it has the likeliest ones, and for the others each commit's values. */
#pragma once

#include "engine/dashboard/dashboard.h"

/* Indices in history.commits. */
struct commit_pair {
    size_t base;
    size_t head;
};

enum { MOST_PAIRS = 120 };

/* Fills `pairs`, the likeliest first, and returns how many. Judging one reads every result, so the
 * more of those there are, the fewer it chooses. */
size_t pairs_choose(const struct history *history, size_t result_count,
                    struct commit_pair pairs[MOST_PAIRS]);

/* "BASE-HEAD" */
struct pair_name {
    char text[132];
};
struct pair_name pair_name(const struct history *history, struct commit_pair pair);
/* False unless the text starts with the name of two different commits of the history. */
bool pair_parse(const struct history *history, const char *text, struct commit_pair *pair);

/* Appends the data file with what `wick release --stored` says of them. */
bool pair_write(struct buffer *out, const struct dashboard *dashboard, struct commit_pair pair,
                struct error *err);
/* Appends the data file that says which pairs a site holds. */
void pairs_write_list(struct buffer *out, const struct history *history,
                      const struct commit_pair *pairs, size_t count);
