/* What the older side of a comparison takes from the newer one. */
#pragma once

#include "runner/build/build.h"

/* Gives the request a copy of its config that borrows this much. */
bool overlay_set_borrowing(struct arena *arena, struct build_request *request,
                           enum borrowing borrowing, const char *data_from, struct error *err);

/* The paths in which a request's files differ from those under BORROW_NOTHING. */
struct borrowed {
    struct strings paths;
    struct strings data;     /* those that are data */
    struct strings replaced; /* the others, where the commit has a file of its own */
    struct strings code;     /* of those, the ones that are executable or named like source code */
};
bool overlay_list_borrowed(struct arena *arena, const struct build_request *request,
                           struct borrowed *borrowed, struct error *err);

/* Whether it is executable, or named like source code or a build script. */
bool file_may_be_code(const struct source_file *file);
/* Whether it is named like a file of a format that programs take as their input. */
bool name_is_document(const char *name);
