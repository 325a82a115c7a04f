/* An imported benchmark has a full name, and a short one without its program or its parameters. A
 * policy may use either. */
#include "core/base/text.h"
#include "core/model/policy.h"

#include <stdlib.h>
#include <string.h>

static int by_full_name(const void *left, const void *right) {
    return strcmp(((const struct alias *)left)->new_name, ((const struct alias *)right)->new_name);
}

const char *policy_short_name(const struct policy *policy, const char *name) {
    if (!policy->short_name_count)
        return name;
    const struct alias *found = bsearch(&(struct alias){.new_name = name}, policy->short_names,
                                        policy->short_name_count, sizeof *found, by_full_name);
    return found ? found->old_name : name;
}

static bool list_short_names(struct arena *arena, struct policy *policy,
                             const struct measurements *stored, struct error *err) {
    struct alias *names = arena_alloc(arena, stored->count, sizeof *names);
    if (!names)
        return fail_memory(err);
    size_t count = 0;
    for (const struct measurement *item = stored->items; item < stored->items + stored->count;
         item++)
        if (item->former_name && !text_equal(item->former_name, item->name))
            names[count++] = (struct alias){item->former_name, item->name};
    qsort(names, count, sizeof *names, by_full_name);
    policy->short_names = names;
    policy->short_name_count = 0;
    for (size_t i = 0; i < count; i++)
        if (i + 1 == count || by_full_name(&names[i], &names[i + 1]) != 0)
            names[policy->short_name_count++] = names[i];
    return true;
}

/* The length of what precedes the end that both names have. */
static size_t program_length(const struct alias *names) {
    size_t full = strlen(names->new_name), brief = strlen(names->old_name);
    while (full && brief && names->new_name[full - 1] == names->old_name[brief - 1])
        full--, brief--;
    return full;
}

/* The one full name for a short one, within the program of `like` if that is given; else NULL. */
static const char *only_full_name(const struct policy *policy, const char *short_name,
                                  const struct alias *like) {
    const char *found = NULL;
    for (size_t i = 0; i < policy->short_name_count; i++) {
        const struct alias *names = &policy->short_names[i];
        if (!text_equal(names->old_name, short_name) ||
            (like && (program_length(like) != program_length(names) ||
                      strncmp(like->new_name, names->new_name, program_length(like)) != 0)))
            continue;
        if (found)
            return NULL;
        found = names->new_name;
    }
    return found;
}

static bool is_stored(const struct measurements *stored, const char *name) {
    for (size_t i = 0; i < stored->count; i++)
        if (text_equal(stored->items[i].name, name))
            return true;
    return false;
}

static bool add_alias(struct arena *arena, struct policy *policy, const char *old_name,
                      const char *new_name, struct error *err) {
    if (!new_name || text_equal(old_name, new_name))
        return true;
    struct alias *alias = ARENA_APPEND(arena, policy->aliases, policy->alias_count);
    if (!alias)
        return fail_memory(err);
    *alias = (struct alias){old_name, new_name};
    return true;
}

/* An alias holds within each program. Across programs, it holds where only one can be meant. */
static bool extend_alias(struct arena *arena, const struct policy *written, const char *old_name,
                         const struct measurements *stored, struct policy *policy,
                         struct error *err) {
    const char *today = policy_current_name(arena, written, old_name);
    if (!today)
        return fail_memory(err);
    const char *only = is_stored(stored, today) ? today : only_full_name(policy, today, NULL);
    for (size_t i = 0; i < policy->short_name_count; i++) {
        const struct alias *names = &policy->short_names[i];
        if (!text_equal(names->old_name, old_name))
            continue;
        const char *renamed = only_full_name(policy, today, names);
        if (!renamed && only_full_name(policy, old_name, NULL))
            renamed = only;
        if (!add_alias(arena, policy, names->new_name, renamed, err))
            return false;
    }
    return add_alias(arena, policy, today, only, err);
}

bool policy_learn_names(struct arena *arena, struct policy *policy,
                        const struct measurements *stored, struct error *err) {
    const struct policy written = *policy;
    if (!list_short_names(arena, policy, stored, err))
        return false;
    /* Written aliases come first, and so win. They are copied, as others may share their list. */
    policy->aliases = NULL;
    policy->alias_count = 0;
    bool ok = true;
    for (size_t i = 0; ok && i < written.alias_count; i++)
        ok =
            add_alias(arena, policy, written.aliases[i].old_name, written.aliases[i].new_name, err);
    for (size_t i = 0; ok && policy->short_name_count && i < written.alias_count; i++)
        ok = extend_alias(arena, &written, written.aliases[i].old_name, stored, policy, err);
    return ok;
}
