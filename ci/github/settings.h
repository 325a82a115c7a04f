/* The `github` section of wick.yml. */
#pragma once

#include "engine/client/client.h"
#include "runner/config.h"

struct github_settings {
    const char *label;  /* accepts a pull request's slowdowns */
    const char *author; /* the login under which the token comments */
    bool comment;
    bool sync;
    unsigned push_limit;            /* how many commits of one push are recorded */
    struct project_address address; /* to be believed only from the default branch */
};

extern const struct github_settings github_default_settings;

/* A NULL config gives the defaults. `settings` is left untouched on failure. */
bool github_settings_read(const struct config *config, struct github_settings *settings,
                          struct error *err);
