#include "engine/client/client.h"

#include "core/base/text.h"
#include "core/model/json.h"
#include "store/records.h"
#include "store/run_file.h"

#include <stdio.h>

static bool check_id(const struct payload *payload, const struct digest *id, struct error *err) {
    return text_equal(payload->id, id->hex) ||
           fail(err, "the server sent '%s' in its place", id->hex);
}

static bool pack_run(struct store *store, struct arena *arena, const char *id, struct buffer *out,
                     struct error *err) {
    struct run run;
    return store_load_run(store, arena, id, &run, err) &&
           run_file_write(out, &run, RUN_FILE_SENT, err);
}

static bool unpack_run(struct arena *arena, const struct payload *payload, union contents *contents,
                       struct error *err) {
    return run_file_read(arena, payload->bytes, payload->size, &contents->run, err) &&
           check_id(payload, &contents->run.id, err);
}

static bool add_run(struct store *store, const union contents *contents, struct error *err) {
    return store_add_run(store, &contents->run, NULL, err);
}

const struct payload_kind run_payloads = {
    .path = "runs",
    .type = "application/gzip",
    .listed = LISTED_RUNS,
    .pack = pack_run,
    .unpack = unpack_run,
    .add = add_run,
};

static bool pack_comparison(struct store *store, struct arena *arena, const char *id,
                            struct buffer *out, struct error *err) {
    struct comparison comparison;
    if (!store_load_comparison(store, arena, id, &comparison, err))
        return false;
    /* The report of one that was imported may name none. */
    snprintf(comparison.id.hex, sizeof comparison.id.hex, "%s", id);
    comparison_write_json(out, NULL, &comparison);
    return buffer_check(out, err);
}

static bool unpack_comparison(struct arena *arena, const struct payload *payload,
                              union contents *contents, struct error *err) {
    cJSON *json = NULL;
    bool ok = json_parse(payload->bytes, payload->size, "its report", &json, err) &&
              comparison_read_json(arena, json, &contents->comparison, err) &&
              check_id(payload, &contents->comparison.id, err);
    cJSON_Delete(json);
    return ok;
}

static bool add_comparison(struct store *store, const union contents *contents, struct error *err) {
    return store_add_comparison(store, &contents->comparison, err);
}

const struct payload_kind comparison_payloads = {
    .path = "comparisons",
    .type = "application/json",
    .listed = LISTED_COMPARISONS,
    .pack = pack_comparison,
    .unpack = unpack_comparison,
    .add = add_comparison,
};

static bool pack_record(struct store *store, struct arena *arena, const char *id,
                        struct buffer *out, struct error *err) {
    struct record record;
    if (!store_load_record(store, arena, id, &record, err))
        return false;
    if (!record.json)
        return fail(err, "the database has no record '%s'", id);
    buffer_add_text(out, record.json);
    return buffer_check(out, err);
}

static bool unpack_record(struct arena *arena, const struct payload *payload,
                          union contents *contents, struct error *err) {
    return record_read(arena, payload->bytes, payload->size, &contents->record, err) &&
           check_id(payload, &contents->record.id, err);
}

static bool add_record(struct store *store, const union contents *contents, struct error *err) {
    return store_add_record(store, &contents->record, NULL, err);
}

const struct payload_kind record_payloads = {
    .path = "records",
    .type = "application/json",
    .listed = LISTED_RECORDS,
    .pack = pack_record,
    .unpack = unpack_record,
    .add = add_record,
};
