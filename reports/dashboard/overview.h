/* The files that sum up every series. They are gathered one series at a time, so that no more than
 * one is ever in memory. */
#pragma once

#include "reports/dashboard/data.h"

/* Set the first five fields and zero the rest. */
struct overview {
    struct project_facts facts;
    const char *project;
    const char *repository_url; /* may be NULL */
    const char *stamp;          /* a server's name for this state of the results; else NULL */
    int64_t generated;

    /* The items of two JSON arrays. */
    struct buffer series;
    struct buffer release_rows;
    size_t recently_worse; /* how many series, over their recent open changes together */
    /* Indices in history.commits of those whose codec matrix is shown, the latest first. */
    size_t matrix_commits[MOST_SAMPLED];
    size_t matrix_commit_count;
};

/* The series must have a latest point, and its release_rows. */
void overview_add_series(struct overview *overview, const struct series *series);
bool overview_check(const struct overview *overview, struct error *err);
void overview_release(struct overview *overview);

/* Each appends one whole file. */
void overview_write(struct buffer *out, const struct overview *overview);
/* `bases` has, for each release, the index of the one that it is judged against. */
void overview_write_releases(struct buffer *out, const struct overview *overview,
                             const size_t *bases);
void overview_write_alerts(struct buffer *out, const struct overview *overview);
void overview_write_badge(struct buffer *out, const struct overview *overview);
