/* The text of --help. */
#pragma once

#include "cli/command.h"

/* For a NULL command, the overview. */
void help_write(struct buffer *out, const struct command *command);
