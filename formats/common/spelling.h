/* A spreadsheet may change a parameter's title or number, "maxSize=1" to "MAX SIZE=1.0", and the
 * file cannot say what it was. The names that are stored can. */
#pragma once

#include "core/model/run.h"

/* Gives each of the run's names that is not among `stored` the one that differs from it only so,
 * unless either side has several that do. Adds a warning about `source` if any name changes. */
bool spelling_restore(struct arena *arena, const struct strings *stored, const char *source,
                      struct run *run, struct strings *warnings, struct error *err);
