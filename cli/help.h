/* What wick says about itself, all of it made from the table of commands. */
#pragma once

#include "cli/command.h"

/* The text of --help.
 * For a NULL command, the overview. */
void help_write(struct buffer *out, const struct command *command);

/* The manual page: wick.1.in, with the commands and flags filled in from their table. */
void man_page_write(struct buffer *out);

/* `wick --complete WORD...`, which the scripts in shell/ call. The last word is the one under the
 * cursor, perhaps empty. The answer is in lines:
 *
 *     words, files or folders   what belongs there; the shell lists files and folders itself
 *     STEM                      the start of the word that stays, such as "--format=" or "v1.0.."
 *     CANDIDATE [tab HELP]      any number; the shell picks those that match
 *
 * The candidates follow from the placeholders in the table of commands: see command.h.
 * `argv` starts with "--complete", and ends with NULL. A line with a mistake has no candidates. */
bool complete_write(int argc, char **argv, struct invocation *invocation, struct error *err);
