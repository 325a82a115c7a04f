#include "runner/suites/drivers/go_siblings.h"

#include "core/base/text.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char MARK[] = "=== WICK ";

enum { MOST_EARLIER = 3 };
static const double EARLIER_SECONDS = 6e-3; /* for all of them */

struct sibling {
    unsigned long long code;
    const char *name; /* as Go has it */
    const char *pattern;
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

bool go_siblings_find(const struct errand *listing, struct entry *entries, size_t count,
                      struct error *err) {
    struct arena *arena = listing->site->arena;
    struct sibling latest[MOST_EARLIER], own;
    size_t known = 0;
    const char *cursor = listing->output ? strstr(listing->output, MARK) : NULL;
    for (struct entry *entry = entries; cursor && entry < entries + count; entry++) {
        if (!entry->failure && !find_mark(arena, &cursor, entry, &own, err))
            return false;
        if (entry->failure || !own.name)
            continue;
        if (known && strncmp(latest->name, own.name, strcspn(own.name, "/") + 1) != 0)
            known = 0;
        size_t rank = 0;
        for (; rank < known && latest[rank].code != own.code; rank++) {
            entry->pattern = arena_format(arena, "%s|%s", latest[rank].pattern, entry->pattern);
            if (!(entry->pattern || fail_memory(err)) ||
                !strings_add(arena, &entry->earlier, latest[rank].name, err))
                return false;
        }
        if (rank < MOST_EARLIER) {
            latest[rank] = own;
            known += rank == known;
        }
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
