#include "runner/suites/drivers/go_siblings.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char MARK[] = "=== WICK ";

enum { MOST_EARLIER = 3, MOST_WHEN_NEEDED = 64 };
static const double EARLIER_SECONDS = 6e-3; /* for all of them */

struct sibling {
    unsigned long long code;
    const char *name; /* as Go has it */
    const char *pattern;
    const struct sibling *previous; /* in the listing, whichever benchmark that is a part of */
};

/* A reported name may have a package before it, and a number of CPUs behind. */
static bool is_named(const char *reported, const char *name) {
    const char *start = strstr(reported, name);
    if (!start || (start > reported && start[-1] != '.'))
        return false;
    const char *rest = start + strlen(name);
    return !*rest || (*rest == '-' && !rest[1 + strspn(rest + 1, "0123456789")]);
}

/* Moves `*cursor` to the entry's mark. The name stays NULL if there is none. */
static bool find_mark(struct arena *arena, const char **cursor, const struct entry *entry,
                      struct sibling *found, struct error *err) {
    *found = (struct sibling){.pattern = entry->pattern};
    for (const char *at = *cursor; !found->name && (at = strstr(at, MARK)); at++) {
        char *rest;
        found->code = strtoull(at + strlen(MARK), &rest, 16);
        rest += *rest == ' ';
        const char *name = arena_slice(arena, rest, strcspn(rest, "\n"));
        if (!name)
            return fail_memory(err);
        if (is_named(entry->reported, name)) {
            found->name = name;
            *cursor = at;
        }
    }
    return true;
}

static bool put_before(struct arena *arena, const struct sibling *sibling, struct entry *entry,
                       struct error *err) {
    if (strings_contain(&entry->earlier, sibling->name))
        return true;
    entry->pattern = arena_format(arena, "%s|%s", sibling->pattern, entry->pattern);
    return (entry->pattern || fail_memory(err)) &&
           strings_add(arena, &entry->earlier, sibling->name, err);
}

bool go_siblings_find(const struct errand *listing, struct entry *entries, size_t count,
                      struct error *err) {
    struct arena *arena = listing->site->arena;
    struct sibling latest[MOST_EARLIER], own;
    const struct sibling *previous = NULL;
    size_t known = 0;
    const char *cursor = listing->output ? strstr(listing->output, MARK) : NULL;
    for (struct entry *entry = entries; cursor && entry < entries + count; entry++) {
        if (!entry->failure && !find_mark(arena, &cursor, entry, &own, err))
            return false;
        if (entry->failure || !own.name)
            continue;
        own.previous = entry->previous = previous;
        if (!(previous = arena_copy(arena, &own, 1, sizeof own)))
            return fail_memory(err);
        if (known && strncmp(latest->name, own.name, strcspn(own.name, "/") + 1) != 0)
            known = 0;
        size_t rank = 0;
        for (; rank < known && latest[rank].code != own.code; rank++) {
            if (!put_before(arena, &latest[rank], entry, err))
                return false;
        }
        if (rank < MOST_EARLIER) {
            latest[rank] = own;
            known += rank == known;
        }
    }
    return true;
}

/* A run that has hung has no usage, and another would cost a timeout too. */
bool go_siblings_add_all(const struct errand *errand, bool *has_added, struct error *err) {
    *has_added = false;
    for (size_t i = 0; errand->usage.wall > 0 && i < errand->count; i++) {
        struct entry *entry = errand->entries[i];
        const struct sibling *sibling =
            errand_result(errand, entry, METRIC_TIME) ? NULL : entry->previous;
        size_t before = entry->earlier.count;
        for (int k = 0; sibling && k < MOST_WHEN_NEEDED; k++, sibling = sibling->previous)
            if (!put_before(errand->site->arena, sibling, entry, err))
                return false;
        *has_added |= entry->earlier.count > before;
    }
    return true;
}

uint64_t go_siblings_count_calls(const struct errand *errand, const struct entry *entry) {
    double seconds = 0;
    for (size_t i = 0; i < errand->results.count; i++) {
        const struct measurement *result = &errand->results.items[i];
        for (size_t k = 0; result->sample_count && k < entry->earlier.count; k++)
            if (text_equal(result->metric, METRIC_TIME) &&
                is_named(result->name, entry->earlier.items[k]))
                seconds += 1e-9 * result->samples[0];
    }
    return seconds > 0 ? (uint64_t)ceil(EARLIER_SECONDS / seconds) : 0;
}

static bool is_timed(const struct errand *errand, const char *name) {
    for (size_t i = 0; i < errand->count; i++)
        if (is_named(errand->entries[i]->reported, name))
            return true;
    return false;
}

bool go_siblings_shorten(struct errand *errand, struct error *err) {
    struct buffer names = {0};
    buffer_add_text(&names, "WICK_GO_BEFORE=\n");
    for (size_t i = 0; i < errand->count; i++) {
        const struct strings *earlier = &errand->entries[i]->earlier;
        for (size_t k = 0; k < earlier->count; k++)
            if (!is_timed(errand, earlier->items[k]))
                buffer_format(&names, "%s\n", earlier->items[k]);
    }
    struct arena *arena = errand->arena;
    return strings_add(arena, &errand->environment, buffer_finish(&names, arena), err) &&
           strings_add(
               arena, &errand->environment,
               arena_format(arena, "WICK_GO_CALLS=%llu", (unsigned long long)errand->earlier_calls),
               err);
}
