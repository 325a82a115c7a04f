/* Bounds on the parts of an upload. What is stored stays for good, so nothing may get in that would
 * make every later read of its project slow, or too large to answer. */
#pragma once

#include "server/upload.h"

/* Sets the upload's too_large, unless memory ran out. */
bool upload_check_bounds(struct upload *upload, struct error *err);
