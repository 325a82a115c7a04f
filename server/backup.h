/* A copy of a database and of the projects that it hosts, taken while a server may be running. */
#pragma once

#include "store/store.h"

/* Makes the folder, which must be new or empty, either whole or not at all. Each file in it is one
 * moment of its original. `*copy` is the path to give to --db. */
bool backup_write(struct arena *arena, struct store *store, const char *folder, const char **copy,
                  struct strings *projects, struct error *err);
