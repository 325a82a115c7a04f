/* The user's caches at fixed paths, out of the way of a comparison's runs. */
#pragma once

#include "core/base/arena.h"

struct set_aside {
    struct kept_stray {
        const char *path;
        int lock;
    } * items;
    size_t count;
    struct strings usual; /* sorted: the STRAY_VERSIONS that runs are known to leave */
};

/* Moves it into its folder of WAITING_STRAYS, unless the list has it or a wick that was killed has
 * left it there. Fails while another wick has set it aside. `path` must outlive the list. Of one
 * that `may_be_users` rather than a cache, only the usual versions are ever removed. */
bool set_aside_add(struct arena *arena, struct set_aside *list, const char *path, bool may_be_users,
                   struct error *err);
/* Adds the names of the versions that were created from that time on, and sorts `names`. */
bool set_aside_list_versions(struct arena *arena, const struct set_aside *list, double since,
                             struct strings *names, struct error *err);
/* Removes the usual versions. `*bytes` becomes the size of the others. */
bool set_aside_weigh(const struct set_aside *list, double *bytes, struct error *err);
/* Puts each in the place of whatever the runs have left there, and empties the list. */
bool set_aside_put_back(struct set_aside *list, struct error *err);
/* Whether that is the user's, and in one of the places from which the system may remove files at
 * any time. Elsewhere even a new file may be an old one that was saved through a rename. */
bool may_be_set_aside(const char *path);
