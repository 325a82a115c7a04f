#include "core/model/masking.h"

#include "core/base/secrets.h"

#include <stdlib.h>
#include <string.h>

#define MASK(arena, err, ...) mask_all(arena, (const char **const[]){__VA_ARGS__, NULL}, err)

static bool mask_all(struct arena *arena, const char **const *texts, struct error *err) {
    for (; *texts; texts++)
        if (!secrets_mask_text(arena, *texts, err))
            return false;
    return true;
}

static bool mask_list(struct arena *arena, struct strings *list, struct error *err) {
    for (size_t i = 0; i < list->count; i++)
        if (!secrets_mask_text(arena, &list->items[i], err))
            return false;
    return true;
}

static bool mask_testbed(struct arena *arena, struct testbed *testbed, struct error *err) {
    return MASK(arena, err, &testbed->cpu, &testbed->kernel, &testbed->compiler, &testbed->flags);
}

static int by_series(const struct measurement *one, const struct measurement *other) {
    int order = strcmp(one->name, other->name);
    return order ? order : strcmp(one->metric, other->metric);
}

static int by_series_and_place(const void *left, const void *right) {
    const struct measurement *one = *(void *const *)left, *other = *(void *const *)right;
    int order = by_series(one, other);
    return order ? order : (one > other) - (one < other);
}

/* Names that differed only in what is masked would be taken for one benchmark. */
static bool number_twins(struct arena *arena, struct measurement **renamed, size_t count,
                         struct error *err) {
    if (count > 1)
        qsort(renamed, count, sizeof *renamed, by_series_and_place);
    for (size_t first = 0, i = 1; i < count; i++) {
        if (by_series(renamed[first], renamed[i]) != 0)
            first = i;
        else
            renamed[i]->name = arena_format(arena, "%s#%zu", renamed[i]->name, i - first + 1);
        if (!renamed[i]->name)
            return fail_memory(err);
    }
    return true;
}

bool run_mask_secrets(struct arena *arena, struct run *run, struct error *err) {
    struct measurement **renamed = NULL;
    size_t count = 0;
    for (size_t i = 0; i < run->measurements.count; i++) {
        struct measurement *each = &run->measurements.items[i];
        const char *name = each->name, *metric = each->metric;
        if (!MASK(arena, err, &each->name, &each->former_name, &each->metric, &each->unit,
                  &each->label, &each->library, &each->input, &each->failure))
            return false;
        if (each->name == name && each->metric == metric)
            continue;
        struct measurement **slot = ARENA_APPEND(arena, renamed, count);
        if (!slot)
            return fail_memory(err);
        *slot = each;
    }
    return number_twins(arena, renamed, count, err) &&
           secrets_mask_text(arena, &run->commit.subject, err) &&
           mask_testbed(arena, &run->testbed, err);
}

static bool mask_row(struct arena *arena, struct row *row, struct error *err) {
    for (size_t i = 0; i < row->cause_count; i++)
        if (!MASK(arena, err, &row->causes[i].function, &row->causes[i].file))
            return false;
    return MASK(arena, err, &row->name, &row->metric, &row->unit, &row->label, &row->note,
                &row->flame_graph);
}

bool comparison_mask_secrets(struct arena *arena, struct comparison *comparison,
                             struct error *err) {
    for (size_t i = 0; i < comparison->row_count; i++)
        if (!mask_row(arena, &comparison->rows[i], err))
            return false;
    return MASK(arena, err, &comparison->base.subject, &comparison->head.subject,
                &comparison->pull.title, &comparison->pull.branch, &comparison->pull.author) &&
           mask_testbed(arena, &comparison->testbed, err) &&
           mask_list(arena, &comparison->base_libraries, err) &&
           mask_list(arena, &comparison->head_libraries, err) &&
           mask_list(arena, &comparison->notes, err) &&
           mask_list(arena, &comparison->errors, err) &&
           (!comparison->base_run || run_mask_secrets(arena, comparison->base_run, err)) &&
           (!comparison->head_run || run_mask_secrets(arena, comparison->head_run, err)) &&
           (!comparison->anchored || comparison_mask_secrets(arena, comparison->anchored, err));
}
