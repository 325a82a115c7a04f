/* The runner's side of docs/formats.md. */
#pragma once

#include "runner/suite.h"

extern const struct suite_kind worker_suite;

/* Runs prepared options as a worker with one request, given without its newline, and gives the
 * lines of its reply. Any failure of the reply is an error. */
bool worker_ask(struct arena *arena, const struct process_options *options, const char *request,
                struct strings *lines, struct error *err);

/* Reading what a worker wrote. Nothing below starts a process. */

struct worker_reply {
    struct strings lines; /* before "end" */
    const char *failure;  /* a crash, a timeout, a `fail` or `skip` line, or no reply */
    bool was_skipped;
};

/* Takes result->reply, and reads up to `*count` replies. If the worker stopped early, `*count`
 * becomes less, and the last reply is the one that it was giving. */
bool worker_read_replies(struct arena *arena, struct process_result *result,
                         struct worker_reply *replies, size_t *count, struct error *err);

/* What follows `word` and a space in a reply line; NULL for any other line. */
const char *worker_value(const char *line, const char *word);

/* The reply to `time`. `*calls` is the batch that was asked for, and becomes the one used. */
bool worker_read_timing(struct arena *arena, const struct strings *lines, uint64_t *calls,
                        struct measurement *time, struct error *err);
/* The reply to `inspect`. Appends as suite_kind.inspect does. */
bool worker_read_facts(struct arena *arena, const struct strings *lines, const char *name,
                       struct measurements *out, struct error *err);
