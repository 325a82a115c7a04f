/* The command line. */
#pragma once

#include "cli/command.h"

/* The flags that every command takes; ends with a zeroed one. */
extern const struct flag common_flags[];

/* Fills the invocation's arguments and flags. `*command` is NULL when none is named. */
bool arguments_parse(int argc, char **argv, struct invocation *invocation,
                     const struct command **command, struct error *err);
/* Fails unless the command takes that many arguments. */
bool arguments_check(const struct invocation *invocation, const struct command *command,
                     struct error *err);
