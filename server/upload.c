#include "server/upload.h"

#include "core/model/json.h"
#include "formats/common/import.h"
#include "store/run_file.h"

enum { DEEPEST_NESTING = 32, BYTES_PER_VALUE = 16, BYTES_PER_SAMPLE = 8 };

static struct json_extent largest_document(size_t limit) {
    return (struct json_extent){.values = limit / BYTES_PER_VALUE, .depth = DEEPEST_NESTING};
}

bool comparison_digest(const struct comparison *comparison, struct digest *digest,
                       struct error *err) {
    struct buffer json = {0};
    comparison_write_json(&json, NULL, comparison);
    bool ok = buffer_check(&json, err);
    *digest = hash_bytes(json.data, json.size);
    buffer_release(&json);
    return ok;
}

static bool add_run(struct arena *arena, const cJSON *json, struct upload *upload,
                    struct error *err) {
    struct run *run = ARENA_APPEND(arena, upload->runs, upload->run_count);
    return run ? run_read_json(arena, json, run, err) : fail_memory(err);
}

static bool add_comparison(struct arena *arena, const cJSON *json, struct upload *upload,
                           struct error *err) {
    struct comparison *comparison =
        ARENA_APPEND(arena, upload->comparisons, upload->comparison_count);
    if (!comparison)
        return fail_memory(err);
    return comparison_read_json(arena, json, comparison, err);
}

static bool add_export(struct arena *arena, const cJSON *json, struct upload *upload,
                       struct error *err) {
    const cJSON *runs = json_get(json, "runs");
    const cJSON *comparisons = json_get(json, "comparisons");
    const cJSON *item;
    if (json_get_number(json, "schema", 0) != EXPORT_SCHEMA)
        return fail(err,
                    "'schema' must be %d: if the export is from a newer wick, upgrade the server",
                    EXPORT_SCHEMA);
    if (!cJSON_IsArray(runs) || (comparisons && !cJSON_IsArray(comparisons)))
        return fail(err, "'runs' and 'comparisons' must be lists");
    cJSON_ArrayForEach (item, runs)
        if (!add_run(arena, item, upload, err))
            return fail_within(err, "run %zu", upload->run_count);
    cJSON_ArrayForEach (item, comparisons)
        if (!add_comparison(arena, item, upload, err))
            return fail_within(err, "comparison %zu", upload->comparison_count);
    return true;
}

static bool add_document(struct arena *arena, enum upload_kind kind, const cJSON *json,
                         struct upload *upload, struct error *err) {
    if (kind == UPLOAD_COMPARISON)
        return add_comparison(arena, json, upload, err);
    if (json_get(json, "runs"))
        return add_export(arena, json, upload, err);
    if (!json_get(json, "measurements"))
        return fail(err, "the body is not a run: send what 'wick export --format json' writes, or "
                         "one of its 'runs'");
    return add_run(arena, json, upload, err);
}

static bool read_json(struct arena *arena, enum upload_kind kind, const char *bytes, size_t size,
                      size_t limit, struct upload *upload, struct error *err) {
    struct json_extent extent = json_measure(bytes, size);
    struct json_extent most = largest_document(limit);
    if (extent.depth > most.depth)
        return fail(err, "the body is nested more than %zu levels deep", most.depth);
    upload->too_large = size > limit || extent.values > most.values;
    if (upload->too_large)
        return fail(
            err,
            "the body holds over %zu bytes or %zu values: send it run by run, as 'wick sync' does",
            limit, most.values);
    cJSON *json = NULL;
    bool ok =
        json_parse(bytes, size, "body", &json, err) && add_document(arena, kind, json, upload, err);
    cJSON_Delete(json);
    return ok;
}

static bool read_run_file(struct arena *arena, const char *bytes, size_t size, size_t limit,
                          struct upload *upload, struct error *err) {
    struct run_file_bounds bounds = {
        .bytes = limit,
        .samples = limit / BYTES_PER_SAMPLE,
        .description = largest_document(limit),
    };
    struct run *run = ARENA_APPEND(arena, upload->runs, upload->run_count);
    if (!run)
        return fail_memory(err);
    bool ok = run_file_read_within(arena, bytes, size, &bounds, run, err);
    upload->too_large = bounds.exceeded;
    return ok || fail_within(err, "cannot read the run file");
}

bool upload_read(struct arena *arena, enum upload_kind kind, const char *bytes, size_t size,
                 size_t limit, struct upload *upload, struct error *err) {
    *upload = (struct upload){0};
    bool ok = (kind == UPLOAD_RUN_FILE ? read_run_file(arena, bytes, size, limit, upload, err)
                                       : read_json(arena, kind, bytes, size, limit, upload, err)) &&
              upload_check_bounds(upload, err);
    for (size_t i = 0; ok && i < upload->comparison_count; i++) {
        struct comparison *comparison = &upload->comparisons[i];
        ok = comparison->id.hex[0] || comparison_digest(comparison, &comparison->id, err);
    }
    return ok;
}
