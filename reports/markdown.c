#include "reports/markdown.h"

#include "core/base/text.h"
#include "reports/table.h"

#include <string.h>
#include <strings.h>

/* GitHub finds mentions and the like after it has undone escapes, so those are split by this. */
#define ZERO_WIDTH_SPACE "\u200B"

/* Whether text[at], a mark, would open a list, a rule or a heading at the start of a line. */
static bool opens_block(const char *text, size_t at) {
    char next = text[at + 1];
    if (at == 0 && strchr("-+=", text[0]))
        return next == '\0' || next == ' ' || next == text[0];
    return at > 0 && strchr(".)", text[at]) && (next == '\0' || next == ' ') &&
           strspn(text, "0123456789") == at;
}

static bool follows(const char *text, size_t at, const char *word) {
    size_t length = strlen(word);
    return at >= length && strncasecmp(text + at - length, word, length) == 0;
}

/* Whether text[at] is the mark in @name, #12, GH-12, :emoji:, https:// or www.example. */
static bool starts_reference(const char *text, size_t at) {
    if (text[at + 1] == '\0' || text[at + 1] == ' ')
        return false;
    return strchr("@#:", text[at]) || (text[at] == '-' && follows(text, at, "gh")) ||
           (text[at] == '.' && follows(text, at, "www"));
}

void markdown_add_text(struct buffer *out, const char *text) {
    struct buffer printable = {0};
    text_add_printable(&printable, text);
    const char *line = buffer_text(&printable);
    line += strspn(line, " ");
    for (size_t at = 0; line[at]; at++) {
        bool reference = starts_reference(line, at);
        if (line[at] == '<') {
            buffer_add_text(out, "&lt;");
            continue;
        }
        if (strchr("\\`*_[]>&|~$#", line[at]) || opens_block(line, at) ||
            (reference && line[at] == '.'))
            buffer_add_char(out, '\\');
        buffer_add_char(out, line[at]);
        buffer_add_text(out, reference ? ZERO_WIDTH_SPACE : "");
    }
    buffer_release_part(&printable, out);
}

static size_t longest_backtick_run(const char *text) {
    size_t longest = 0;
    while ((text = strchr(text, '`'))) {
        size_t run = strspn(text, "`");
        longest = run > longest ? run : longest;
        text += run;
    }
    return longest;
}

static void add_span(struct buffer *out, const char *text, bool in_table) {
    /* Renderers limit the length of a delimiter, so a long run is split, not outdone. */
    enum { LONGEST_RUN = 8 };
    struct buffer printable = {0};
    text_add_printable(&printable, *text ? text : " ");
    const char *line = buffer_text(&printable);
    size_t longest = longest_backtick_run(line);
    size_t delimiter = (longest < LONGEST_RUN ? longest : LONGEST_RUN) + 1;
    buffer_repeat(out, "`", delimiter);
    buffer_add_text(out, longest ? " " : "");
    for (size_t at = 0, run = 0; line[at]; at++) {
        run = line[at] == '`' ? run + 1 : 0;
        if (run > LONGEST_RUN) {
            buffer_add_text(out, ZERO_WIDTH_SPACE);
            run = 1;
        }
        if (in_table && line[at] == '|')
            buffer_add_text(out, follows(line, at, "\\") ? ZERO_WIDTH_SPACE "\\" : "\\");
        buffer_add_char(out, line[at]);
    }
    buffer_add_text(out, longest ? " " : "");
    buffer_repeat(out, "`", delimiter);
    buffer_release_part(&printable, out);
}

void markdown_add_code(struct buffer *out, const char *text) {
    add_span(out, text, false);
}

void markdown_add_code_cell(struct buffer *out, const char *text) {
    add_span(out, text, true);
}

void markdown_add_block(struct buffer *out, const char *language, const char *text) {
    /* Only a line with under four spaces before its backticks can close a fence, so indenting
     * such text protects it whatever the length of its runs. */
    buffer_format(out, "```%s\n", language);
    terminal_add_lines(out, strstr(text, "```") ? "    " : "", text);
    buffer_add_text(out, "```\n");
}
