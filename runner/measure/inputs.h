/* The fingerprint of a suite's `inputs`. */
#pragma once

#include "runner/suite.h"

/* Hashes the contents of the files, folders and patterns named, in the site's checkout.
 * `*fingerprint` is NULL for a suite that names none. */
bool inputs_fingerprint(struct arena *arena, const struct site *site, const char **fingerprint,
                        struct error *err);
