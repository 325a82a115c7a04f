/* The output of `wick doctor`. */
#pragma once

#include "core/model/checkup.h"
#include "reports/render.h"

bool render_checkup(struct buffer *out, const struct checkup *checkup,
                    struct render_options options, struct error *err);
