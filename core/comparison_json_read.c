#include "core/comparison_json.h"

#include "core/run_json.h"
#include "core/text.h"

#include <limits.h>
#include <math.h>

enum { LARGEST_REPORT = 256 << 20 };

/* In reading, null is the same as absent, and an absent field keeps its default. */
static const cJSON *field(const cJSON *object, const char *key) {
    const cJSON *value = json_get(object, key);
    return cJSON_IsNull(value) ? NULL : value;
}

static bool read_text(struct arena *arena, const cJSON *object, const char *key, const char **text,
                      struct error *err) {
    const cJSON *value = field(object, key);
    if (!value)
        return true;
    if (!cJSON_IsString(value))
        return fail(err, "'%s' is not a string", key);
    *text = arena_text(arena, value->valuestring);
    return *text || fail_memory(err);
}

static bool require_text(struct arena *arena, const cJSON *object, const char *key,
                         const char **text, struct error *err) {
    return read_text(arena, object, key, text, err) && (*text || fail(err, "'%s' is missing", key));
}

static bool to_number(const cJSON *value, const char *key, double *number, struct error *err) {
    if (!value || cJSON_IsNull(value))
        return true;
    if (!cJSON_IsNumber(value) || !isfinite(value->valuedouble))
        return fail(err, "'%s' is not a finite number", key);
    *number = value->valuedouble;
    return true;
}

static bool read_number(const cJSON *object, const char *key, double *number, struct error *err) {
    return to_number(json_get(object, key), key, number, err);
}

static bool read_up_to(const cJSON *object, const char *key, double most, double *number,
                       struct error *err) {
    return read_number(object, key, number, err) &&
           ((*number >= 0 && *number <= most) || fail(err, "'%s' is out of range", key));
}

static bool read_count(const cJSON *object, const char *key, unsigned *count, struct error *err) {
    double number = 0;
    if (!read_up_to(object, key, UINT_MAX, &number, err))
        return false;
    *count = (unsigned)number;
    return *count == number || fail(err, "'%s' is not a whole number", key);
}

static bool read_bool(const cJSON *object, const char *key, bool *flag, struct error *err) {
    const cJSON *value = field(object, key);
    if (value && !cJSON_IsBool(value))
        return fail(err, "'%s' is neither true nor false", key);
    *flag = value ? cJSON_IsTrue(value) : *flag;
    return true;
}

static bool read_array(const cJSON *object, const char *key, const cJSON **array,
                       struct error *err) {
    *array = field(object, key);
    return !*array || cJSON_IsArray(*array) || fail(err, "'%s' is not a list", key);
}

static bool read_object(const cJSON *object, const char *key, const cJSON **inner,
                        struct error *err) {
    *inner = field(object, key);
    return !*inner || cJSON_IsObject(*inner) || fail(err, "'%s' is not an object", key);
}

static bool read_strings(struct arena *arena, const cJSON *object, const char *key,
                         struct strings *list, struct error *err) {
    const cJSON *array;
    const cJSON *item;
    if (!read_array(object, key, &array, err))
        return false;
    cJSON_ArrayForEach (item, array) {
        if (!cJSON_IsString(item))
            return fail(err, "'%s' is not a list of strings", key);
        if (!strings_add(arena, list, arena_text(arena, item->valuestring), err))
            return false;
    }
    return true;
}

static bool read_side(const cJSON *row, const char *key, struct summary *summary,
                      struct error *err) {
    const cJSON *json;
    unsigned count;
    if (!read_object(row, key, &json, err))
        return false;
    if (!read_number(json, "value", &summary->value, err) ||
        !read_number(json, "low", &summary->low, err) ||
        !read_number(json, "open", &summary->open, err) ||
        !read_number(json, "close", &summary->close, err) ||
        !read_number(json, "high", &summary->high, err) ||
        !read_number(json, "mean", &summary->mean, err) ||
        !read_count(json, "samples", &count, err))
        return fail_within(err, "%s", key);
    summary->count = count;
    return true;
}

static bool read_estimate(const cJSON *json, struct estimate *estimate, struct error *err) {
    const char *sign = json_get_text(json, "infinite_change");
    struct estimate read = {.known = sign || field(json, "change"), 0, -INFINITY, INFINITY};
    if (sign)
        read.change = read.low = read.high = text_equal(sign, "-") ? -INFINITY : INFINITY;
    const cJSON *interval;
    if (!read_number(json, "change", &read.change, err) ||
        !read_array(json, "interval", &interval, err))
        return false;
    if (interval && cJSON_GetArraySize(interval) != 2)
        return fail(err, "'interval' does not have two ends");
    if (interval && (!to_number(interval->child, "interval", &read.low, err) ||
                     !to_number(interval->child->next, "interval", &read.high, err)))
        return false;
    if (read.known)
        *estimate = read;
    return true;
}

static bool read_causes(struct arena *arena, const cJSON *json, struct row *row,
                        struct error *err) {
    const cJSON *causes;
    const cJSON *item;
    if (!read_array(json, "causes", &causes, err))
        return false;
    cJSON_ArrayForEach (item, causes) {
        struct cause *cause = ARENA_APPEND(arena, row->causes, row->cause_count);
        if (!cause)
            return fail_memory(err);
        if (!require_text(arena, item, "function", &cause->function, err) ||
            !read_text(arena, item, "file", &cause->file, err) ||
            !read_count(item, "line", &cause->line, err) ||
            !read_number(item, "base", &cause->base, err) ||
            !read_number(item, "head", &cause->head, err))
            return fail_within(err, "cause %zu", row->cause_count);
    }
    return true;
}

static bool read_row(struct arena *arena, const cJSON *json, struct row *row, struct error *err) {
    const char *verdict = json_get_text(json, "verdict");
    const cJSON *tail;
    row->gates = true;
    if (!verdict || !verdict_parse(verdict, &row->verdict))
        return fail(err, "'verdict' is missing or unknown");
    return require_text(arena, json, "name", &row->name, err) &&
           require_text(arena, json, "metric", &row->metric, err) &&
           require_text(arena, json, "unit", &row->unit, err) &&
           read_estimate(json, &row->estimate, err) && read_object(json, "tail", &tail, err) &&
           read_estimate(tail, &row->tail, err) && read_count(json, "rounds", &row->rounds, err) &&
           read_side(json, "base", &row->base, err) && read_side(json, "head", &row->head, err) &&
           read_number(json, "threshold", &row->threshold, err) &&
           read_bool(json, "gates", &row->gates, err) &&
           read_bool(json, "higher_is_better", &row->higher_is_better, err) &&
           read_text(arena, json, "note", &row->note, err) &&
           read_text(arena, json, "flame_graph", &row->flame_graph, err) &&
           read_causes(arena, json, row, err);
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

static bool read_commit(struct arena *arena, const cJSON *json, const char *key,
                        const char *details_key, struct commit *commit, struct error *err) {
    const char *sha = NULL;
    const cJSON *details;
    if (!read_text(arena, json, key, &sha, err) || !read_object(json, details_key, &details, err))
        return false;
    if (sha && !sha_is_valid(sha))
        return fail(err, "'%s' is not a full commit SHA", key);
    if (details && !commit_read_json(arena, details, commit, err))
        return fail_within(err, "%s", details_key);
    if (details && !text_equal(commit->sha, sha))
        return fail(err, "'%s' and '%s' name different commits", key, details_key);
    commit->sha = sha;
    return true;
}

static bool read_id(const cJSON *json, struct digest *id, struct error *err) {
    return !field(json, "id") || digest_parse(json_get_text(json, "id"), id) ||
           fail(err, "'id' is not 32 hexadecimal digits");
}

static bool read_circumstances(struct arena *arena, const cJSON *json,
                               struct comparison *comparison, struct error *err) {
    const double year_10000 = 253402300800;
    double measured_at = 0;
    const cJSON *testbed;
    comparison->paired = true;
    if (!read_up_to(json, "measured_at", year_10000, &measured_at, err))
        return false;
    comparison->measured_at = (int64_t)measured_at;
    return read_up_to(json, "seconds", INT_MAX, &comparison->seconds, err) &&
           read_bool(json, "head_is_dirty", &comparison->head_is_dirty, err) &&
           read_bool(json, "paired", &comparison->paired, err) &&
           read_object(json, "testbed", &testbed, err) &&
           (!testbed || testbed_read_json(arena, testbed, &comparison->testbed, err));
}

static bool read_without_drift(struct arena *arena, const cJSON *json,
                               struct comparison *comparison, struct error *err) {
    const char *outcome = json_get_text(json, "verdict");
    double schema = json_get_number(json, "schema", 0);
    *comparison = (struct comparison){0};
    if (schema > REPORT_SCHEMA)
        return fail(err, "the report has schema %g: upgrade wick to read it", schema);
    if (schema != REPORT_SCHEMA || !outcome || !outcome_parse(outcome, &comparison->outcome))
        return fail(err, "not a comparison: save one with 'wick compare --format json'");
    if (!read_commit(arena, json, "base", "base_commit", &comparison->base, err) ||
        !read_commit(arena, json, "head", "head_commit", &comparison->head, err))
        return false;
    if (comparison->outcome != OUTCOME_ERROR && !(comparison->base.sha && comparison->head.sha))
        return fail(err, "'base' or 'head' is missing");
    return read_id(json, &comparison->id, err) &&
           read_circumstances(arena, json, comparison, err) &&
           read_strings(arena, json, "errors", &comparison->errors, err) &&
           read_strings(arena, json, "notes", &comparison->notes, err) &&
           read_text(arena, json, "anchor", &comparison->anchor, err) &&
           read_rows(arena, json, comparison, err);
}

bool comparison_read_json(struct arena *arena, const cJSON *json, struct comparison *comparison,
                          struct error *err) {
    const cJSON *drift;
    if (!read_without_drift(arena, json, comparison, err) ||
        !read_object(json, "drift", &drift, err))
        return false;
    if (!drift)
        return true;
    if (!(comparison->drift = ARENA_NEW(arena, struct comparison)))
        return fail_memory(err);
    return read_without_drift(arena, drift, comparison->drift, err) || fail_within(err, "drift");
}

bool comparison_read_document(struct arena *arena, const char *path, struct comparison *comparison,
                              cJSON **document, struct error *err) {
    return json_read_file(path, LARGEST_REPORT, document, err) &&
           (comparison_read_json(arena, *document, comparison, err) ||
            fail_within(err, "%s", path));
}
