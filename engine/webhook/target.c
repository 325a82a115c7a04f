#include "engine/webhook/target.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <stdlib.h>
#include <string.h>

#define PREFIX "WICK_WEBHOOK_"
#define DEFAULT_NAME "default"

enum { DEFAULT_TIMEOUT = 15, LONGEST_TIMEOUT = 120 };

static struct target new_target(const char *name) {
    return (struct target){
        .name = name,
        .wants = {[EVENT_REGRESSION] = true, [EVENT_CHANGE_POINT] = true},
        .timeout = DEFAULT_TIMEOUT,
    };
}

static bool choose_events(struct target *target, const struct strings *names, struct error *err) {
    memset(target->wants, 0, sizeof target->wants);
    for (size_t i = 0; i < names->count; i++) {
        enum event_kind kind = 0;
        while (kind < EVENT_KINDS && !text_equal(event_names[kind], names->items[i]))
            kind++;
        if (kind == EVENT_KINDS)
            return fail(err, "unknown event '%s': did you mean '%s'?", names->items[i],
                        text_nearest(names->items[i], event_names));
        target->wants[kind] = true;
    }
    return true;
}

static bool check_timeout(double seconds, struct error *err) {
    return (seconds > 0 && seconds <= LONGEST_TIMEOUT) ||
           fail(err, "the timeout must be a duration such as 15s, of at most %ds", LONGEST_TIMEOUT);
}

/* The value is not quoted, since the likely mistake is to have written the URL itself. */
static bool read_variable_name(const struct setting *map, const char *key, const char **name,
                               struct error *err) {
    const char *allowed = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_";
    if (!setting_text(map, key, name, err))
        return false;
    if (!*name || (text_starts_with(*name, PREFIX) && strspn(*name, allowed) == strlen(*name)))
        return true;
    return fail_setting(err, setting_get(map, key),
                        "'%s' must name an environment variable that starts with " PREFIX
                        ", since only those are kept from builds and benchmarks",
                        key);
}

static bool fail_at(const struct setting *setting, struct error *err) {
    return fail_within(err, "%s:%u", setting->file, setting->line);
}

static bool read_entry(struct arena *arena, const struct setting *map, struct target *target,
                       struct error *err) {
    static const char *const keys[] = {"url_env", "secret_env", "format",
                                       "events",  "timeout",    NULL};
    const char *format = NULL;
    struct strings events = {0};
    *target = new_target(map->key);
    if (setting_get(map, "url") || setting_get(map, "secret") || map->kind == SETTING_TEXT)
        return fail_setting(err, map,
                            "a webhook's URL and secret do not belong in a file: name their "
                            "variables, as in {url_env: " PREFIX "TEAM}");
    if (!setting_check_map(map, keys, err) ||
        !read_variable_name(map, "url_env", &target->url_variable, err) ||
        !read_variable_name(map, "secret_env", &target->secret_variable, err) ||
        !setting_text(map, "format", &format, err) ||
        !setting_strings(arena, map, "events", &events, err) ||
        !setting_duration(map, "timeout", &target->timeout, err))
        return false;
    if (!target->url_variable)
        return fail_setting(err, map, "webhook '%s' has no 'url_env'", map->key);
    if (format && !flavour_parse(format, &target->flavour, err))
        return fail_at(setting_get(map, "format"), err);
    if (setting_get(map, "events") && !choose_events(target, &events, err))
        return fail_at(setting_get(map, "events"), err);
    target->needs_secret = target->secret_variable != NULL;
    if (!target->secret_variable && text_equal(target->url_variable, PREFIX "URL"))
        target->secret_variable = PREFIX "SECRET";
    return check_timeout(target->timeout, err) || fail_at(map, err);
}

static bool read_section(struct arena *arena, const struct setting *top, struct targets *targets,
                         struct error *err) {
    const struct setting *section = setting_get(top, "webhooks");
    *targets = (struct targets){0};
    if (!setting_check_map(section, NULL, err))
        return false;
    for (size_t i = 0; section && i < section->child_count; i++) {
        struct target *target = ARENA_APPEND(arena, targets->items, targets->count);
        if (!target)
            return fail_memory(err);
        if (!read_entry(arena, &section->children[i], target, err))
            return false;
        if (text_equal(target->name, DEFAULT_NAME) &&
            !text_equal(target->url_variable, PREFIX "URL"))
            return fail_setting(err, &section->children[i],
                                "the name '" DEFAULT_NAME "' is kept for " PREFIX "URL");
    }
    return true;
}

bool webhooks_check(const struct setting *top, struct error *err) {
    struct arena arena = {0};
    struct targets targets;
    bool ok = read_section(&arena, top, &targets, err);
    arena_release(&arena);
    return ok;
}

/* Secrets are often pasted with a newline. `*value` is NULL when nothing else is there. */
static bool read_variable(struct arena *arena, const char *name, const char **value,
                          struct error *err) {
    const char *raw = name ? getenv(name) : NULL;
    char *copy = arena_text(arena, raw ? raw : "");
    if (!copy)
        return fail_memory(err);
    copy = text_trim(copy);
    *value = *copy ? copy : NULL;
    return true;
}

static bool read_event_list(struct arena *arena, const char *list, struct target *target,
                            struct error *err) {
    struct strings names = {0};
    while (*(list += strspn(list, ", "))) {
        size_t length = strcspn(list, ", ");
        if (!strings_add(arena, &names, arena_slice(arena, list, length), err))
            return false;
        list += length;
    }
    return choose_events(target, &names, err);
}

bool target_for_url(struct arena *arena, const char *url, struct target *target,
                    struct error *err) {
    const char *format, *events, *timeout;
    *target = new_target(DEFAULT_NAME);
    target->url_variable = PREFIX "URL";
    target->secret_variable = PREFIX "SECRET";
    target->url = url;
    target->flavour = flavour_for_url(url);
    if (!read_variable(arena, target->secret_variable, &target->secret, err) ||
        !read_variable(arena, PREFIX "FORMAT", &format, err) ||
        !read_variable(arena, PREFIX "EVENTS", &events, err) ||
        !read_variable(arena, PREFIX "TIMEOUT", &timeout, err))
        return false;
    if (format && !flavour_parse(format, &target->flavour, err))
        return fail_within(err, PREFIX "FORMAT");
    if (events && !read_event_list(arena, events, target, err))
        return fail_within(err, PREFIX "EVENTS");
    if (timeout && !units_parse_duration(timeout, &target->timeout))
        target->timeout = 0;
    return check_timeout(target->timeout, err) || fail_within(err, PREFIX "TIMEOUT");
}

bool targets_read(struct arena *arena, const struct setting *top, struct targets *targets,
                  struct error *err) {
    const char *default_url;
    if (!read_section(arena, top, targets, err) ||
        !read_variable(arena, PREFIX "URL", &default_url, err))
        return false;
    for (size_t i = 0; i < targets->count; i++) {
        struct target *target = &targets->items[i];
        if (!read_variable(arena, target->url_variable, &target->url, err) ||
            !read_variable(arena, target->secret_variable, &target->secret, err))
            return false;
        if (!target->flavour)
            target->flavour = flavour_for_url(target->url ? target->url : "");
        if (text_equal(target->url_variable, PREFIX "URL"))
            default_url = NULL;
    }
    if (!default_url)
        return true;
    struct target *target = ARENA_APPEND(arena, targets->items, targets->count);
    return target ? target_for_url(arena, default_url, target, err) : fail_memory(err);
}

bool targets_have_url(const struct targets *targets) {
    for (size_t i = 0; i < targets->count; i++)
        if (targets->items[i].url)
            return true;
    return false;
}
