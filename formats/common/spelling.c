#include "formats/common/spelling.h"

#include "formats/common/csv_table.h"
#include "formats/common/reader.h"

#include <ctype.h>
#include <string.h>

enum side { SIDE_STORED, SIDE_IMPORTED };

/* The names that are alike. */
struct spellings {
    const char *first[2]; /* by side */
    bool has_several;
};

/* Up to the next parameter or the end of them. */
static size_t value_length(const char *text) {
    size_t length = strcspn(text, "/),");
    while (text[length] == ',' && text[length + 1] != ' ')
        length += 1 + strcspn(text + length + 1, "/),");
    return length;
}

/* Returns what follows the number; the text itself if the value is none. */
static const char *add_number(struct buffer *key, const char *text) {
    char value[40];
    const char *rest;
    double number;
    size_t length = value_length(text);
    if (length >= sizeof value)
        return text;
    *(char *)mempcpy(value, text, length) = '\0';
    if (!local_number_parse(value, local_number_mark(value) == ',' ? ',' : '.', &number, &rest) ||
        *rest)
        return text;
    buffer_format(key, "%.17g", number);
    return text + length;
}

/* The name with one spelling for each "/TITLE=VALUE", "(TITLE = VALUE" and ", TITLE: VALUE". */
static void write_key(struct buffer *key, const char *name) {
    while (*name) {
        bool starts_part = strchr("/(,", *name);
        buffer_add(key, name++, 1);
        if (!starts_part)
            continue;
        const char *end = name + strcspn(name, "=:/(,");
        if (*end != '=' && *end != ':')
            continue;
        for (; name <= end; name++)
            if (*name != ' ' && *name != '_')
                buffer_add(key, &(char){(char)tolower((unsigned char)*name)}, 1);
        name = add_number(key, name + strspn(name, " "));
    }
}

/* NULL when memory runs out. */
static struct spellings *note(struct name_index *index, const char *name, enum side side) {
    struct buffer key = {0};
    write_key(&key, name);
    void **slot =
        key.failed ? NULL : name_index_slot(index, (struct index_key){.name = buffer_text(&key)});
    buffer_release(&key);
    if (slot && !*slot)
        *slot = ARENA_NEW(&index->arena, struct spellings);
    struct spellings *alike = slot ? *slot : NULL;
    if (alike && !alike->first[side])
        alike->first[side] = name;
    if (alike && !text_equal(alike->first[side], name))
        alike->has_several = true;
    return alike;
}

bool spelling_restore(struct arena *arena, const struct strings *stored, const char *source,
                      struct run *run, struct strings *warnings, struct error *err) {
    struct name_index index = {0};
    struct measurement *items = run->measurements.items;
    bool ok = true, has_warned = false;
    for (size_t i = 0; ok && i < stored->count; i++)
        ok = note(&index, stored->items[i], SIDE_STORED);
    for (size_t i = 0; ok && i < run->measurements.count; i++)
        ok = note(&index, items[i].name, SIDE_IMPORTED);
    for (size_t i = 0; ok && i < run->measurements.count; i++) {
        const struct spellings *alike = note(&index, items[i].name, SIDE_IMPORTED);
        ok = alike != NULL;
        const char *known = alike && !alike->has_several ? alike->first[SIDE_STORED] : NULL;
        if (!known || text_equal(known, items[i].name))
            continue;
        ok = has_warned ||
             strings_add(arena, warnings,
                         arena_format(arena,
                                      "%s: names such as '%s' continue the stored '%s', which "
                                      "differs only in how a parameter is spelled",
                                      source, items[i].name, known),
                         err);
        has_warned = true;
        items[i].name = known;
    }
    name_index_release(&index);
    return ok || fail_memory(err);
}
