#include "core/model/acceptance.h"

#include "core/base/text.h"

#include <math.h>
#include <string.h>

#define ANY_AMOUNT "any"
#define UNMEASURED "unmeasured"

bool acceptances_add(struct arena *arena, struct acceptances *list, struct acceptance acceptance,
                     struct error *err) {
    struct acceptance *item = ARENA_APPEND(arena, list->items, list->count);
    if (!item)
        return fail_memory(err);
    *item = acceptance;
    return true;
}

/* A name matches itself, so the many that end in a parameter in brackets are left readable. */
const char *acceptance_pattern(struct arena *arena, const char *name) {
    if (!strpbrk(name, "*?"))
        return name;
    struct buffer pattern = {0};
    for (; *name; name++)
        buffer_format(&pattern, "%s%c", strchr("*?[\\", *name) ? "\\" : "", *name);
    return buffer_finish(&pattern, arena);
}

bool acceptance_parse_amount(const char *text, struct acceptance *acceptance) {
    acceptance->is_unmeasured = text_equal(text, UNMEASURED);
    acceptance->amount = acceptance->is_unmeasured ? 0 : INFINITY;
    return acceptance->is_unmeasured || text_equal(text, ANY_AMOUNT) ||
           (units_parse_percent(text, &acceptance->amount) && acceptance->amount > 0);
}

struct quantity_text acceptance_format_amount(const struct acceptance *acceptance) {
    if (acceptance->is_unmeasured)
        return (struct quantity_text){UNMEASURED};
    return isinf(acceptance->amount) ? (struct quantity_text){ANY_AMOUNT}
                                     : units_format_percent(acceptance->amount);
}

static void write_field(struct buffer *out, const char *lead, const char *text) {
    buffer_add_text(out, lead);
    yaml_add_text(out, text);
    buffer_add_char(out, '\n');
}

void acceptance_write(struct buffer *out, const struct acceptance *acceptance) {
    write_field(out, "- benchmark: ", acceptance->pattern);
    if (acceptance->metric)
        write_field(out, "  metric: ", acceptance->metric);
    buffer_format(out, "  amount: %s\n", acceptance_format_amount(acceptance).text);
    write_field(out, "  reason: ", acceptance->reason);
}
