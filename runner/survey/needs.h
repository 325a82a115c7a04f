/* Which of the project's modules and libraries one of its files needs, by what it says. */
#pragma once

#include "runner/survey/inventory.h"

bool file_is_script(const char *path);
/* The first part of the name by which the inventory's file is imported. */
struct path module_of(const struct inventory *inventory, const char *own);
/* Whether that script or program needs one that is not among `modules`, which are sorted. */
bool needs_module(const struct inventory *inventory, const char *own,
                  const struct strings *modules);
