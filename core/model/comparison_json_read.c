#include "core/model/json.h"

#include "core/base/fields.h"
#include "core/base/text.h"

#include <limits.h>
#include <math.h>

enum { LARGEST_REPORT = 256 << 20 };

static unsigned read_count(struct fields *fields, const char *key) {
    return (unsigned)fields_whole(fields, key, 0, UINT_MAX);
}

static void read_side(struct fields *row, const char *key, struct summary *summary,
                      struct work *work) {
    struct fields side = fields_within(row, key);
    summary->value = fields_number(&side, "value", 0);
    summary->low = fields_number(&side, "low", 0);
    summary->open = fields_number(&side, "open", 0);
    summary->close = fields_number(&side, "close", 0);
    summary->high = fields_number(&side, "high", 0);
    summary->mean = fields_number(&side, "mean", 0);
    work->bytes = fields_number(&side, "bytes", 0);
    work->items = fields_number(&side, "items", 0);
    summary->count = read_count(&side, "samples");
    row->ok = row->ok && (side.ok || fail_within(row->err, "%s", key));
}

static struct estimate read_estimate(struct fields *fields) {
    const char *sign = json_get_text(fields->object, "infinite_change");
    struct estimate read = {.known = sign || fields_have(fields, "change"), 0, -INFINITY, INFINITY};
    if (sign)
        read.change = read.low = read.high = text_equal(sign, "-") ? -INFINITY : INFINITY;
    read.change = fields_number(fields, "change", read.change);
    const cJSON *interval = fields_list(fields, "interval");
    if (cJSON_GetArraySize(interval) == 2) {
        read.low = fields_item(fields, "interval", cJSON_GetArrayItem(interval, 0), read.low);
        read.high = fields_item(fields, "interval", cJSON_GetArrayItem(interval, 1), read.high);
    } else if (interval) {
        fields_reject(fields, "interval", "a list of two ends");
    }
    return read.known ? read : (struct estimate){0};
}

static bool read_causes(struct fields *fields, struct row *row) {
    const cJSON *causes = fields_list(fields, "causes");
    const cJSON *item;
    cJSON_ArrayForEach (item, causes) {
        struct cause *cause = ARENA_APPEND(fields->arena, row->causes, row->cause_count);
        if (!cause)
            return fail_memory(fields->err);
        struct fields own = fields_of(fields->arena, item, "cause", fields->err);
        cause->function = fields_required_text(&own, "function");
        cause->file = fields_text(&own, "file");
        cause->line = read_count(&own, "line");
        cause->base = fields_number(&own, "base", 0);
        cause->head = fields_number(&own, "head", 0);
        const char *unit = fields_text(&own, "unit");
        cause->is_time = text_equal(unit, UNIT_NS);
        if (unit && !text_equal(unit, cause_unit(cause)))
            fields_reject(&own, "unit", UNIT_COUNT " or " UNIT_NS);
        if (!own.ok)
            return fail_within(fields->err, "cause %zu", row->cause_count);
    }
    return fields->ok;
}

static bool read_row(struct arena *arena, const cJSON *json, struct row *row, struct error *err) {
    const char *verdict = json_get_text(json, "verdict");
    if (!verdict || !verdict_parse(verdict, &row->verdict))
        return fail(err, "'verdict' is missing or unknown");
    struct fields fields = fields_of(arena, json, "benchmark", err);
    row->name = fields_required_text(&fields, "name");
    row->metric = fields_required_text(&fields, "metric");
    row->unit = fields_required_text(&fields, "unit");
    row->estimate = read_estimate(&fields);
    row->rounds = read_count(&fields, "rounds");
    read_side(&fields, "base", &row->base, &row->base_work);
    read_side(&fields, "head", &row->head, &row->head_work);
    row->threshold = fields_number(&fields, "threshold", 0);
    row->gates = fields_bool(&fields, "gates", true);
    row->higher_is_better = fields_bool(&fields, "higher_is_better", false);
    row->lacks_direction = json_lacks_direction(json);
    row->label = fields_text(&fields, "label");
    const char *doubt = fields_text(&fields, "doubt");
    if (doubt && !doubt_parse(doubt, &row->doubt))
        fields_reject(&fields, "doubt", "one that this wick knows");
    row->is_waived = fields_bool(&fields, "waived", false);
    row->data_differs = fields_bool(&fields, "data_differs", false);
    row->note = fields_text(&fields, "note");
    row->flame_graph = fields_text(&fields, "flame_graph");
    struct fields tail = fields_within(&fields, "tail");
    row->has_tail = read_estimate(&tail).known;
    return tail.ok && read_causes(&fields, row);
}

static bool read_rows(struct arena *arena, const cJSON *json, struct comparison *comparison,
                      struct error *err) {
    const cJSON *rows = json_get(json, "benchmarks");
    const cJSON *item;
    if (!cJSON_IsArray(rows))
        return fail(err, "'benchmarks' is not a list");
    cJSON_ArrayForEach (item, rows) {
        struct row *row = ARENA_APPEND(arena, comparison->rows, comparison->row_count);
        if (!row)
            return fail_memory(err);
        if (!read_row(arena, item, row, err))
            return fail_within(err, "benchmark %zu", comparison->row_count);
    }
    return true;
}

static bool read_commit(struct fields *fields, const char *key, const char *details_key,
                        struct commit *commit) {
    const char *sha = fields_sha(fields, key);
    const cJSON *details = fields_within(fields, details_key).object;
    if (details && !commit_read_json(fields->arena, details, commit, fields->err))
        return fail_within(fields->err, "%s", details_key);
    if (details && !text_equal(commit->sha, sha))
        return fail(fields->err, "'%s' and '%s' name different commits", key, details_key);
    commit->sha = sha;
    return fields->ok;
}

static bool read_pull(struct fields *outer, struct pull_request *pull) {
    struct fields fields = fields_within(outer, "pull");
    pull->number = (unsigned)fields_whole(&fields, "number", 0, INT_MAX);
    if (pull->number) {
        pull->title = fields_text(&fields, "title");
        pull->branch = fields_text(&fields, "branch");
        pull->author = fields_text(&fields, "author");
    }
    return fields.ok;
}

static bool read_circumstances(struct fields *fields, struct comparison *comparison) {
    const double year_10000 = 253402300800;
    const char *id = fields_text(fields, "id");
    if (id && !digest_parse(id, &comparison->id))
        fields_reject(fields, "id", "32 hexadecimal digits");
    comparison->measured_at = (int64_t)fields_between(fields, "measured_at", 0, year_10000);
    comparison->seconds = fields_between(fields, "seconds", 0, INT_MAX);
    comparison->broken_base = fields_sha(fields, "broken_base");
    comparison->head_is_dirty = fields_bool(fields, "head_is_dirty", false);
    if (fields_bool(fields, "needs_look", false) && comparison->outcome == OUTCOME_INCONCLUSIVE)
        comparison->outcome = OUTCOME_LOOK;
    comparison->paired = fields_bool(fields, "paired", true);
    comparison->base_libraries = fields_strings(fields, "base_libraries");
    comparison->head_libraries = fields_strings(fields, "head_libraries");
    comparison->errors = fields_strings(fields, "errors");
    comparison->notes = fields_strings(fields, "notes");
    comparison->anchor = fields_text(fields, "anchor");
    const cJSON *testbed = fields_within(fields, "testbed").object;
    return fields->ok && (!testbed || testbed_read_json(fields->arena, testbed,
                                                        &comparison->testbed, fields->err));
}

static bool read_without_anchored(struct arena *arena, const cJSON *json,
                                  struct comparison *comparison, struct error *err) {
    const char *outcome = json_get_text(json, "verdict");
    double schema = json_get_number(json, "schema", 0);
    *comparison = (struct comparison){0};
    if (schema > REPORT_SCHEMA)
        return fail(err, "the report has schema %g: upgrade wick to read it", schema);
    if (schema != REPORT_SCHEMA || !outcome || !outcome_parse(outcome, &comparison->outcome))
        return fail(err, "not a comparison: save one with 'wick compare --format json'");
    struct fields fields = fields_of(arena, json, "report", err);
    if (!read_commit(&fields, "base", "base_commit", &comparison->base) ||
        !read_commit(&fields, "head", "head_commit", &comparison->head))
        return false;
    if (comparison->outcome != OUTCOME_ERROR && !(comparison->base.sha && comparison->head.sha))
        return fail(err, "'base' or 'head' is missing");
    return read_circumstances(&fields, comparison) && read_pull(&fields, &comparison->pull) &&
           read_rows(arena, json, comparison, err);
}

bool comparison_read_json(struct arena *arena, const cJSON *json, struct comparison *comparison,
                          struct error *err) {
    if (!read_without_anchored(arena, json, comparison, err))
        return false;
    struct fields fields = fields_of(arena, json, "report", err);
    const cJSON *anchored = fields_within(&fields, "drift").object;
    if (!anchored)
        return fields.ok;
    if (!(comparison->anchored = ARENA_NEW(arena, struct comparison)))
        return fail_memory(err);
    return read_without_anchored(arena, anchored, comparison->anchored, err) ||
           fail_within(err, "drift");
}

bool comparison_read_document(struct arena *arena, const char *path, struct comparison *comparison,
                              cJSON **document, struct error *err) {
    return json_read_file(path, LARGEST_REPORT, document, err) &&
           (comparison_read_json(arena, *document, comparison, err) ||
            fail_within(err, "%s", path));
}
