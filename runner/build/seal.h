/* A seal is the file FOLDER.seal. It says that a folder of the cache is complete, and what was in
 * it then. Its own date is the folder's last use. */
#pragma once

#include "core/base/arena.h"

#include <stdint.h>

#define SEAL_SUFFIX ".seal"

bool seal_write(const char *folder, struct error *err);
/* Marks the folder as incomplete. */
bool seal_remove(const char *folder, struct error *err);
/* Records a use. False when there is no seal. */
bool seal_touch(const char *folder);

struct seal_summary {
    uint64_t bytes; /* on the disk */
    double last_used;
};
/* False when there is no seal. */
bool seal_summarise(const char *folder, struct seal_summary *summary);

/* Sets `*changed` to the name of a sealed file that was changed or removed, or to NULL. With
 * `tidy`, also removes what was added. */
bool seal_check(struct arena *arena, const char *folder, bool tidy, const char **changed,
                struct error *err);
