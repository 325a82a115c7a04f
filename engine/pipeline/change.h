/* Whether an edit of a workload only follows the rest of a change. It is asked where neither side
 * can run the other's, so that nothing can be measured to find out. In doubt it does not. */
#pragma once

#include "engine/pipeline/outline.h"
#include "runner/build/build.h"

/* Its creator sets the first four fields. The others are filled in when they are first needed. */
struct change {
    struct arena *arena;
    struct repo *repo;
    const char *shas[2];      /* the base's, and the head's or NULL for the working tree */
    struct strings workloads; /* sorted: the edited files that are in question themselves */

    bool is_read;
    struct source_files files[2];
    struct strings fewer, more;  /* sorted: names that the other code uses less often, and more */
    struct strings lone_data[2]; /* sorted: the ids of the data at paths that only this side has */
    struct strings moved_from,
        moved_to; /* sorted: names that the paths of moved data lose, and gain */
};

/* Whether a file that only that side has is data which the other has at a path of its own. */
bool change_moves_data(struct change *change, size_t side, const struct source_file *file,
                       bool *moves, struct error *err);

/* Each of these clears `*keeps` unless the work is the same, and never sets it. */

/* All that the old file did is still there, but for renamed things and added arguments. The new one
 * may have further definitions. */
bool change_keeps_source(struct change *change, const struct outline *old,
                         const struct outline *new, bool *keeps, struct error *err);
/* For a suite's shell lines, which may be NULL: only the names of code have changed. */
bool change_keeps_line(struct change *change, const char *old, const char *new, bool *keeps,
                       struct error *err);
/* The same for `build` and a variant's variables. Build tools may also get further sources, and
 * other options that carry no value into the program. */
bool change_keeps_recipe(struct change *change, const struct config *const configs[2],
                         const struct variant *const variants[2], bool *keeps, struct error *err);
