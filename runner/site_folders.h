/* Files of a site's own, for a suite that keeps some outside the checkout. Nothing of the user's is
 * changed.
 *
 * A home or a temporary folder mirrors the user's through symbolic links, without the strays. These
 * lie beside the checkout, so they go when the build is closed. */
#pragma once

#include "runner/suite.h"
#include "runner/survey/inventory.h"

/* Files outside the checkout that a suite's runs have written, and that its later runs use. */
struct strays {
    struct strings paths; /* absolute, with no link */
    double since;         /* what was created beside them from this time on is left out too */
    bool are_forgotten;   /* each run starts without them */
    /* No variable moves them, so runner/programs/libstrays does. A file may be renamed into their
     * place, so where that is on another mount the site's own lie in a folder OWN_STRAYS there. */
    bool are_fixed;
    struct strings copies; /* those of `paths` that are data: a site starts with the user's */
};

/* wick's process id follows. */
#define OWN_STRAYS ".wick-own-"

/* Adds the variables that lead to the site's own, such as HOME. Creates the folders that it does
 * not have yet. */
bool site_add_own_folders(const struct site *site, struct arena *arena, struct strings *environment,
                          struct error *err);
/* The value of LD_PRELOAD for its processes. */
struct path site_preloads(const struct site *site);
/* Removes what its runs have put into those folders. */
bool site_forget_strays(const struct site *site, struct error *err);
/* Removes the folders OWN_STRAYS of all sites. `strays` may be NULL. */
void strays_close(const struct strays *strays);
