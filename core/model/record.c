#include "core/model/record.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <string.h>

enum { DEEPEST_NESTING = 16 };
static const double LATEST_TIME = 1e15;

void record_begin(struct buffer *json, const char *kind, const char *subject, int64_t made_at) {
    json_begin_document(json, REPORT_SCHEMA);
    json_text(json, "kind", kind);
    json_text(json, "subject", subject);
    json_number(json, "made_at", (double)made_at);
}

bool record_finish(struct buffer *json, struct arena *arena, struct record *record,
                   struct error *err) {
    json_end_document(json);
    bool ok = buffer_check(json, err) && record_read(arena, json->data, json->size, record, err);
    buffer_release(json);
    return ok;
}

static bool read_fields(struct arena *arena, const cJSON *json, struct record *record,
                        struct error *err) {
    const char *kind = json_get_text(json, "kind"), *subject = json_get_text(json, "subject");
    double made_at = json_get_number(json, "made_at", -1);
    if (!kind || !subject || !(made_at >= 0 && made_at < LATEST_TIME))
        return fail(err, "a record needs 'kind', 'subject' and 'made_at', in seconds since 1970");
    if (text_equal(kind, RECORD_REMOVAL) && !digest_parse(subject, &(struct digest){0}))
        return fail(err, "the subject of a removal must be the whole id of a run or a comparison");
    record->kind = arena_text(arena, kind);
    record->subject = arena_text(arena, subject);
    record->made_at = (int64_t)made_at;
    return (record->kind && record->subject) || fail_memory(err);
}

bool record_read(struct arena *arena, const char *bytes, size_t size, struct record *record,
                 struct error *err) {
    if (size > LARGEST_RECORD || memchr(bytes, 0, size) ||
        json_measure(bytes, size).depth > DEEPEST_NESTING)
        return fail(err, "a record must be JSON of at most %d bytes and %d levels", LARGEST_RECORD,
                    DEEPEST_NESTING);
    *record =
        (struct record){.id = hash_bytes(bytes, size), .json = arena_slice(arena, bytes, size)};
    cJSON *json = NULL;
    bool ok = (record->json || fail_memory(err)) &&
              json_parse(record->json, size, "the record", &json, err) &&
              read_fields(arena, json, record, err);
    cJSON_Delete(json);
    return ok;
}
