/* Trends as JSON, for `wick history`, the server and the dashboard. Those that write fields need an
 * open object. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/failure.h"
#include "core/model/history.h"

/* The field "testbeds". */
void history_write_testbeds(struct buffer *out, const struct history *history);
/* The fields "branch", "testbeds" and "releases". */
void history_write_context(struct buffer *out, const struct history *history);
/* The field "failures". */
void history_write_failures(struct buffer *out, const struct history *history,
                            const struct failures *failures);
/* The fields that name a series. */
void history_write_key(struct buffer *out, const struct series_key *key);
/* The fields of a step or a drift. */
void history_write_change(struct buffer *out, const struct history *history,
                          const struct change *change);
/* One item of "benchmarks". */
void history_write_series(struct buffer *out, const struct history *history,
                          const struct series *series);

/* The series' points with their candles, as the objects "commits" and "releases". Each field is an
 * array, and "at" gives the place in the history's list of the same name. For a chart of
 * thousands of points, that is a quarter of the bytes. */
void history_write_columns(struct buffer *out, const struct history *history,
                           const struct series *series);
/* Six digits, which is finer than any chart. */
void history_write_rounded(struct buffer *out, const char *key, double number);
