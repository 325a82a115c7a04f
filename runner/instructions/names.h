/* Names from debug information, made equal for two builds of the same source. Each function may
 * change its argument in place, and returns NULL for a name that says nothing. */
#pragma once

/* Without the callers, the symbol version, and the suffixes of the compiler's clones. */
const char *name_of_function(char *symbol);
/* Relative to `checkout` when inside it, else absolute. */
const char *name_of_file(char *path, const char *checkout);
