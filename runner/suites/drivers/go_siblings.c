#include "runner/suites/drivers/go_siblings.h"

#include "core/base/text.h"

#include <stdlib.h>
#include <string.h>

static const char MARK[] = "=== WICK ";

enum { MOST_EARLIER = 3 };

struct sibling {
    unsigned long long code;
    const char *name; /* as Go has it */
    const char *pattern;
};

/* An entry's name may have a package before it, and a number of CPUs behind. */
static bool is_named(const struct entry *entry, const char *name) {
    const char *start = strstr(entry->reported, name);
    if (!start || (start > entry->reported && start[-1] != '.'))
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
        if (is_named(entry, name)) {
            found->name = name;
            *cursor = at;
        }
    }
    return true;
}

bool go_siblings_find(const struct errand *listing, struct entry *entries, size_t count,
                      struct error *err) {
    struct arena *arena = listing->site->arena;
    struct sibling recent[MOST_EARLIER + 1], own;
    size_t known = 0;
    const char *cursor = listing->output ? strstr(listing->output, MARK) : NULL;
    for (struct entry *entry = entries; cursor && entry < entries + count; entry++) {
        if (!entry->failure && !find_mark(arena, &cursor, entry, &own, err))
            return false;
        if (entry->failure || !own.name)
            continue;
        size_t kept = 0, top = strcspn(own.name, "/") + 1;
        for (size_t i = 0; i < known; i++)
            if (recent[i].code != own.code && strncmp(recent[i].name, own.name, top) == 0)
                recent[kept++] = recent[i];
        if (kept > MOST_EARLIER)
            memmove(recent, recent + 1, --kept * sizeof *recent);
        for (size_t i = 0; i < kept; i++) {
            entry->pattern = arena_format(arena, "%s|%s", recent[i].pattern, entry->pattern);
            if (!(entry->pattern || fail_memory(err)) ||
                !strings_add(arena, &entry->earlier, recent[i].name, err))
                return false;
        }
        recent[kept] = own;
        known = kept + 1;
    }
    return true;
}

static bool is_timed(const struct errand *errand, const char *name) {
    for (size_t i = 0; i < errand->count; i++)
        if (is_named(errand->entries[i], name))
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
    return strings_add(errand->arena, &errand->environment, buffer_finish(&names, errand->arena),
                       err);
}
