/* Other people's text in GitHub's Markdown: it shows as written, and makes no markup, link,
 * mention, issue reference or emoji. */
#pragma once

#include "core/base/buffer.h"

/* On one line; safe in a paragraph, a list item or a table cell. */
void markdown_add_text(struct buffer *out, const char *text);
/* A code span. Inside a table, use markdown_add_code_cell, which also escapes pipes. */
void markdown_add_code(struct buffer *out, const char *text);
void markdown_add_code_cell(struct buffer *out, const char *text);
/* A fenced block of any number of lines. Call it at the start of a line. */
void markdown_add_block(struct buffer *out, const char *language, const char *text);
