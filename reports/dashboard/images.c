#include "reports/dashboard/images.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define GREY "#7d8590"
#define BLUE "#4683e0"

enum { LONGEST_LABEL = 70 };

static void begin_image(struct buffer *out, double width, int height, const char *title,
                        const char *detail) {
    buffer_format(out,
                  "<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%.0f\" height=\"%d\" "
                  "viewBox=\"0 0 %.0f %d\" role=\"img\" "
                  "font-family=\"Verdana,DejaVu Sans,sans-serif\" font-size=\"11\">\n<title>",
                  width, height, width, height);
    text_add_html(out, title);
    buffer_add_text(out, ": ");
    text_add_html(out, detail);
    buffer_add_text(out, "</title>\n");
}

static void add_text(struct buffer *out, double x, double y, const char *attributes,
                     const char *text) {
    buffer_format(out, "<text x=\"%.1f\" y=\"%.1f\" %s>", x, y, attributes);
    text_add_html(out, text);
    buffer_add_text(out, "</text>\n");
}

struct label {
    char text[LONGEST_LABEL + 48];
};

/* The name, cut to fit, and the metric unless it is time. */
static struct label series_label(const struct series_key *key) {
    struct label label;
    size_t length = text_fit(key->name, LONGEST_LABEL);
    const char *metric = text_equal(key->metric, METRIC_TIME) ? "" : key->metric;
    snprintf(label.text, sizeof label.text, "%.*s%s%s%.*s", (int)length, key->name,
             key->name[length] ? "…" : "", *metric ? " " : "", (int)text_fit(metric, 32), metric);
    return label;
}

/* Badges */

/* An estimate for Verdana at 11 pixels; textLength makes the text fit it. */
static double text_width(const char *text) {
    double width = 0;
    uint32_t character;
    for (size_t length; (length = text_decode(text, &character)); text += length) {
        if (character >= 0x2000 || strchr("mwMW%@", *text))
            width += 10.5;
        else
            width += strchr(" fijlrtI.,:;/()-", *text) ? 4.1 : 6.9;
    }
    return ceil(width);
}

static void add_badge_text(struct buffer *out, double x, const char *text) {
    char attributes[96];
    snprintf(attributes, sizeof attributes,
             "fill=\"#fff\" textLength=\"%.0f\" lengthAdjust=\"spacingAndGlyphs\"",
             text_width(text));
    add_text(out, x, 14, attributes, text);
}

void image_badge(struct buffer *out, const char *label, const char *message, enum tone tone) {
    static const char *const colours[] = {
        [TONE_NEUTRAL] = "#2f68c5", [TONE_BETTER] = "#0b7d6b", [TONE_WORSE] = "#c23a22"};
    const double padding = 7;
    double split = text_width(label) + 2 * padding;
    double width = split + text_width(message) + 2 * padding;
    begin_image(out, width, 20, label, message);
    buffer_format(out,
                  "<rect width=\"%.0f\" height=\"20\" rx=\"3\" fill=\"%s\"/>\n"
                  "<path d=\"M3 0H%.0fV20H3a3 3 0 0 1-3-3V3a3 3 0 0 1 3-3\" fill=\"#474d57\"/>\n",
                  width, colours[tone], split);
    add_badge_text(out, padding, label);
    add_badge_text(out, split + padding, message);
    buffer_add_text(out, "</svg>\n");
}

void image_series_badge(struct buffer *out, const struct project_facts *facts,
                        const struct series *series) {
    const struct series_key *key = &series->key;
    if (failure_find(&facts->failures, key->name)) {
        image_badge(out, series_label(key).text, "failing", TONE_WORSE);
        return;
    }
    struct quantity_text value =
        units_format(series_latest(facts->history, series)->value, key->unit);
    struct net_change recent = series_recent_change(facts, series);
    if (recent.verdict == VERDICT_UNCHANGED) {
        image_badge(out, series_label(key).text, value.text, TONE_NEUTRAL);
        return;
    }
    bool worse = recent.verdict == VERDICT_REGRESSED;
    char message[160];
    snprintf(message, sizeof message, "%s (%s, %s)", value.text,
             units_format_change(recent.change).text,
             key->lacks_direction ? "changed"
             : worse              ? "worse"
                                  : "better");
    image_badge(out, series_label(key).text, message,
                key->lacks_direction ? TONE_NEUTRAL
                : worse              ? TONE_WORSE
                                     : TONE_BETTER);
}

/* Charts */

enum { WIDTH = 720, HEIGHT = 260, LEFT = 76, RIGHT = 712, TOP = 56, BOTTOM = 236, CANDLES = 80 };

struct chart {
    struct buffer *out;
    const struct point *points[CANDLES];
    size_t count;
    double low, high; /* the ends of the axis */
    double tick;
};

static double chart_x(const struct chart *chart, double index) {
    return LEFT + (index + 0.5) * (RIGHT - LEFT) / (double)chart->count;
}

static double chart_y(const struct chart *chart, double value) {
    double share = (value - chart->low) / (chart->high - chart->low);
    return BOTTOM - fmin(1, fmax(0, share)) * (BOTTOM - TOP);
}

/* What moves a point's candle onto the trend. */
static double trend_factor(const struct point *point) {
    return point->raw.summary.value != 0 ? point->value / point->raw.summary.value : 1;
}

/* The axis holds zero and every body, in at most five round steps. */
static void choose_axis(struct chart *chart, const char *unit) {
    double least = 0, most = 0;
    for (size_t i = 0; i < chart->count; i++) {
        const struct point *point = chart->points[i];
        least = fmin(least, point->raw.summary.open * trend_factor(point));
        most = fmax(most, point->raw.summary.close * trend_factor(point));
    }
    double rough = most > least ? (most * 1.05 - least) / 5 : 1;
    if (text_equal(unit, UNIT_BYTES)) {
        chart->tick = exp2(ceil(log2(rough)));
    } else {
        double power = pow(10, floor(log10(rough)));
        chart->tick = power * (rough > 5 * power ? 10 : rough > 2 * power ? 5 : 2);
    }
    chart->low = floor(least / chart->tick) * chart->tick;
    chart->high = fmax(ceil(most * 1.05 / chart->tick), 1) * chart->tick;
}

static void draw_axis(const struct chart *chart, const char *unit) {
    bool is_short = text_equal(unit, UNIT_NS) || text_equal(unit, UNIT_BYTES);
    for (int i = 0; i <= 7 && chart->low + (i - 0.5) * chart->tick < chart->high; i++) {
        double value = chart->low + i * chart->tick, y = chart_y(chart, value);
        buffer_format(chart->out, "<path d=\"M%d %.1fH%d\" stroke=\"" GREY "\" opacity=\".25\"/>\n",
                      LEFT, y, RIGHT);
        add_text(chart->out, LEFT - 8, y + 4, "fill=\"" GREY "\" text-anchor=\"end\"",
                 units_format(value, is_short ? unit : UNIT_COUNT).text);
    }
}

static void draw_candles(const struct chart *chart) {
    double width = fmin(12, 0.65 * (RIGHT - LEFT) / (double)chart->count);
    for (size_t i = 0; i < chart->count; i++) {
        const struct summary *summary = &chart->points[i]->raw.summary;
        double factor = trend_factor(chart->points[i]), x = chart_x(chart, (double)i);
        buffer_format(chart->out,
                      "<path d=\"M%.1f %.1fV%.1f\" stroke=\"" BLUE "\" opacity=\".55\"/>"
                      "<path d=\"M%.1f %.1fV%.1f\" stroke=\"" BLUE "\" stroke-width=\"%.1f\"/>\n",
                      x, chart_y(chart, summary->low * factor),
                      chart_y(chart, summary->high * factor), x,
                      chart_y(chart, summary->open * factor) + 1,
                      chart_y(chart, summary->close * factor) - 1, width);
    }
}

static void draw_steps(const struct chart *chart, const struct series *series) {
    const double label_width = 56;
    double free_from = 0;
    size_t at = 0;
    for (size_t i = 0; i < series->change_count; i++) {
        const struct change *change = &series->changes[i];
        while (at + 1 < chart->count && chart->points[at]->raw.commit < change->to)
            at++;
        if (change->is_drift || at == 0 || chart->points[at]->raw.commit != change->to)
            continue;
        bool worse = change->verdict == VERDICT_REGRESSED;
        double x = chart_x(chart, (double)at - 0.5);
        buffer_format(chart->out, "<g color=\"%s\">",
                      series->key.lacks_direction ? GREY
                      : worse                     ? "#e0553a"
                                                  : "#159c85");
        buffer_format(chart->out,
                      "<path d=\"M%.1f %dV%d\" stroke=\"currentColor\" stroke-dasharray=\"4 3\"/>",
                      x, TOP, BOTTOM);
        if (x >= free_from) {
            add_text(chart->out, fmin(x, WIDTH - label_width / 2), TOP - 5,
                     "fill=\"currentColor\" text-anchor=\"middle\"",
                     units_format_change(change->change).text);
            free_from = x + label_width;
        }
        buffer_add_text(chart->out, "</g>\n");
    }
}

static void label_commit(const struct chart *chart, const struct history *history, size_t index,
                         double x, const char *attributes) {
    const struct commit *commit = &history->commits[chart->points[index]->raw.commit].commit;
    struct short_sha room;
    add_text(chart->out, x, BOTTOM + 17, attributes, commit_label(commit, &room));
}

void image_series_chart(struct buffer *out, const struct project_facts *facts,
                        const struct series *series) {
    const struct history *history = facts->history;
    const struct series_key *key = &series->key;
    struct chart chart = {.out = out};
    chart.count = series_recent(history, series, chart.points, CANDLES);
    choose_axis(&chart, key->unit);

    char detail[160];
    snprintf(detail, sizeof detail, "%s%s at the latest of %zu commit%s%s",
             failure_find(&facts->failures, key->name) ? "now failing; it was " : "",
             units_format(chart.points[chart.count - 1]->value, key->unit).text, chart.count,
             chart.count == 1 ? "" : "s",
             key->lacks_direction    ? ""
             : key->higher_is_better ? "; higher is better"
                                     : "; lower is better");
    begin_image(out, WIDTH, HEIGHT, key->name, detail);
    add_text(out, 8, 16, "fill=\"" GREY "\" font-size=\"13\" font-weight=\"bold\"",
             series_label(key).text);
    add_text(out, 8, 33, "fill=\"" GREY "\"", detail);
    draw_axis(&chart, key->unit);
    draw_steps(&chart, series);
    draw_candles(&chart);
    if (chart.count > 1)
        label_commit(&chart, history, 0, LEFT, "fill=\"" GREY "\"");
    label_commit(&chart, history, chart.count - 1, RIGHT, "fill=\"" GREY "\" text-anchor=\"end\"");
    buffer_add_text(out, "</svg>\n");
}
