/* A home and a temporary folder of a site's own, for a suite that keeps files in the user's.
 *
 * Each mirrors the user's folder through symbolic links, without the strays. They lie beside the
 * checkout, so they go when the build is closed. Nothing of the user's is changed. */
#pragma once

#include "runner/suite.h"

/* Files outside the checkout that a suite's runs have written, and that its later runs use. */
struct strays {
    struct strings paths; /* absolute, with no link */
    double since;         /* what was created beside them from this time on is left out too */
    bool are_forgotten;   /* each run starts without them */
    /* No variable moves them, so the user's are set aside, and the builds take turns in their
     * place: see fixed_strays.h. */
    bool are_fixed;
    struct strings copies; /* those of `paths` that are data: a site starts with the user's */
};

/* Adds NAME=FOLDER for each variable, such as HOME, whose folder holds one of the suite's strays.
 * Creates those that the site does not have yet. */
bool site_add_own_folders(const struct site *site, struct arena *arena, struct strings *environment,
                          struct error *err);
/* Before a run: puts the site's fixed strays in place, and forgets any that it is to lack. */
bool site_arrange_strays(const struct site *site, struct error *err);
/* Removes what runs have put into those folders, or in the place of fixed strays. */
bool site_forget_strays(const struct site *site, struct error *err);
