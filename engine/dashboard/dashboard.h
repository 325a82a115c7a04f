/* The dashboard of a store: all of its files at once, or any one of them by its path. */
#pragma once

#include "core/model/history.h"
#include "engine/job.h"

/* Borrows everything it points to. */
struct dashboard {
    struct store *store;
    const struct history *history;
    const char *filter; /* the pattern that the history was opened with; may be NULL */
    const char *project;
    const char *repository_url; /* for links to commits; may be NULL */
};

/* Fills in the dashboard's project and repository_url where they are NULL, from the remote
 * `origin` and the repository's folder. Both are optional. */
bool dashboard_name_project(struct job *job, struct dashboard *dashboard, struct error *err);

/* Appends the data file or image at `path`, such as "data/overview.js". Those that sum up every
 * series come from `overview`, which the caller has gathered. Any path is safe to ask for; one that
 * the site does not have sets `*found` to false. */
struct overview;
bool dashboard_file(const struct dashboard *dashboard, const struct overview *overview,
                    const char *path, struct buffer *out, bool *found, struct error *err);

struct file_sink {
    bool (*take)(void *context, const char *path, const struct buffer *contents, struct error *err);
    void *context;
};

/* Hands over every file, and loads each series only once. */
bool dashboard_each_file(const struct dashboard *dashboard, const struct file_sink *sink,
                         struct error *err);

/* Writes the site, and removes the files that an earlier one left behind. It refuses a folder in
 * which it would replace what wick did not write. */
bool dashboard_write_folder(const struct dashboard *dashboard, const char *path, struct error *err);
