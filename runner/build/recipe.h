/* A build command with its variant, as far as it can be understood without running it. */
#pragma once

#include "runner/config.h"

struct recipe {
    struct arena *arena;
    const struct variant *variant;
    struct strings words; /* of the command; "CC=gcc" also gives "gcc", and "$CC" gives "CC" */
};

/* Appends the words of shell text, which may be NULL. */
bool recipe_split(struct arena *arena, const char *text, struct strings *words, struct error *err);
/* The value that the build will see; NULL when it is unset or empty. */
const char *recipe_variable(const struct recipe *recipe, const char *name);
/* The program that the build would run under this name, or NULL. Paths within the checkout give
 * NULL. */
const char *recipe_program(const struct recipe *recipe, const char *name);
