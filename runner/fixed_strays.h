/* The builds take turns in the place of a stray that no variable moves. Meanwhile anybody may save
 * a file there, and that is not to be lost. */
#pragma once

#include "core/base/error.h"

/* Added to the stray's path: the folder in which the user's and the other builds' wait. Whoever has
 * set the user's aside makes and removes it. */
#define WAITING_STRAYS ".wick-sides"
#define USERS_STRAY "yours"
/* If it has this folder, that gets the files which would be removed, each by a name that follows
 * from its own and its contents. */
#define STRAY_VERSIONS "versions"

/* Puts that build's own in the place, if it has one yet. */
bool stray_take_place(const char *place, const char *build, struct error *err);
/* Removes `copy`, which has been in the place. The user's folder first gets whatever it does not
 * have by that name. */
bool stray_discard(const char *place, const char *copy, struct error *err);
