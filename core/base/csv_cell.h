/* CSV cells (RFC 4180, with LF line ends) that no spreadsheet takes for a formula. */
#pragma once

#include "core/base/buffer.h"

/* Each writes one cell and the comma after it; csv_end_row turns the last comma into a line end.
 * Text that starts like a formula gets an apostrophe in front, and control characters other than
 * tab and line feed become U+FFFD. NULL is an empty cell. */
void csv_text(struct buffer *out, const char *text);
/* Digits that read back exactly; an empty cell when not finite. */
void csv_number(struct buffer *out, double number);
void csv_end_row(struct buffer *out);
/* A whole row of titles, which end with NULL. */
void csv_header(struct buffer *out, const char *const *titles);

/* For readers: an unquoted cell without the apostrophe that csv_text may have put in front. */
const char *csv_unguard(const char *cell);
