/* What cargo prints around the programs of any Rust harness. */
#pragma once

#include "formats/common/results.h"

struct cargo {
    const char *target;     /* the program that it is running; NULL: not known */
    struct name_index seen; /* the programs' files, which the caller releases */
    unsigned pass;          /* how often cargo has started over */
};

/* Whether the line is cargo's own. One that tells of a failed build or program adds the failure. */
bool cargo_read_line(struct reader *reader, struct cargo *cargo, const char *line);
/* Whether the line alone shows that a `cargo bench` has failed. */
bool cargo_tells_failure(const char *line);
