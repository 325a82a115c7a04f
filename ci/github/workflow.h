/* Talking to the Actions runner: step outputs, the step summary and annotations. */
#pragma once

#include "ci/github/saved.h"

/* Either path is NULL where the runner gave none, and then writing to it does nothing. */
struct workflow_files {
    const char *outputs;
    const char *summary;
};

/* Also takes the runner's files out of the environment, which builds and benchmarks inherit. */
bool workflow_take_files(struct arena *arena, struct workflow_files *files, struct error *err);

bool workflow_set_output(const struct workflow_files *files, const char *name, const char *value,
                         struct error *err);
/* Appends the reports, which share what is left of the runner's limit. */
bool workflow_add_summary(const struct workflow_files *files, const struct report *reports,
                          size_t count, const char *link, struct error *err);

/* These write workflow commands to stderr. */
void workflow_warn(const char *message);
/* The verdict unless it is a pass, and the lines that caused the regressions. */
void workflow_annotate(const struct comparison *comparison);
