/* The answer of `wick bisect` in each format. */
#pragma once

#include "core/model/bisection.h"
#include "reports/render.h"

bool render_bisection(struct buffer *out, const struct bisection *bisection,
                      struct render_options options, struct error *err);
