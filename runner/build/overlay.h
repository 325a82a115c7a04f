/* `overlay`: files that every commit is built with, whatever it holds itself. */
#pragma once

#include "core/git/files.h"
#include "runner/build/build.h"

/* Lays the config's overlay over a sorted list of files, and leaves it sorted. */
bool overlay_apply(struct arena *arena, const struct build_request *request,
                   struct source_files *files, struct error *err);
/* Appends the paths at which the request's commit has a file, and the overlay another in its place.
 */
bool overlay_list_replaced(struct arena *arena, const struct build_request *request,
                           struct strings *paths, struct error *err);
/* Whether an entry of the overlay matches that path from the root. */
bool overlay_matches(const struct config *config, const char *path);
