/* The dashboard's data files, whose shapes web/data.d.ts describes. Each is a script that passes
 * one JSON object to wickData, because a page on file:// may load scripts but may not fetch. */
#pragma once

#include "core/base/json.h"
#include "reports/dashboard/series_facts.h"
#include "reports/history/json.h"

/* Each appends one whole file; the caller checks the buffer. */
void data_commits(struct buffer *out, const struct history *history);
void data_comparison(struct buffer *out, const struct comparison *comparison);
void data_alerts(struct buffer *out, const struct project_facts *facts);
void data_series(struct buffer *out, const struct project_facts *facts,
                 const struct series *series);
/* One of the points that data_sampled_points chooses, with what lies behind it. */
struct sampled_result {
    const struct raw_point *point;
    struct measurement measurement;
    struct testbed testbed;
};
void data_samples(struct buffer *out, const struct history *history, const struct series_key *key,
                  const struct sampled_result *results, size_t count);
/* The run's codec benchmarks, of those that match `filter`. */
bool data_matrix(struct buffer *out, const struct run *run, const char *filter, struct error *err);

/* Whether the name is SUITE/CODEC/FIXTURE/OPERATION. */
bool is_matrix_name(const char *name);

/* Keeping every sample would make a site of gigabytes. These are the points that people look at:
 * the newest, both sides of the last changes, and the last releases. */
enum { SAMPLED_NEWEST = 10, SAMPLED_CHANGES = 3, SAMPLED_RELEASES = 4 };
enum { MOST_SAMPLED = SAMPLED_NEWEST + 2 * SAMPLED_CHANGES + SAMPLED_RELEASES };
struct sampled_points {
    const struct point *items[MOST_SAMPLED];
    size_t count;
};
/* The latest comes first. */
struct sampled_points data_sampled_points(const struct history *history,
                                          const struct series *series);

/* The pieces that the files share. data_begin opens the object, and data_end closes it. */
void data_begin(struct buffer *out);
void data_end(struct buffer *out);
void data_add_commit(struct buffer *out, const char *key, const struct commit *commit);
/* `items` holds the array's items as JSON. */
void data_add_array(struct buffer *out, const char *key, const struct buffer *items);
/* "comparison", and its verdict in a sentence as "headline". */
void data_add_comparison(struct buffer *out, const struct comparison *comparison);
/* "releases": the commit of each, with that one tag. */
void data_add_releases(struct buffer *out, const struct history *history);
/* "id", "name", "metric", "unit" and "higher_is_better". */
void data_add_key(struct buffer *out, const struct series_key *key);
/* "changes": the recent ones, and older ones to make up `least` if there are that many. Then
 * "unconfirmed", if the series has such a move. */
void data_add_changes(struct buffer *out, const struct project_facts *facts,
                      const struct series *series, size_t least);
