/* A command that rewrites its input, as `sort -o FILE FILE` and formatters do, has its real work
 * only in its first run, which is not timed. */
#pragma once

#include "runner/survey/trace.h"

/* The files of the checkout that a command's line names, as they were before a run. */
struct operands {
    struct operand {
        const char *word; /* as the line has it */
        const char *path; /* absolute, with no link */
        struct digest contents;
    } * items;
    size_t count;
};

/* Notes none for other kinds of suite, nor where `prepare` or the line's own earlier steps may put
 * the files back. */
bool operands_note(struct arena *arena, const struct site *site, struct operands *operands,
                   struct error *err);
/* Fails if the run has read one of them, and left it changed. */
bool operands_check(const struct operands *operands, const struct trace *trace, struct error *err);
