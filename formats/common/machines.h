#pragma once

#include "formats/common/reader.h"

/* A testbed's `cpu` as it was first seen, where a clock that jitters is all that differs; else
 * itself. `seen` borrows it. False when memory runs out. */
bool machine_recognise(struct name_index *seen, const char **cpu);
