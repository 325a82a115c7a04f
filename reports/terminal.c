#include "reports/table.h"

#include "core/base/text.h"

#include <locale.h>
#include <wchar.h>

void terminal_add(struct buffer *out, bool colour, enum style style, const char *text) {
    static const char *const codes[] = {
        [STYLE_BOLD] = "1",  [STYLE_DIM] = "2",      [STYLE_BAD] = "31",
        [STYLE_GOOD] = "32", [STYLE_WARNING] = "33",
    };
    bool styled = colour && style != STYLE_PLAIN && *text;
    if (styled)
        buffer_format(out, "\033[%sm", codes[style]);
    text_add_printable(out, text);
    if (styled)
        buffer_add_text(out, "\033[0m");
}

void terminal_add_lines(struct buffer *out, const char *indent, const char *text) {
    struct buffer copy = {0};
    buffer_add_text(&copy, text);
    char *cursor = copy.data;
    for (char *line; cursor && (line = text_next_line(&cursor));) {
        buffer_add_text(out, *line ? indent : "");
        text_add_printable(out, line);
        buffer_add_char(out, '\n');
    }
    buffer_release_part(&copy, out);
}

/* wcwidth needs a UTF-8 locale, and the process keeps "C" for the sake of its numbers. */
static size_t character_width(uint32_t character) {
    static _Thread_local locale_t utf8;
    if (character < 0x300)
        return 1;
    if (!utf8 && !(utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0)))
        return 1;
    locale_t previous = uselocale(utf8);
    int width = wcwidth((wchar_t)character);
    uselocale(previous);
    return width < 0 ? 1 : (size_t)width;
}

size_t terminal_width(const char *text) {
    size_t width = 0;
    uint32_t character;
    for (size_t size; (size = text_decode(text, &character)) > 0; text += size)
        width += character_width(character);
    return width;
}
