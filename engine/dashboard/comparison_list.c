#include "engine/dashboard/comparison_list.h"

#include "core/model/json.h"
#include "reports/dashboard/data.h"

static void add_entry(struct buffer *out, const struct comparison_entry *entry) {
    json_begin_object(out, NULL);
    json_text(out, "id", entry->id);
    json_text(out, "base", entry->base);
    json_text(out, "head", entry->head);
    json_text(out, "subject", entry->head_subject);
    pull_write_json(out, &entry->pull);
    json_text(out, "verdict", outcome_name(entry->outcome));
    json_bool(out, "needs_look", entry->outcome == OUTCOME_LOOK);
    json_number(out, "measured_at", (double)entry->measured_at);
    json_number(out, "regressed", (double)entry->regressed);
    json_number(out, "improved", (double)entry->improved);
    json_end_object(out);
}

bool comparison_list_write(struct buffer *out, struct store *store, struct error *err) {
    struct arena arena = {0};
    struct comparison_entry *entries;
    size_t count;
    bool ok = store_list_comparisons(store, &arena, 0, &entries, &count, err);
    data_begin(out);
    json_begin_array(out, "comparisons");
    for (size_t i = 0; ok && i < count; i++)
        add_entry(out, &entries[i]);
    json_end_array(out);
    data_end(out);
    arena_release(&arena);
    return ok;
}
