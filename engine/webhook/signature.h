/* Signatures of the Standard Webhooks scheme. */
#pragma once

#include "core/base/buffer.h"

#include <stdint.h>

/* Appends the value of the webhook-signature header. `secrets` is one "whsec_BASE64", or several
 * with spaces between while one replaces another. Errors do not quote it. */
bool signature_add(struct buffer *out, const char *secrets, const char *id, int64_t timestamp,
                   const char *body, struct error *err);
