/* The programs that a shell line would start, found without running them. */
#pragma once

#include "runner/suite.h"

struct program {
    const char *directory;
    struct strings argv;
    struct strings environment; /* NAME=VALUE, where it differs from the site's */
    unsigned layout_count;      /* 0: as the build has them */
};

struct programs {
    struct program *items;
    size_t count;
};

/* A command that writes down the rest of its line: the folder, the number of words, the words, the
 * environment and an empty field. */
#define RECORD \
    "'{ printf \"%s\\0\" \"$PWD\" $# \"$@\"; env -0; printf \"\\0\"; } >>\"$WICK_RECORDS\"'"
#define RECORDER "bash --norc -c " RECORD " -"

/* Runs a command that starts recorders, which write into the folder `scratch`. One that fails has
 * recorded nothing. */
bool programs_record(struct site *site, struct arena *arena, struct process_options options,
                     const char *scratch, struct programs *found, struct error *err);
/* The program of a line such as `cd folder && NAME=value program arguments > file`, as the shell
 * expands it. A line that does more than that gives none. */
bool program_of_line(struct site *site, struct arena *arena, struct programs *found,
                     struct error *err);
/* Replaces a lone `go test` or `cargo bench` with the programs that it builds and would start; with
 * none, if it fails. Other programs stay. */
bool programs_skip_launcher(struct site *site, struct arena *arena, struct programs *programs,
                            struct error *err);

/* Whether the program is compiled, and its file holds that text. */
bool program_contains(const struct program *program, const char *text);
/* The value of its last `flag=VALUE` or `flag VALUE`, or NULL; "" for a flag at the end. */
const char *program_flag(const struct program *program, const char *flag);
/* Whether an argument is `flag` or `flag=VALUE`. One dash in front is as good as two. */
bool argument_is_flag(const char *argument, const char *flag);
/* A variable as the program would find it, or NULL. */
const char *program_variable(const struct site *site, const struct program *program,
                             const char *name);
