#include "reports/comparison_view.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

enum { SMALL_WIDTH = 13, LARGE_WIDTH = 24 };

/* Logarithmic, so that equal ratios take equal room. */
struct scale {
    double start;
    double span;
    int width;
};

static bool is_drawable(const struct summary *summary) {
    return summary->count > 1 && summary->low > 0 && summary->open > 0 && summary->value > 0 &&
           summary->close > 0 && summary->high > 0 && isfinite(summary->high);
}

/* May be one past either end. */
static int cell_of(const struct scale *scale, double value) {
    double cell = round((log(value) - scale->start) / scale->span * (scale->width - 1));
    return (int)fmin(fmax(cell, -1), scale->width);
}

static bool covers(const struct scale *scale, int cell, double from, double to) {
    return cell >= cell_of(scale, from) && cell <= cell_of(scale, to);
}

/* Both bodies fit, with some of their wicks. A least span keeps a trifle from looking large. */
static struct scale shared_scale(const struct summary *one, const struct summary *other,
                                 int width) {
    const double least_span = 0.12;
    double open = log(fmin(one->open, other->open));
    double close = log(fmax(one->close, other->close));
    double margin = fmax((close - open) / 2, least_span / 2);
    double start = fmax(log(fmin(one->low, other->low)), open - margin);
    double end = fmin(log(fmax(one->high, other->high)), close + margin);
    double span = fmax(end - start, least_span);
    return (struct scale){(start + end - span) / 2, span, width};
}

static const char *glyph_at(const struct scale *scale, int cell, const struct summary *upper,
                            const struct summary *lower) {
    bool above = covers(scale, cell, upper->open, upper->close);
    bool below = covers(scale, cell, lower->open, lower->close);
    if (above || below)
        return above && below ? "█" : above ? "▀" : "▄";
    if (cell == 0 && cell_of(scale, fmin(upper->low, lower->low)) < 0)
        return "‹";
    if (cell == scale->width - 1 && cell_of(scale, fmax(upper->high, lower->high)) > cell)
        return "›";
    if (covers(scale, cell, upper->low, upper->high) ||
        covers(scale, cell, lower->low, lower->high))
        return "─";
    return "·";
}

static struct candle_text draw(struct scale scale, const struct summary *upper,
                               const struct summary *lower) {
    struct candle_text candle = {{0}};
    char *end = candle.text;
    for (int cell = 0; cell < scale.width; cell++)
        end = stpcpy(end, glyph_at(&scale, cell, upper, lower));
    return candle;
}

struct candle_text candle_draw(const struct summary *summary) {
    const double step = 0.05;
    const int cells_below_median = 4;
    if (!is_drawable(summary))
        return (struct candle_text){{0}};
    struct scale scale = {log(summary->value) - cells_below_median * step, (SMALL_WIDTH - 1) * step,
                          SMALL_WIDTH};
    return draw(scale, summary, summary);
}

struct candle_text candle_draw_pair(const struct summary *base, const struct summary *head) {
    if (base->count == 0 || head->count == 0)
        return candle_draw(base->count ? base : head);
    if (!is_drawable(base) || !is_drawable(head))
        return (struct candle_text){{0}};
    return draw(shared_scale(base, head, SMALL_WIDTH), base, head);
}

struct candle_text candle_draw_beside(const struct summary *summary, const struct summary *other) {
    if (!is_drawable(summary) || !is_drawable(other))
        return (struct candle_text){{0}};
    return draw(shared_scale(summary, other, LARGE_WIDTH), summary, summary);
}
