/* Raw samples, packed without loss. docs/formats.md describes the bytes. */
#pragma once

#include "core/base/buffer.h"
#include "core/model/run.h"

#include <stdint.h>

/* Appends any doubles, bit for bit: about 9 bits each when they have four significant decimal
 * digits, and at worst 8 bytes each. The caller checks the buffer. */
void samples_pack(struct buffer *out, const double *samples, size_t count);

/* Reads exactly what one call of samples_pack wrote, and checks it, since it may come from
 * another machine. The array cannot be grown with measurement_add_sample. */
bool samples_unpack(struct arena *arena, const void *bytes, size_t size, double **samples,
                    size_t *count, struct error *err);
/* How many samples the bytes claim to hold, without unpacking them. */
uint64_t samples_claimed(const void *bytes, size_t size);

/* The same for the averages of rounds, which must be finite. No rounds are no bytes. */
void rounds_pack(struct buffer *out, struct rounds rounds);
bool rounds_unpack(struct arena *arena, const void *bytes, size_t size, struct rounds *rounds,
                   struct error *err);

/* Those of a round's time. It is then off by 0.05% at most, which is finer than a machine is
 * steady. More would be noise that fills the data branch. */
enum { ROUND_DIGITS = 4 };
/* A time with that many significant digits, which then packs tightly. */
double sample_shorten(double nanoseconds, int digits);
