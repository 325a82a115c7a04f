/* The secrets in wick's environment, and text without them. Builds and benchmarks inherit users'
 * tokens, so whatever they say may hold one. Every error and every message is masked as it is made;
 * other text of theirs must be masked before it is kept. Any thread may use this. */
#pragma once

#include "core/base/buffer.h"

/* Replaces each secret, also a part of one or an encoded one, with "[ITS_VARIABLE]". If memory runs
 * out, the buffer is left empty and failed. The first call reads the environment. */
void secrets_mask(struct buffer *text);
/* Points `*text`, which may be NULL, at a masked copy if it holds a secret. */
bool secrets_mask_text(struct arena *arena, const char **text, struct error *err);

/* From now on, only whole secrets are masked. For a process that repeats strangers' text in its
 * answers, where masking a part would confirm a guess at it. Call it before starting threads. */
void secrets_ignore_parts(void);
