/* `overlay`: files that every commit is built with, whatever it holds itself. */
#pragma once

#include "core/git/files.h"
#include "runner/build/build.h"

/* Lays the config's overlay over a sorted list of files, and leaves it sorted. */
bool overlay_apply(struct arena *arena, const struct build_request *request,
                   struct source_files *files, struct error *err);
/* Appends the paths of the commit's files that the overlay replaces with different ones. */
bool overlay_list_replaced(struct arena *arena, const struct build_request *request,
                           struct strings *paths, struct error *err);
/* Whether an entry of the overlay matches that path from the root. */
bool overlay_matches(const struct config *config, const char *path);
