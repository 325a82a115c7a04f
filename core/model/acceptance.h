/* An entry of wick-accepted.yml, or what a label stands for. */
#pragma once

#include "core/base/buffer.h"
#include "core/base/units.h"
#include "core/model/comparison.h"

#define ACCEPTANCES_FILE "wick-accepted.yml"

struct acceptance {
    const char *pattern;
    const char *metric; /* NULL: every metric */
    double amount;      /* a fraction; INFINITY: anything, also that it is not measured */
    const char *reason;
    bool is_unmeasured; /* it accepts no slowdown, but a removal, a skip, or not being reached */
};

struct acceptances {
    struct acceptance *items;
    size_t count;
};

/* For a list that is empty, or was grown by this function alone. */
bool acceptances_add(struct arena *arena, struct acceptances *list, struct acceptance acceptance,
                     struct error *err);

/* A pattern for this benchmark alone. NULL when memory runs out. */
const char *acceptance_pattern(struct arena *arena, const char *name);

/* Sets the amount from a percentage above 0, "any" or "unmeasured". */
bool acceptance_parse_amount(const char *text, struct acceptance *acceptance);
struct quantity_text acceptance_format_amount(const struct acceptance *acceptance);
#define AMOUNT_ADVICE "write a percentage above 0, such as 12%%, or 'any', or 'unmeasured'"

/* Appends the entry as the file has it, but for its date. */
void acceptance_write(struct buffer *out, const struct acceptance *acceptance);
