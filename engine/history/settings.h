/* The `history` section of wick.yml. */
#pragma once

#include "runner/config.h"

#define REFERENCE_AUTO "auto"
#define REFERENCE_NONE "none"
#define DEFAULT_CHANGE_THRESHOLD 0.02

struct history_settings {
    const char *branch;    /* NULL: the default branch */
    const char *reference; /* one of the two words above, or a revision */
    double threshold;
};

/* A NULL config gives the defaults. */
bool history_settings_read(const struct config *config, struct history_settings *settings,
                           struct error *err);
