/* The thread that tells one project's webhooks of its new change points.
 *
 * What may be news follows from the stored results alone, and what was told is recorded together
 * with its message. So a server that is killed at any moment neither loses nor repeats one. */
#pragma once

#include "engine/webhook/target.h"
#include "server/feed.h"

struct notifier;

/* Everything is borrowed. */
struct notifier_settings {
    struct service *service; /* whose --db file has the outbox */
    const char *project;
    /* The thread opens the project, so that a damaged or locked one holds up nothing else. */
    bool (*open)(struct service *service, const char *name, struct hosted_project **project,
                 struct feed **feed, struct error *err);
    struct targets targets; /* with names that no other project has */
    const char *link;       /* to the dashboard; may be NULL */
};

bool notifier_start(const struct notifier_settings *settings, struct notifier **notifier,
                    struct error *err);
/* Stop the project's feed first, which it may be waiting for. NULL is allowed. */
void notifier_stop(struct notifier *notifier);
