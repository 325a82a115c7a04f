/* No trace sees into a container. But one that is given nothing of the checkout runs the same image
 * for both sides, even where each side's build has made an image of that name. */
#pragma once

#include "runner/survey/trace.h"

/* Fails if the run started such a container, and no code of the checkout's beside it. */
bool containers_check(const struct site *site, const struct trace *trace, struct error *err);
