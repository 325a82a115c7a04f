#include "ci/github/comment.h"

#include "core/base/json.h"
#include "core/base/text.h"
#include "engine/acceptances.h"

#include <math.h>
#include <string.h>

#define BASE64 sodium_base64_VARIANT_ORIGINAL

enum { LONGEST_JSON = LONGEST_SLOWDOWNS / 4 * 3, MOST_LISTED = 200 };

/* The far end of the interval, so that measuring the same code again stays within it. */
static double amount_of(const struct row *row) {
    double worst = row->higher_is_better ? -row->estimate.low : row->estimate.high;
    return isfinite(worst) ? worst : row_worsening(row);
}

static struct acceptance *find(const struct acceptances *list, const struct row *row) {
    for (size_t i = 0; i < list->count && i < MOST_LISTED; i++)
        if (text_equal(list->items[i].pattern, row->name) &&
            text_equal(list->items[i].metric, row->metric))
            return &list->items[i];
    return NULL;
}

/* Two entries for one benchmark would compound, so the anchor's rows share the base's entries. */
static bool collect(struct arena *arena, const struct comparison *comparison,
                    struct acceptances *list, struct error *err) {
    for (size_t i = 0; i < comparison->row_count; i++) {
        const struct row *row = &comparison->rows[i];
        if (!row->gates || (!row_blocks(row) && row->verdict != VERDICT_ACCEPTED))
            continue;
        struct acceptance *entry = find(list, row);
        if (!entry && !(entry = ARENA_APPEND(arena, list->items, list->count)))
            return fail_memory(err);
        *entry =
            (struct acceptance){row->name, row->metric, fmax(entry->amount, amount_of(row)), NULL};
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
        json_end_object(out);
    }
    json_end_array(out);
}

bool slowdowns_encode(struct arena *arena, const struct comparison *comparison, const char **text,
                      struct error *err) {
    struct acceptances list = {0};
    if (!collect(arena, comparison, &list, err))
        return false;
    struct buffer json = {0};
    write_list(&json, list.items, list.count);
    if (json.size > LONGEST_JSON || list.count > MOST_LISTED) {
        struct acceptance every = {.pattern = "*"};
        for (size_t i = 0; i < list.count; i++)
            every.amount = fmax(every.amount, list.items[i].amount);
        buffer_truncate(&json, 0);
        write_list(&json, &every, 1);
    }
    size_t size = sodium_base64_encoded_len(json.size, BASE64);
    char *encoded = json.failed ? NULL : arena_alloc(arena, size, 1);
    if (encoded)
        *text = sodium_bin2base64(encoded, size, (unsigned char *)json.data, json.size, BASE64);
    buffer_release(&json);
    return encoded || fail_memory(err);
}

static bool read_entry(struct arena *arena, const cJSON *json, const char *reason,
                       struct acceptances *list, struct error *err) {
    const char *name = json_get_text(json, "name"), *metric = json_get_text(json, "metric");
    if (!name)
        return fail(err, "an entry has no name");
    struct acceptance entry = {.amount = fmax(0, json_get_number(json, "amount", INFINITY)),
                               .reason = reason};
    return arena_keep_text(arena, name, &entry.pattern, err) &&
           arena_keep_text(arena, metric, &entry.metric, err) &&
           acceptances_add(arena, list, entry, err);
}

bool slowdowns_decode(struct arena *arena, const char *text, const char *reason,
                      struct acceptances *list, struct error *err) {
    char decoded[LONGEST_JSON + 1] = "";
    size_t size;
    if (sodium_base642bin((unsigned char *)decoded, LONGEST_JSON, text, strlen(text), NULL, &size,
                          NULL, BASE64) != 0)
        return fail(err, "the list of slowdowns is damaged");
    cJSON *entries = NULL;
    bool ok = json_parse(decoded, size, "the list of slowdowns", &entries, err);
    const cJSON *entry;
    cJSON_ArrayForEach (entry, entries)
        ok = ok && read_entry(arena, entry, reason, list, err);
    cJSON_Delete(entries);
    return ok;
}
