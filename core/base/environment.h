/* This process's environment variables. */
#pragma once

/* Lends the value; NULL when the variable is unset or empty. */
const char *environment_get(const char *name);
