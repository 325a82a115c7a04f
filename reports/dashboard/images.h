/* SVG for a README. The images use no style sheet, so they pass any content security policy, and
 * their colours suit light and dark pages alike. */
#pragma once

#include "core/base/buffer.h"
#include "reports/dashboard/series_facts.h"

enum tone { TONE_NEUTRAL, TONE_BETTER, TONE_WORSE };

/* Each appends one whole file; the caller checks the buffer. A series must have a latest point. */
void image_badge(struct buffer *out, const char *label, const char *message, enum tone tone);
/* That it is failing; or the latest value, and the recent change if there is one. */
void image_series_badge(struct buffer *out, const struct project_facts *facts,
                        const struct series *series);
/* Candles of the last commits, with their change points. */
void image_series_chart(struct buffer *out, const struct project_facts *facts,
                        const struct series *series);
