#include "core/base/text.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

static bool can_be_bare(const char *text) {
    static const char *const keywords[] = {"null", "true", "false", "yes", "no", "on", "off"};
    for (size_t i = 0; i < COUNT_OF(keywords); i++)
        if (strcasecmp(text, keywords[i]) == 0)
            return false;
    if (!isalpha((unsigned char)*text) && !text_starts_with(text, "./"))
        return false;
    for (const char *at = text; *at; at++)
        if (*at < ' ' || *at > '~' || *at == '#' || (strchr(": ", *at) && !at[1]))
            return false;
    return !strstr(text, ": ") && !strstr(text, "```");
}

/* Control characters, those that reorder text, and what YAML takes for a line break or a byte order
 * mark. */
static bool needs_escape(uint32_t character) {
    return character < ' ' || (character >= 0x7f && character <= 0x9f) ||
           (character >= 0x2028 && character <= 0x202e) ||
           (character >= 0x2066 && character <= 0x2069) || character == 0xfeff ||
           (character >= 0xfffd && character <= 0xffff);
}

/* A workflow's log and a fenced block would each alter the line, which people copy from there. */
static bool starts_markup(const char *text) {
    return text_starts_with(text, "#[") || text_starts_with(text, "```");
}

void yaml_add_text(struct buffer *out, const char *text) {
    if (can_be_bare(text)) {
        buffer_add_text(out, text);
        return;
    }
    buffer_add_char(out, '"');
    uint32_t character;
    for (size_t length; (length = text_decode(text, &character)); text += length) {
        if (character == '"' || character == '\\')
            buffer_add_char(out, '\\');
        if (needs_escape(character) || starts_markup(text))
            buffer_format(out, "\\u%04x", (unsigned)character);
        else
            buffer_add(out, text, length);
    }
    buffer_add_char(out, '"');
}
