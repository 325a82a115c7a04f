/* The threads that tell webhooks of new change points, one for each project that has any.
 *
 * What may be news follows from the stored results alone, and what was told is recorded together
 * with its message. So a server that is killed at any moment neither loses nor repeats one. */
#pragma once

#include "server/projects.h"

struct notifier;

/* `*notifiers` is a list in the arena, which needs notifiers_join after a failure too. */
bool notifiers_start(struct arena *arena, struct service *service, struct notifier **notifiers,
                     struct error *err);
/* The threads end with an interruption. This waits for them. */
void notifiers_join(struct notifier *notifiers);
