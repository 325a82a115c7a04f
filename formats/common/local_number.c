#include "formats/common/csv_table.h"

#include "formats/common/reader.h"

#include <stdlib.h>
#include <string.h>

/* What strtod is given. */
struct digits {
    char text[400];
    size_t length;
};

static const char *copy(struct digits *digits, const char *text, size_t length) {
    if (digits->length + length < sizeof digits->text)
        memcpy(digits->text + digits->length, text, length);
    digits->length += length;
    return text + length;
}

static const char *after_group_mark(const char *text, char mark) {
    const char *const marks[] = {mark == '.' ? "," : ".", " ", "'", "\u00A0", "\u202F", "\u2019"};
    for (size_t i = 0; i < COUNT_OF(marks); i++) {
        const char *rest = text_after(text, marks[i]);
        if (rest && strspn(rest, DIGITS) == 3)
            return rest;
    }
    return NULL;
}

static const char *copy_whole_part(struct digits *digits, const char *text, char mark) {
    size_t length = strspn(text, DIGITS);
    bool may_be_grouped = length >= 1 && length <= 3 && *text != '0';
    text = copy(digits, text, length);
    for (const char *group; may_be_grouped && (group = after_group_mark(text, mark));)
        text = copy(digits, group, 3);
    return text;
}

static const char *copy_exponent(struct digits *digits, const char *text) {
    if (*text != 'e' && *text != 'E')
        return text;
    size_t sign = text[1] == '+' || text[1] == '-';
    size_t length = strspn(text + 1 + sign, DIGITS);
    return length ? copy(digits, text, 1 + sign + length) : text;
}

bool local_number_parse(const char *text, char mark, double *number, const char **rest) {
    struct digits digits = {0};
    const char *after_minus = text_after(text, "\u2212");
    if (after_minus || *text == '-')
        copy(&digits, "-", 1);
    text = after_minus ? after_minus : text + (*text == '-' || *text == '+');
    text = copy_whole_part(&digits, text, mark);
    if (*text == mark) {
        copy(&digits, ".", 1);
        text = copy(&digits, text + 1, strspn(text + 1, DIGITS));
    }
    text = copy_exponent(&digits, text);
    while (*text == ' ' || text_starts_with(text, "\u00A0"))
        text += *text == ' ' ? 1 : strlen("\u00A0");
    *rest = text;

    char *end;
    *number = strtod(digits.text, &end);
    return digits.length < sizeof digits.text && end != digits.text && !*end &&
           !(*text && strchr(DIGITS ".,:'+-/", *text));
}

char local_number_mark(const char *text) {
    double number;
    const char *rest;
    bool with_point = local_number_parse(text, '.', &number, &rest);
    bool with_comma = local_number_parse(text, ',', &number, &rest);
    return with_point == with_comma ? '\0' : with_point ? '.' : ',';
}
