#include "core/model/json.h"
#include "judge/ranking.h"
#include "reports/formats/formats.h"

#include <math.h>

static bool add_measurement(struct buffer *out, const struct measurement *measurement,
                            struct error *err) {
    struct summary summary;
    if (!measurement_summarise(measurement, &summary, err))
        return false;
    json_begin_object(out, NULL);
    json_text(out, "name", measurement->name);
    json_text(out, "metric", measurement->metric);
    json_text(out, "unit", measurement->unit);
    summary_write_json(out, &summary);
    json_bool(out, "higher_is_better", measurement->higher_is_better);
    if (measurement->cold > 0)
        json_number(out, "cold", measurement->cold);
    if (measurement->items > 0)
        json_number(out, "items", measurement->items);
    if (measurement->items > 0 && summary.count > 0 && !measurement->higher_is_better)
        json_number(out, "per_item", summary.value / measurement->items);
    if (measurement->library)
        json_text(out, "library", measurement->library);
    if (measurement->input)
        json_text(out, "input", measurement->input);
    if (measurement->failure)
        json_text(out, "failure", measurement->failure);
    if (measurement->failure && measurement->was_skipped)
        json_bool(out, "skipped", true);
    json_end_object(out);
    return true;
}

static void add_entrant(struct buffer *out, const struct entrant *entrant) {
    static const char *const keys[SCORE_COUNT] = {"encode", "decode", "round_trip", "size"};
    json_begin_object(out, NULL);
    json_text(out, "suite", entrant->suite);
    json_text(out, "codec", entrant->codec);
    json_text(out, "mode", *entrant->mode ? entrant->mode : NULL);
    for (enum score score = 0; score < SCORE_COUNT; score++) {
        if (entrant->ranks[score] == 0)
            continue;
        json_begin_object(out, keys[score]);
        json_number(out, "value", entrant->scores[score]);
        json_number(out, "rank", entrant->ranks[score]);
        json_end_object(out);
    }
    json_end_object(out);
}

static bool add_rankings(struct buffer *out, const struct run *run, struct error *err) {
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
        json_begin_array(out, "codecs");
        for (size_t j = 0; j < ranking->entrant_count; j++)
            add_entrant(out, &ranking->entrants[j]);
        json_end_array(out);
        json_end_object(out);
    }
    json_end_array(out);
    arena_release(&arena);
    return ok;
}

static bool write_run(struct buffer *out, const struct run *run,
                      const struct render_options *options, struct error *err) {
    (void)options;
    json_begin_document(out, REPORT_SCHEMA);
    json_text(out, "commit", run->commit.sha);
    commit_write_json(out, "commit_details", &run->commit);
    json_number(out, "measured_at", (double)run->measured_at);
    testbed_write_json(out, "testbed", &run->testbed);
    json_begin_array(out, "benchmarks");
    for (size_t i = 0; i < run->measurements.count; i++)
        if (!add_measurement(out, &run->measurements.items[i], err))
            return false;
    json_end_array(out);
    if (!add_rankings(out, run, err))
        return false;
    json_end_document(out);
    return true;
}

static bool write_comparison(struct buffer *out, const struct comparison *comparison,
                             const struct render_options *options, struct error *err) {
    (void)options, (void)err;
    comparison_write_json(out, NULL, comparison);
    buffer_add_char(out, '\n');
    return true;
}

const struct renderer json_renderer = {"json", write_run, write_comparison};
