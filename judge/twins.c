#include "judge/judge.h"

#include "core/base/text.h"

#include <string.h>

/* The name without a twin's number. NULL when memory runs out. */
static const char *stem_of(struct arena *arena, const char *name) {
    const char *mark = strrchr(name, '#');
    bool is_twin = mark && mark > name && mark[-1] == ' ' && mark[1] &&
                   !mark[1 + strspn(mark + 1, "0123456789")];
    return is_twin ? arena_slice(arena, name, (size_t)(mark - 1 - name)) : name;
}

bool judge_mark_twins(struct arena *arena, struct comparison *comparison, struct error *err) {
    if (!comparison->row_count)
        return true;
    struct row *rows = comparison->rows, *end = rows + comparison->row_count;
    struct strings moved = {0};
    for (const struct row *row = rows; row < end; row++) {
        const char *stem = stem_of(arena, row->name);
        if (stem != row->name && text_equal(row->metric, METRIC_TIME) &&
            (row->verdict == VERDICT_ADDED || row->verdict == VERDICT_REMOVED) &&
            !strings_add(arena, &moved, stem, err))
            return false;
    }
    if (!moved.count)
        return true;
    strings_sort(&moved);
    for (struct row *row = rows; row < end; row++) {
        const char *stem = stem_of(arena, row->name);
        if (!stem)
            return fail_memory(err);
        row->data_differs |= row_awaits_past(row) && strings_contain_sorted(&moved, stem);
    }
    return strings_add(arena, &comparison->notes,
                       arena_format(arena,
                                    "the two sides list '%s' a different number of times, so its "
                                    "results may be of other benchmarks: give each its own name",
                                    moved.items[0]),
                       err);
}
