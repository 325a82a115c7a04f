/* The rankings of a run's codecs in every format, and on the dashboard. */
#pragma once

#include "judge/ranking.h"
#include "reports/table.h"

/* Both append to `out`, which the caller checks. The first writes the array "rankings". */
bool rankings_write_json(struct buffer *out, const struct run *run, struct error *err);
bool rankings_write_csv(struct buffer *out, const struct run *run, struct error *err);

/* The rest is for people, and unescaped. */

/* "cjson", "libxml2 (stream)". The suite is named only where another has a codec of that name. */
void ranking_add_name(struct buffer *out, const struct ranking *ranking,
                      const struct entrant *entrant);
/* "17 doubles altered, 3 integers become strings" */
void ranking_add_losses(struct buffer *out, const struct entrant *entrant);
/* "documents with clang (1,000 items)" */
void ranking_add_subject(struct buffer *out, const struct ranking *ranking);

/* These fill an empty table. */
void ranking_fill_table(struct table *table, const struct ranking *ranking);
void rankings_fill_winners(struct table *table, const struct rankings *rankings);
/* Adds what a reader of those tables must know. The texts are static. */
bool rankings_add_notes(struct arena *arena, const struct rankings *rankings, bool for_winners,
                        struct strings *notes, struct error *err);
