#include "ci/github/comment.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>
#include <string.h>
#include <zlib.h>

#define BASE64 sodium_base64_VARIANT_ORIGINAL

enum { LONGEST_PACKED = LONGEST_SLOWDOWNS / 4 * 3, LONGEST_JSON = 1 << 20, MOST_LISTED = 2000 };

/* An inconclusive slowdown counts, since the next job may establish it. */
static bool is_listed(const struct row *row) {
    bool is_open = row->verdict == VERDICT_INCONCLUSIVE && row_worsening(row) > row->threshold;
    return row->gates && (row_blocks(row) || row->verdict == VERDICT_ACCEPTED || is_open ||
                          row->doubt != DOUBT_NONE);
}

/* The far end of the interval, so that measuring the same code again stays within it. That of an
 * inconclusive result can be anywhere. */
static double amount_of(const struct row *row) {
    double worst = row->higher_is_better ? -row->estimate.low : row->estimate.high;
    if (row->lacks_direction)
        worst = fmax(-row->estimate.low, row->estimate.high);
    bool is_bounded =
        row->estimate.known && isfinite(worst) && row->verdict != VERDICT_INCONCLUSIVE;
    return is_bounded ? worst : row_worsening(row);
}

static struct acceptance *find(const struct acceptances *list, const struct acceptance *wanted) {
    for (struct acceptance *entry = list->items; entry && entry < list->items + list->count;
         entry++)
        if (entry->is_unmeasured == wanted->is_unmeasured &&
            text_equal(entry->pattern, wanted->pattern) &&
            text_equal(entry->metric, wanted->metric))
            return entry;
    return NULL;
}

/* Two entries for one benchmark would compound, so the anchor's rows share the base's entries. */
static bool collect(struct arena *arena, const struct comparison *comparison,
                    struct acceptances *list, struct error *err) {
    for (size_t i = 0; i < comparison->row_count && list->count < MOST_LISTED; i++) {
        const struct row *row = &comparison->rows[i];
        if (!is_listed(row))
            continue;
        struct acceptance entry = {.pattern = acceptance_pattern(arena, row->name),
                                   .metric = row->metric,
                                   .amount = amount_of(row),
                                   .is_unmeasured = row_is_unmeasured(row)};
        if (!entry.pattern)
            return fail_memory(err);
        struct acceptance *twin = find(list, &entry);
        if (twin)
            twin->amount = fmax(twin->amount, entry.amount);
        else if (!acceptances_add(arena, list, entry, err))
            return false;
    }
    return !comparison->anchored || collect(arena, comparison->anchored, list, err);
}

static void write_list(struct buffer *out, const struct acceptance *entries, size_t count) {
    json_begin_array(out, NULL);
    for (size_t i = 0; i < count; i++) {
        json_begin_object(out, NULL);
        json_text(out, "name", entries[i].pattern);
        json_text(out, "metric", entries[i].metric);
        json_number(out, "amount", ceil(entries[i].amount * 1e4) / 1e4);
        if (entries[i].is_unmeasured)
            json_bool(out, "unmeasured", true);
        json_end_object(out);
    }
    json_end_array(out);
}

/* The JSON itself if it fits in `*size` bytes, else compressed. False if that does not fit either.
 */
static bool pack(const struct buffer *json, unsigned char *packed, uLongf *size) {
    if (json->size > *size)
        return json->size <= LONGEST_JSON && compress2(packed, size, (const Bytef *)json->data,
                                                       json->size, Z_BEST_COMPRESSION) == Z_OK;
    *size = json->size;
    memcpy(packed, buffer_text(json), json->size);
    return true;
}

bool slowdowns_encode(struct arena *arena, const struct comparison *comparison, size_t limit,
                      const char **text, struct error *err) {
    struct acceptances list = {0};
    if (!collect(arena, comparison, &list, err))
        return false;
    struct buffer json = {0};
    unsigned char packed[LONGEST_PACKED];
    uLongf size;
    for (size_t count = list.count;; count = count * 7 / 8) {
        buffer_truncate(&json, 0);
        write_list(&json, list.items, count);
        size = limit / 4 * 3;
        if (json.failed || pack(&json, packed, &size))
            break;
    }
    size_t length = sodium_base64_encoded_len(size, BASE64);
    char *encoded = json.failed ? NULL : arena_alloc(arena, length, 1);
    if (encoded)
        *text = sodium_bin2base64(encoded, length, packed, size, BASE64);
    buffer_release(&json);
    return encoded || fail_memory(err);
}

static bool read_entry(struct arena *arena, const cJSON *json, const char *reason,
                       struct acceptances *list, struct error *err) {
    const char *name = json_get_text(json, "name"), *metric = json_get_text(json, "metric");
    if (!name)
        return fail(err, "an entry has no name");
    struct acceptance entry = {.amount = fmax(0, json_get_number(json, "amount", INFINITY)),
                               .reason = reason,
                               .is_unmeasured = json_get_bool(json, "unmeasured")};
    return arena_keep_text(arena, name, &entry.pattern, err) &&
           arena_keep_text(arena, metric, &entry.metric, err) &&
           acceptances_add(arena, list, entry, err);
}

bool slowdowns_decode(struct arena *arena, const char *text, const char *reason,
                      struct acceptances *list, struct error *err) {
    char packed[LONGEST_PACKED + 1] = "", *json = packed;
    size_t size;
    bool ok = sodium_base642bin((unsigned char *)packed, LONGEST_PACKED, text, strlen(text), NULL,
                                &size, NULL, BASE64) == 0;
    if (ok && packed[0] != '[') {
        uLongf unpacked = LONGEST_JSON;
        if (!(json = arena_alloc(arena, LONGEST_JSON + 1, 1)))
            return fail_memory(err);
        ok = uncompress((Bytef *)json, &unpacked, (const Bytef *)packed, size) == Z_OK;
        size = unpacked;
    }
    if (!ok)
        return fail(err, "the list of slowdowns is damaged");
    cJSON *entries = NULL;
    ok = json_parse(json, size, "the list of slowdowns", &entries, err);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        ok = ok && read_entry(arena, entry, reason, list, err);
    cJSON_Delete(entries);
    return ok;
}
