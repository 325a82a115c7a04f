/* Rankings as JSON and CSV. */
#include "core/base/csv_cell.h"
#include "core/base/json.h"
#include "reports/rankings.h"

#include <math.h>

static const char *const SCORE_KEYS[SCORE_COUNT] = {
    "encode", "decode", "round_trip", METRIC_SIZE, METRIC_SIZE_ZLIB, METRIC_SIZE_ZSTD};

static void add_placing(struct buffer *out, const char *key, const struct placing *placing) {
    json_begin_object(out, key);
    json_number(out, "value", placing->value);
    json_number(out, "rank", placing->rank);
    json_bool(out, "tied", placing->is_tied);
    json_number(out, "ratio", placing->ratio);
    if (placing->high > 0) {
        json_begin_array(out, "interval");
        json_number(out, NULL, placing->low);
        json_number(out, NULL, placing->high);
        json_end_array(out);
    }
    json_end_object(out);
}

static void add_entrant(struct buffer *out, const struct ranking *ranking,
                        const struct entrant *entrant) {
    struct buffer label = {0}, losses = {0};
    ranking_add_name(&label, ranking, entrant);
    ranking_add_losses(&losses, entrant);
    json_begin_object(out, NULL);
    json_text(out, "suite", entrant->suite);
    json_text(out, "codec", entrant->codec);
    json_text(out, "mode", *entrant->mode ? entrant->mode : NULL);
    json_text(out, "label", buffer_text(&label));
    json_text(out, "library", entrant->library);
    json_bool(out, "baseline", entrant->is_baseline);
    json_text(out, "loses", entrant->loss_count ? buffer_text(&losses) : NULL);
    for (enum score score = 0; score < SCORE_COUNT; score++)
        if (entrant->scores[score].value > 0)
            add_placing(out, SCORE_KEYS[score], &entrant->scores[score]);
    json_end_object(out);
    buffer_release_part(&label, out);
    buffer_release_part(&losses, out);
}

bool rankings_write_json(struct buffer *out, const struct run *run, struct error *err) {
    struct arena arena = {0};
    struct rankings rankings;
    bool ok = rankings_of(&arena, run, &rankings, err);
    json_begin_array(out, "rankings");
    for (size_t i = 0; ok && i < rankings.count; i++) {
        const struct ranking *ranking = &rankings.items[i];
        json_begin_object(out, NULL);
        json_text(out, "fixture", ranking->fixture);
        json_text(out, "variant", *ranking->variant ? ranking->variant : NULL);
        json_number(out, "items", ranking->items > 0 ? ranking->items : NAN);
        json_bool(out, "in_turns", ranking->in_turns);
        json_begin_array(out, "codecs");
        for (size_t j = 0; j < ranking->entrant_count; j++)
            add_entrant(out, ranking, &ranking->entrants[j]);
        json_end_array(out);
        json_end_object(out);
    }
    json_end_array(out);
    arena_release(&arena);
    return ok;
}

static void add_rows(struct buffer *out, const struct ranking *ranking,
                     const struct entrant *entrant) {
    struct buffer losses = {0};
    ranking_add_losses(&losses, entrant);
    for (enum score score = 0; score < SCORE_COUNT; score++) {
        const struct placing *placing = &entrant->scores[score];
        if (placing->value == 0)
            continue;
        const char *texts[] = {ranking->fixture,     ranking->variant, entrant->suite,
                               entrant->codec,       entrant->mode,    entrant->library,
                               buffer_text(&losses), SCORE_KEYS[score]};
        for (size_t i = 0; i < COUNT_OF(texts); i++)
            csv_text(out, texts[i]);
        csv_number(out, placing->value);
        csv_number(out, placing->rank);
        csv_number(out, placing->ratio);
        csv_number(out, placing->high > 0 ? placing->low : NAN);
        csv_number(out, placing->high > 0 ? placing->high : NAN);
        csv_end_row(out);
    }
    buffer_release_part(&losses, out);
}

bool rankings_write_csv(struct buffer *out, const struct run *run, struct error *err) {
    struct arena arena = {0};
    struct rankings rankings;
    bool ok = rankings_of(&arena, run, &rankings, err);
    buffer_add_text(out, "fixture,variant,suite,codec,mode,library,loses,score,value,rank,ratio,"
                         "interval_low,interval_high\n");
    for (size_t i = 0; ok && i < rankings.count; i++)
        for (size_t j = 0; j < rankings.items[i].entrant_count; j++)
            add_rows(out, &rankings.items[i], &rankings.items[i].entrants[j]);
    arena_release(&arena);
    return ok;
}
