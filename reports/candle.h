/* OHLC candles drawn in one line of text: a wick from low to high, a body from open to close. */
#pragma once

#include "core/stats/summary.h"

struct candle_text {
    char text[128];
};

/* Each is empty when there is no spread to draw: under two samples, or values that are not
 * positive. A wick that runs off the scale ends in an arrowhead. */

/* On a fixed scale around its own median, so that a longer candle means more jitter. */
struct candle_text candle_draw(const struct summary *summary);
/* Two on one scale: the base in the upper half of the line, the head in the lower. */
struct candle_text candle_draw_pair(const struct summary *base, const struct summary *head);
/* One of two that go on separate lines, wider, and on the scale that they share. */
struct candle_text candle_draw_beside(const struct summary *summary, const struct summary *other);
