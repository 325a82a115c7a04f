/* Rankings as words and tables. */
#include "core/base/text.h"
#include "reports/phrases.h"
#include "reports/rankings.h"

#include <math.h>

enum { WINNERS_NAMED = 2 };

void ranking_add_name(struct buffer *out, const struct ranking *ranking,
                      const struct entrant *entrant) {
    bool ambiguous = false;
    for (size_t i = 0; i < ranking->entrant_count; i++)
        ambiguous |= text_equal(ranking->entrants[i].codec, entrant->codec) &&
                     !text_equal(ranking->entrants[i].suite, entrant->suite);
    if (ambiguous)
        buffer_format(out, "%s/", entrant->suite);
    buffer_add_text(out, entrant->codec);
    if (*entrant->mode)
        buffer_format(out, " (%s)", entrant->mode);
}

static size_t whole(double count) {
    return (size_t)fmin(ceil(count), 1e15);
}

static void add_loss(struct buffer *out, const struct loss *loss) {
    static const struct {
        const char *kind, *noun, *fate;
    } known[] = {
        {"double_digits", "double", "altered"},
        {"integer_digits", "integer", "rounded"},
        {"integer_types", "integer", "made text"},
        {"nulls", "null", "left out"},
    };
    for (size_t i = 0; i < COUNT_OF(known); i++) {
        if (text_equal(loss->kind, known[i].kind)) {
            buffer_format(out, "%s %s", phrase_count(whole(loss->count), known[i].noun).text,
                          known[i].fate);
            return;
        }
    }
    buffer_format(out, "%s %s lost", phrase_number(whole(loss->count)).text, loss->kind);
}

void ranking_add_losses(struct buffer *out, const struct entrant *entrant) {
    for (size_t i = 0; i < entrant->loss_count; i++) {
        buffer_add_text(out, i ? ", " : "");
        add_loss(out, &entrant->losses[i]);
    }
}

static void add_fixture(struct buffer *out, const struct ranking *ranking) {
    buffer_format(out, "%s%s%s", ranking->fixture, *ranking->variant ? " with " : "",
                  ranking->variant);
}

void ranking_add_subject(struct buffer *out, const struct ranking *ranking) {
    add_fixture(out, ranking);
    if (ranking->items > 0)
        buffer_format(out, " (%s)", phrase_count(whole(ranking->items), "item").text);
}

/* Releases the text. */
static void add_cell(struct table *table, enum style style, struct buffer *text) {
    table_cell(table, style, buffer_text(text));
    table->failed |= text->failed;
    buffer_release(text);
}

static void add_rank(struct table *table, const struct entrant *entrant) {
    const struct placing *placing = &entrant->scores[SCORE_ROUND_TRIP];
    if (placing->rank)
        table_cell_format(table, STYLE_PLAIN, "%s%u", placing->is_tied ? "=" : "", placing->rank);
    else
        table_cell(table, STYLE_PLAIN, NULL);
}

static void add_value(struct table *table, enum style style, const struct entrant *entrant,
                      enum score score) {
    double value = entrant->scores[score].value;
    table_quantity(table, style, value > 0, value, (int)score < TIME_SCORES ? UNIT_NS : UNIT_BYTES);
}

static void add_ratio(struct table *table, const struct placing *placing) {
    struct buffer text = {0};
    double ratio = placing->ratio;
    if (placing->value > 0)
        buffer_format(&text, "%.*f×", (ratio < 9.995) + (ratio < 99.95), ratio);
    if (placing->high > ratio)
        buffer_format(&text, " ±%.0f%%", ceil(100 * (placing->high / ratio - 1)));
    add_cell(table, STYLE_DIM, &text);
}

static const struct {
    enum score score;
    const char *title;
    bool has_ratio;
} COLUMNS[] = {
    {SCORE_ROUND_TRIP, "round trip", true},
    {SCORE_ENCODE, "encode", true},
    {SCORE_DECODE, "decode", true},
    {SCORE_SIZE, "size", true},
    {SCORE_ZLIB, "zlib", false},
    {SCORE_ZSTD, "zstd", false},
};

static void add_row(struct table *table, const struct ranking *ranking,
                    const struct entrant *entrant) {
    struct buffer name = {0}, losses = {0};
    ranking_add_name(&name, ranking, entrant);
    buffer_add_text(&name, entrant->is_baseline ? " (baseline)" : "");
    ranking_add_losses(&losses, entrant);
    table_row(table);
    add_rank(table, entrant);
    add_cell(table, entrant->is_baseline ? STYLE_DIM : STYLE_PLAIN, &name);
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        const struct placing *placing = &entrant->scores[COLUMNS[i].score];
        add_value(table, placing->rank == 1 ? STYLE_GOOD : STYLE_PLAIN, entrant, COLUMNS[i].score);
        if (COLUMNS[i].has_ratio)
            add_ratio(table, placing);
    }
    add_cell(table, STYLE_WARNING, &losses);
}

void ranking_fill_table(struct table *table, const struct ranking *ranking) {
    table_column(table, COLUMN_NUMBER, "#");
    table_column(table, COLUMN_CODE, "codec");
    for (size_t i = 0; i < COUNT_OF(COLUMNS); i++) {
        table_column(table, COLUMN_NUMBER, COLUMNS[i].title);
        if (COLUMNS[i].has_ratio)
            table_column(table, COLUMN_NUMBER, "vs best");
    }
    table_column(table, COLUMN_TEXT, "changes the data");
    for (size_t i = 0; i < ranking->entrant_count; i++)
        add_row(table, ranking, &ranking->entrants[i]);
}

/* Two cells: the first few of rank 1, and the best value. */
static void add_winners(struct table *table, const struct ranking *ranking, enum score score,
                        size_t named) {
    struct buffer names = {0};
    const struct entrant *best = NULL;
    size_t count = 0;
    for (size_t i = 0; i < ranking->entrant_count; i++) {
        const struct entrant *entrant = &ranking->entrants[i];
        if (entrant->scores[score].rank != 1)
            continue;
        best = best ? best : entrant;
        if (count++ < named) {
            buffer_add_text(&names, count > 1 ? " = " : "");
            ranking_add_name(&names, ranking, entrant);
        }
    }
    if (count > named)
        buffer_format(&names, " = %zu more", count - named);
    buffer_add_text(&names, best && best->loss_count ? " (changes the data)" : "");
    add_cell(table, STYLE_GOOD, &names);
    if (best)
        add_value(table, STYLE_PLAIN, best, score);
    else
        table_cell(table, STYLE_PLAIN, NULL);
}

void rankings_fill_winners(struct table *table, const struct rankings *rankings) {
    table_column(table, COLUMN_CODE, "fixture");
    table_column(table, COLUMN_CODE, "fastest round trip");
    table_column(table, COLUMN_NUMBER, "time");
    table_column(table, COLUMN_CODE, "smallest");
    table_column(table, COLUMN_NUMBER, "size");
    for (size_t i = 0; i < rankings->count; i++) {
        struct buffer fixture = {0};
        add_fixture(&fixture, &rankings->items[i]);
        table_row(table);
        add_cell(table, STYLE_PLAIN, &fixture);
        add_winners(table, &rankings->items[i], SCORE_ROUND_TRIP, WINNERS_NAMED);
        /* Every way to use a format writes the same bytes. */
        add_winners(table, &rankings->items[i], SCORE_SIZE, 1);
    }
}

bool rankings_add_notes(struct arena *arena, const struct rankings *rankings, bool for_winners,
                        struct strings *notes, struct error *err) {
    bool has_turns = false, has_medians = false, has_losses = false;
    for (size_t i = 0; i < rankings->count; i++) {
        const struct ranking *ranking = &rankings->items[i];
        has_turns |= ranking->in_turns && ranking->entrant_count > 1;
        has_medians |= !ranking->in_turns;
        for (size_t k = 0; k < ranking->entrant_count; k++)
            has_losses |= ranking->entrants[k].loss_count > 0;
    }
    const char *const texts[] = {
        !has_turns ? NULL
        : for_winners
            ? "A tie is marked =."
            : "Measured in turns. A tie is marked =, and ± is the 95% interval of a ratio.",
        has_medians ? "Times that were not measured in turns are ranked by their medians, so close "
                      "ones may be in either order."
                    : NULL,
        has_losses ? "A codec that changes the data ranks behind all that do not." : NULL};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i] && !strings_add(arena, notes, texts[i], err))
            return false;
    return true;
}
