/* What `history`, `bisect` and `release` print. */
#pragma once

#include "core/model/bisection.h"
#include "core/model/failure.h"
#include "core/model/history.h"
#include "reports/render.h"

/* Where the series of history->keys[index] comes from. */
struct series_loader {
    bool (*load)(void *context, const struct history *history, struct arena *arena, size_t index,
                 struct series *series, struct error *err);
    void *context;
};

/* `wick history`: trends and change points in each format.
 * Appends every series that has points; with a `metric`, only those of that metric. */
bool render_history(struct buffer *out, const struct history *history,
                    const struct failures *failures, struct series_loader loader,
                    const char *metric, struct render_options options, struct error *err);

/* The answer of `wick bisect` in each format. */
bool render_bisection(struct buffer *out, const struct bisection *bisection,
                      struct render_options options, struct error *err);

/* A comparison of two releases as Markdown for release notes.
 * `from` and `to` name the base and the head as the reader knows them. */
bool render_release_notes(struct buffer *out, const struct comparison *comparison, const char *from,
                          const char *to, struct error *err);
