#include "cli/help.h"

#include "cli/command.h"

enum { COLUMN = 28 };

static void write_entry(struct buffer *out, const char *name, const char *value, const char *help) {
    size_t start = out->size;
    buffer_format(out, "  %s%s%s", name, value && *value ? " " : "", value ? value : "");
    size_t width = out->size - start;
    if (width + 2 > COLUMN) {
        buffer_add_char(out, '\n');
        width = 0;
    }
    buffer_repeat(out, " ", COLUMN - width);
    buffer_format(out, "%s\n", help);
}

static void write_flags(struct buffer *out, const char *title, const struct flag *flags) {
    if (flags && flags->name)
        buffer_format(out, "\n%s:\n", title);
    for (; flags && flags->name; flags++)
        write_entry(out, flags->name, flags->value, flags->help);
}

void help_write(struct buffer *out, const struct command *command) {
    if (command) {
        buffer_format(out, "usage: wick %s [FLAGS] %s\n\n%s\n", command->name,
                      command->arguments ? command->arguments : "", command->summary);
        write_flags(out, "Flags", command->flags);
    } else {
        buffer_add_text(out, "usage: wick COMMAND [FLAGS] [ARGUMENTS]\n\n"
                             "Finds performance regressions between git commits.\n\nCommands:\n");
        for (const struct command *const *each = commands; *each; each++)
            write_entry(out, (*each)->name, (*each)->arguments, (*each)->summary);
    }
    write_flags(out, "Common flags", common_flags);
    buffer_add_text(out, "\nExit status: 0 pass, 1 regression, 2 error, "
                         "3 a person must look.\n");
}
