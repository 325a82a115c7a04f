/* The system calls at which a traced process stops. A seccomp filter lets all others run freely. */
#pragma once

#include <stdbool.h>

enum purpose {
    OPENS,
    CREATES,
    EXECUTES,
    LOOKS,
    REPLACES,
    MAPS,
    CONNECTS,
    LISTENS,
    /* These matter only to pretence.h. */
    REMOVES,
    SHORTENS,
    MAKES_FOLDER
};

enum { NO_ARGUMENT = -1 };

struct call {
    unsigned architecture;
    unsigned number;
    enum purpose purpose;
    /* Which argument is which. Without a folder's descriptor, paths start at the current one. */
    int descriptor, path, flags;
};

/* For this process and all that it starts. They fail at these calls unless they are traced. */
bool calls_filter(bool with_maps, bool with_changes);
/* The call for which the filter gave this datum; NULL if another filter did. */
const struct call *calls_find(unsigned datum);
/* Whether it may destroy a file unseen: its flags are no argument, or few calls of its architecture
 * stop at all. */
bool call_is_obscure(const struct call *call);
