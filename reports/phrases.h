/* The words that every report and message uses for a result. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/units.h"
#include "core/model/comparison.h"

/* Writes someone else's text, escaped for where it goes: text_add_printable, markdown_add_code. */
typedef void text_writer(struct buffer *out, const char *text);

/* The verdict in one sentence: "Regression: s/parse is 20.1% slower." With a NULL `add_name` it
 * names nothing, and is ASCII of at most 140 bytes that is safe anywhere. */
void phrase_verdict(struct buffer *out, const struct comparison *comparison, text_writer *add_name);
/* What happened to one row: "s/parse is 20.1% slower", "s/parse changed by +3.00% in size". */
void phrase_change(struct buffer *out, const struct row *row, text_writer *add_name);
/* Why a row needs a look: "s/parse may be 195% slower", "s/parse was removed". With a NULL
 * `add_name` it names nothing. */
void phrase_doubt(struct buffer *out, const struct row *row, text_writer *add_name);

/* "+19.0% to +21.3%", "at least +3.10%", "unbounded", "exact"; empty when not known. */
struct quantity_text phrase_interval(const struct estimate *estimate);
/* "8.3 GB/s", or else "1.20M items/s", for that work in that time; empty when there is none. */
struct quantity_text phrase_rate(struct work work, double nanoseconds);
/* "5,000" */
struct quantity_text phrase_number(size_t number);
/* "1 benchmark", "5,000 benchmarks" */
struct quantity_text phrase_count(size_t count, const char *noun);
/* "AMD EPYC 7763, 4 cores, 15.6 GiB, ...": as much as is known, unescaped. */
void phrase_testbed(struct buffer *out, const struct testbed *testbed);
/* The compiler and its flags, likewise. */
void phrase_compiler(struct buffer *out, const struct testbed *testbed);
/* Appends the text, unescaped, with its middle cut out if it is over about `limit` bytes. */
void phrase_shorten(struct buffer *out, const char *text, size_t limit);
