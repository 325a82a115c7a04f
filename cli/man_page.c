#include "cli/help.h"

#include "cli/command.h"
#include "core/base/embedded.h"
#include "core/base/text.h"

#include <string.h>

extern const struct embedded_file man_page_template[];

/* roff would set these as typographic marks, which cannot be pasted into a shell. */
static void add_escaped(struct buffer *out, const char *text) {
    for (; *text; text++) {
        if (*text == '-')
            buffer_add_text(out, "\\-");
        else if (*text == '\'')
            buffer_add_text(out, "\\(aq");
        else if (*text == '\\')
            buffer_add_text(out, "\\e");
        else
            buffer_add_char(out, *text);
    }
}

static void write_entry(struct buffer *out, const char *lead, const char *name, const char *value,
                        const char *help) {
    buffer_format(out, ".TP\n\\fB%s", lead);
    add_escaped(out, name);
    if (value && *value) {
        buffer_add_text(out, " \\fI");
        add_escaped(out, value);
    }
    /* \& keeps a line that starts with a dot from being a request. */
    buffer_add_text(out, "\\fR\n\\&");
    add_escaped(out, help);
    buffer_add_char(out, '\n');
}

static void write_flags(struct buffer *out, const struct flag *flags) {
    for (; flags->name; flags++)
        write_entry(out, "", flags->name, flags->value, flags->help);
}

static void write_commands(struct buffer *out) {
    for (const struct command *const *each = commands; *each; each++) {
        write_entry(out, "wick ", (*each)->name, (*each)->arguments, (*each)->summary);
        if ((*each)->flags) {
            buffer_add_text(out, ".RS\n");
            write_flags(out, (*each)->flags);
            buffer_add_text(out, ".RE\n");
        }
    }
}

void man_page_write(struct buffer *out) {
    buffer_add_text(out, ".TH WICK 1 \"\" \"wick " WICK_VERSION "\" \"User Commands\"\n");
    for (const char *line = man_page_template->data; *line;) {
        size_t length = strcspn(line, "\n");
        length += line[length] == '\n';
        if (text_starts_with(line, "@COMMANDS@\n"))
            write_commands(out);
        else if (text_starts_with(line, "@COMMON_FLAGS@\n"))
            write_flags(out, common_flags);
        else
            buffer_add(out, line, length);
        line += length;
    }
}
