#include "core/base/csv_cell.h"

#include "core/base/json.h"
#include "core/base/text.h"

#include <math.h>
#include <string.h>

/* Apostrophes are looked past, so that guarding can be undone whatever the text. */
static bool needs_guard(const char *text) {
    text += strspn(text, "' ");
    return *text && strchr("=+-@\t\r\n", *text);
}

/* Tabs and line feeds are text, and are safe in quotes. */
static bool is_control(uint32_t character) {
    return (character < ' ' && character != '\t' && character != '\n') ||
           (character >= 0x7F && character <= 0x9F);
}

void csv_text(struct buffer *out, const char *text) {
    text = text ? text : "";
    /* Some spreadsheets also split at semicolons and tabs. A line that starts with "::" would be a
     * command in a workflow's log. */
    bool quoted = strpbrk(text, ",;\"\t\n") || text[0] == ' ' || text_ends_with(text, " ") ||
                  text_starts_with(text, "::");
    buffer_add_text(out, quoted ? "\"" : "");
    buffer_add_text(out, needs_guard(text) ? "'" : "");
    uint32_t character;
    for (size_t size; (size = text_decode(text, &character)) > 0; text += size) {
        if (character == '"')
            buffer_add_text(out, "\"\"");
        else if (text_starts_with(text, "\r\n"))
            continue;
        else if (character == 0xFFFD || is_control(character))
            buffer_add_text(out, "\uFFFD");
        else
            buffer_add(out, text, size);
    }
    buffer_add_text(out, quoted ? "\"," : ",");
}

void csv_number(struct buffer *out, double number) {
    struct buffer digits = {0};
    if (isfinite(number))
        json_number(&digits, NULL, number);
    buffer_format(out, "%s,", buffer_text(&digits));
    buffer_release_part(&digits, out);
}

void csv_end_row(struct buffer *out) {
    if (out->size > 0 && out->data[out->size - 1] == ',')
        buffer_truncate(out, out->size - 1);
    buffer_add_char(out, '\n');
}

void csv_header(struct buffer *out, const char *const *titles) {
    for (; *titles; titles++)
        csv_text(out, *titles);
    csv_end_row(out);
}

const char *csv_unguard(const char *cell) {
    return cell[0] == '\'' && needs_guard(cell) ? cell + 1 : cell;
}
