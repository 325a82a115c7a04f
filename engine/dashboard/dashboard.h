/* The dashboard of a store: all of its files at once, or any one of them by its path. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/history.h"
#include "store/store.h"

/* Borrows everything it points to. */
struct dashboard {
    struct store *store;
    const struct history *history;
    const char *filter; /* the pattern that the history was opened with; may be NULL */
    const char *project;
    const char *repository_url; /* for links to commits; may be NULL */
};

/* Appends the file at `path`, such as "index.html" or "data/overview.js". Any path is safe to
 * ask for; one that the site does not have sets `*found` to false. */
bool dashboard_file(const struct dashboard *dashboard, const char *path, struct buffer *out,
                    bool *found, struct error *err);

struct file_sink {
    bool (*take)(void *context, const char *path, const struct buffer *contents, struct error *err);
    void *context;
};

/* Hands over every file, and loads each series only once. */
bool dashboard_each_file(const struct dashboard *dashboard, const struct file_sink *sink,
                         struct error *err);

/* Hands over the files for which dashboard_file would load every series, from an overview that the
 * caller has gathered. */
struct overview;
bool dashboard_overview_files(const struct overview *overview, const struct file_sink *sink,
                              struct error *err);

/* Writes the site, and removes the files that an earlier one left behind. It refuses a folder in
 * which it would replace what wick did not write. */
bool dashboard_write_folder(const struct dashboard *dashboard, const char *path, struct error *err);
