#include "reports/failures.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

bool shared_failures_add(struct arena *arena, struct shared_failures *failures, const char *name,
                         const char *reason, struct error *err) {
    struct shared_failure *last = failures->count ? &failures->items[failures->count - 1] : NULL;
    if (!last || !text_equal(last->reason, reason))
        last = ARENA_APPEND(arena, failures->items, failures->count);
    if (!last)
        return fail_memory(err);
    last->reason = reason;
    return strings_add(arena, &last->names, name, err);
}

static int by_reason(const void *left, const void *right) {
    const struct measurement *one = *(const struct measurement *const *)left;
    const struct measurement *other = *(const struct measurement *const *)right;
    int order = strcmp(one->failure, other->failure);
    return order ? order : strverscmp(one->name, other->name);
}

bool shared_failures_of_run(struct arena *arena, const struct run *run, bool skipped,
                            struct shared_failures *failures, struct error *err) {
    const struct measurements *all = &run->measurements;
    const struct measurement **list = arena_alloc(arena, all->count + 1, sizeof *list);
    size_t count = 0;
    *failures = (struct shared_failures){0};
    if (!list)
        return fail_memory(err);
    for (size_t i = 0; i < all->count; i++)
        if (all->items[i].failure && all->items[i].was_skipped == skipped)
            list[count++] = &all->items[i];
    qsort(list, count, sizeof *list, by_reason);
    for (size_t i = 0; i < count; i++)
        if (!shared_failures_add(arena, failures, list[i]->name, list[i]->failure, err))
            return false;
    return true;
}
