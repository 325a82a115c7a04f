/* A command is one file, commands/NAME.c, that defines `const struct command NAME_command`. The
 * parser, the help, the manual page and shell completion all come from these descriptions.
 *
 * Placeholders choose what is completed: FILE, DIR, FORMAT, REV and its like (see complete.c), or
 * the words themselves, as in "higher|lower". */
#pragma once

#include "engine/job.h"
#include "reports/failures.h"
#include "reports/render.h"

enum exit_status { EXIT_PASS, EXIT_REGRESSION, EXIT_ERROR, EXIT_LOOK };

struct flag {
    const char *name;  /* "--out" */
    const char *value; /* "DIR"; NULL for a switch */
    const char *help;  /* ends with REPEATABLE, or else a second value is refused */
};

#define REPEATABLE "; may be repeated"

struct given_flag {
    const struct flag *flag;
    const char *value;
};

struct invocation {
    struct job job;
    struct strings arguments;
    struct given_flag *flags;
    size_t flag_count;
    struct render_options render; /* from --format and the terminal */
    struct buffer out;            /* main writes it to stdout, also when the command fails */
    enum exit_status status;      /* a command that fails exits with EXIT_ERROR */
};

struct command {
    const char *name;
    const char *arguments; /* "BASE [HEAD]" */
    const char *summary;   /* one line, lower case */
    size_t least_arguments;
    size_t most_arguments;
    const struct flag *flags; /* ends with a zeroed one; may be NULL */
    bool (*run)(struct invocation *invocation, struct error *err);
};

/* Ends with NULL. */
extern const struct command *const commands[];

/* The value of a flag, such as "--out"; NULL when it is absent. */
const char *flag_value(const struct invocation *invocation, const char *name);
bool flag_given(const struct invocation *invocation, const char *name);
/* Appends each value of a repeatable flag. */
bool flag_values(struct invocation *invocation, const char *name, struct strings *values,
                 struct error *err);
/* NULL past the last argument. */
const char *argument_at(const struct invocation *invocation, size_t index);

/* So that a person reads each failure once: whether to log them, and if the report would then say
 * them again in the same place, tells it not to. */
bool route_failures(struct invocation *invocation);
void log_failures(const struct shared_failures *failures);
/* Renders the comparison and sets the status from its outcome and --strict, a common flag. */
bool conclude_with(struct invocation *invocation, const struct comparison *comparison,
                   struct error *err);

/* The command line.
 * The flags that every command takes; ends with a zeroed one. */
extern const struct flag common_flags[];

/* Fills the invocation's arguments and flags. `*command` is NULL when none is named. */
bool arguments_parse(int argc, char **argv, struct invocation *invocation,
                     const struct command **command, struct error *err);
/* Fails unless the command takes that many arguments, and can use every flag's value. */
bool arguments_check(const struct invocation *invocation, const struct command *command,
                     struct error *err);
