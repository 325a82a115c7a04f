/* The codec matrix on one JSON file, with no repository, wick.yml or database of the user's. */
#pragma once

#include "engine/job.h"

/* Measures every installed codec that can take the file, and writes the dashboard of that run into
 * the folder `*page`. If that is NULL, it is set to a new temporary folder. Of the job, only the
 * arena, the filter and `rebuild` are used. */
bool measure_own_data(struct job *job, const char *path, const char **page, struct run *run,
                      struct error *err);
