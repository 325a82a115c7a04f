/* Code that a build puts outside its checkout, as `go install` and `make install` do. Only the last
 * build's is there, which does no harm as long as each of them left the same. */
#pragma once

#include "runner/survey/ingredients.h"

/* Called as soon as a build has ended, well or badly. */
void products_note_build(const struct ingredients *ingredients);
/* Writes down, beside the checkout, what a build has left outside. */
bool products_list(const struct ingredients *ingredients, struct error *err);
/* Whether that is nothing. Any other build has to run again, to put its own files back. */
bool products_are_none(const char *checkout);

/* Whether it lies outside the cache, and was last written by a build of this process. */
bool path_was_installed(const char *checkout, const char *path);
/* Whether the trace has a program or library from outside that a build wrote. This finds
 * also those that the list lacks. */
bool trace_has_product(const char *checkout, const struct trace *trace);
