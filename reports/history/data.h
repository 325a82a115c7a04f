/* The pieces of a history's JSON, for a caller that writes only a part of one. Those that write
 * fields need an open object. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/history.h"

/* The fields "branch", "testbeds" and "releases". */
void history_write_context(struct buffer *out, const struct history *history);
/* The fields that name a series. */
void history_write_key(struct buffer *out, const struct series_key *key);
/* One item of "points". */
void history_write_point(struct buffer *out, const struct history *history,
                         const struct point *point);
/* The fields of a change, whose two points are at those commits. */
void history_write_change(struct buffer *out, const struct change *change,
                          const struct commit *from, const struct commit *to);
