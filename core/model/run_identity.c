#include "core/model/run.h"

#include "core/model/policy.h"
#include "core/model/run_json.h"

bool run_identify(struct run *run, struct error *err) {
    /* What else is known of the commit depends on the clone. */
    struct run contents = *run;
    contents.id = (struct digest){0};
    contents.commit = (struct commit){.sha = run->commit.sha};
    struct buffer json = {0};
    run_write_json(&json, NULL, &contents);
    bool ok = buffer_check(&json, err);
    run->id = hash_bytes(json.data, json.size);
    buffer_release(&json);
    return ok;
}

bool run_filter(struct run *run, const char *filter, struct error *err) {
    struct measurements *list = &run->measurements;
    size_t count = list->count;
    list->count = 0;
    for (size_t i = 0; i < count; i++)
        if (benchmark_matches(filter, list->items[i].name))
            list->items[list->count++] = list->items[i];
    return list->count == count || !run->id.hex[0] || run_identify(run, err);
}
