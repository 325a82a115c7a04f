/* What the fuzz targets share. Each of targets/ defines fuzz_one. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/comparison.h"

/* Reads one input, which is followed by a NUL. Refusing it is fine: return false, with a message.
 * The arena is released afterwards. */
bool fuzz_one(struct arena *arena, const struct buffer *input, struct error *err);

/* Aborts, so that libFuzzer keeps the input, unless the condition holds. */
#define REQUIRE(condition) fuzz_require(condition, #condition)
void fuzz_require(bool holds, const char *condition);

/* What a reader has let through must be fit for all that follows: these write it, read it back,
 * and render it in every format. */
void fuzz_use_run(struct arena *arena, const struct run *run);
void fuzz_use_comparison(struct arena *arena, const struct comparison *comparison);
