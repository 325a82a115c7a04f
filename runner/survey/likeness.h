/* Whether two files are versions of one thing, or merely share a name. A file that cannot be read
 * is like no other. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* They export some of the same names. Either may be a static library. */
bool libraries_are_alike(const char *one, const char *other);

/* They share at least `least` lines, and half of those that the shorter has. The lines of a
 * compiled program are its constant strings. */
bool texts_are_alike(const char *one, const char *other, size_t least);

/* They define, declare or call mostly the same names. */
bool headers_are_alike(const char *one, const char *other);

/* Whether `whole` has nearly all of the first statements of the C source `part`, as an amalgamation
 * does, and those are too long to be chance. */
bool source_holds(const char *whole, const char *part);

/* How many of the first phrases that the source has in quotes are in the program. */
struct quotations {
    size_t sought, found;
};
struct quotations program_find_quotations(const char *program, const char *source);

bool files_are_equal(const char *one, const char *other);
bool file_mentions(const char *path, const char *text);
