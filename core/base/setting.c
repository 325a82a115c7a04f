#include "core/base/setting.h"

#include "core/base/text.h"
#include "core/base/units.h"

#include <math.h>
#include <strings.h>

const struct setting *setting_get(const struct setting *map, const char *key) {
    for (size_t i = 0; map && map->kind == SETTING_MAP && i < map->child_count; i++)
        if (text_equal(map->children[i].key, key) && map->children[i].kind != SETTING_EMPTY)
            return &map->children[i];
    return NULL;
}

bool setting_equal(const struct setting *one, const struct setting *other) {
    if (!one || !other)
        return one == other;
    bool equal = one->kind == other->kind && text_equal(one->key, other->key) &&
                 text_equal(one->text, other->text) && one->child_count == other->child_count;
    for (size_t i = 0; equal && i < one->child_count; i++)
        equal = setting_equal(&one->children[i], &other->children[i]);
    return equal;
}

bool setting_check_map(const struct setting *map, const char *const *known, struct error *err) {
    if (!map || map->kind == SETTING_EMPTY)
        return true;
    if (map->kind != SETTING_MAP && !*map->key)
        return fail_setting(err, map, "expected lines of the form 'key: value'");
    if (map->kind != SETTING_MAP)
        return fail_setting(err, map, "'%s' must be a map of the form 'key: value'", map->key);
    for (size_t i = 0; known && i < map->child_count; i++) {
        const struct setting *child = &map->children[i];
        const char *const *key = known;
        while (*key && !text_equal(*key, child->key))
            key++;
        if (!*key)
            return fail_setting(err, child, "unknown key '%s': did you mean '%s'?", child->key,
                                text_nearest(child->key, known));
    }
    return true;
}

static bool expected(const struct setting *setting, const char *what, struct error *err) {
    if (setting->kind == SETTING_TEXT)
        return fail_setting(err, setting, "'%s' must be %s, not '%s'", setting->key, what,
                            setting->text);
    return fail_setting(err, setting, "'%s' must be %s", setting->key, what);
}

bool setting_text(const struct setting *map, const char *key, const char **text,
                  struct error *err) {
    const struct setting *setting = setting_get(map, key);
    if (setting && setting->kind != SETTING_TEXT)
        return expected(setting, "text; quote it if it starts with a bracket", err);
    if (setting)
        *text = setting->text;
    return true;
}

bool setting_bool(const struct setting *map, const char *key, bool *value, struct error *err) {
    static const char *const words[] = {"false", "true", "no", "yes", "off", "on"};
    const struct setting *setting = setting_get(map, key);
    if (!setting)
        return true;
    for (size_t i = 0; setting->text && i < COUNT_OF(words); i++) {
        if (strcasecmp(setting->text, words[i]) == 0) {
            *value = i % 2;
            return true;
        }
    }
    return expected(setting, "true or false", err);
}

bool setting_count(const struct setting *map, const char *key, unsigned least, unsigned most,
                   unsigned *count, struct error *err) {
    const struct setting *setting = setting_get(map, key);
    double number;
    if (!setting)
        return true;
    if (!setting->text || !text_to_number(setting->text, &number) || number != floor(number) ||
        number < least || number > most)
        return fail_setting(err, setting, "'%s' must be a whole number from %u to %u", key, least,
                            most);
    *count = (unsigned)number;
    return true;
}

bool setting_percent(const struct setting *map, const char *key, double *fraction,
                     struct error *err) {
    const struct setting *setting = setting_get(map, key);
    return !setting || (setting->text && units_parse_percent(setting->text, fraction)) ||
           expected(setting, "a percentage such as 2% or 0.5%", err);
}

bool setting_duration(const struct setting *map, const char *key, double *seconds,
                      struct error *err) {
    const struct setting *setting = setting_get(map, key);
    return !setting ||
           (setting->text && units_parse_duration(setting->text, seconds) && *seconds > 0) ||
           expected(setting, "a duration such as 30s or 10m", err);
}

bool setting_bytes(const struct setting *map, const char *key, double *bytes, struct error *err) {
    const struct setting *setting = setting_get(map, key);
    return !setting || (setting->text && units_parse_bytes(setting->text, bytes) && *bytes > 0) ||
           expected(setting, "a size such as 500MiB or 4GiB", err);
}

bool setting_strings(struct arena *arena, const struct setting *map, const char *key,
                     struct strings *list, struct error *err) {
    const struct setting *setting = setting_get(map, key);
    if (!setting)
        return true;
    *list = (struct strings){0};
    if (setting->kind == SETTING_TEXT)
        return strings_add(arena, list, setting->text, err);
    for (size_t i = 0; i < setting->child_count; i++) {
        const struct setting *item = &setting->children[i];
        if (setting->kind != SETTING_LIST || item->kind != SETTING_TEXT)
            return expected(setting, "a list such as [one, two]", err);
        if (!strings_add(arena, list, item->text, err))
            return false;
    }
    return true;
}
