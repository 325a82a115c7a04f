/* Where messages go: WICK_WEBHOOK_URL, and the `webhooks` section of wick.yml.
 *
 * URLs and secrets come only from variables named WICK_WEBHOOK_*, which no child process inherits.
 * So no edit of wick.yml can hand one to a build, or make wick send some other secret. */
#pragma once

#include "core/base/setting.h"
#include "engine/webhook/event.h"
#include "engine/webhook/flavour.h"

struct target {
    const char *name;
    const char *url_variable;
    const char *url;             /* NULL when the variable is unset or empty, as for a fork */
    const char *secret_variable; /* may be NULL */
    const char *secret;          /* likewise */
    bool needs_secret;
    const struct flavour *flavour;
    bool wants[EVENT_KINDS];
    double timeout;
    bool is_served; /* a server's, which tries again by itself */
};

struct targets {
    struct target *items;
    size_t count;
};

/* `top` is the top of a wick.yml, and may be NULL. Targets without a URL are included. */
bool targets_read(struct arena *arena, const struct setting *top, struct targets *targets,
                  struct error *err);
/* The target that WICK_WEBHOOK_URL would be if it held `url`. */
bool target_for_url(struct arena *arena, const char *url, struct target *target, struct error *err);
bool targets_have_url(const struct targets *targets);

/* Fails on a mistake in the `webhooks` section; the environment does not matter. */
bool webhooks_check(const struct setting *top, struct error *err);
