/* The order of version names. */
#include "core/git/git.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

/* In the order in which they sort: 1.0-rc1, 1.0, 1.0a (a patch letter), 1.0.1. */
enum part_kind { PART_PRERELEASE, PART_END, PART_WORD, PART_NUMBER };

struct part {
    enum part_kind kind;
    const char *text;
    size_t length;
};

static bool marks_prerelease(const char *word, size_t length, char separator) {
    static const char *const marks[] = {"alpha", "beta", "dev", "pre", "preview", "rc"};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (length == strlen(marks[i]) && strncasecmp(word, marks[i], length) == 0)
            return true;
    bool python_style = length == 1 && strchr("ab", *word) && isdigit((unsigned char)word[1]);
    return python_style || separator == '-' || separator == '~';
}

static struct part next_part(const char **cursor) {
    const char *start = *cursor;
    char separator = '\0';
    while (*start && !isalnum((unsigned char)*start))
        separator = *start++;
    if (!*start)
        return (struct part){PART_END, start, 0};

    bool number = isdigit((unsigned char)*start);
    while (start[0] == '0' && isdigit((unsigned char)start[1]))
        start++;
    const char *end = start;
    while (number ? isdigit((unsigned char)*end) : isalpha((unsigned char)*end))
        end++;
    *cursor = end;
    struct part part = {PART_NUMBER, start, (size_t)(end - start)};
    if (!number)
        part.kind = marks_prerelease(start, part.length, separator) ? PART_PRERELEASE : PART_WORD;
    return part;
}

static int compare_parts(struct part left, struct part right) {
    if (left.kind != right.kind)
        return left.kind < right.kind ? -1 : 1;
    int by_length = (left.length > right.length) - (left.length < right.length);
    if (left.kind == PART_NUMBER && by_length)
        return by_length;
    int order = strncasecmp(left.text, right.text, by_length < 0 ? left.length : right.length);
    return order ? order : by_length;
}

static const char *without_v(const char *name) {
    return (*name == 'v' || *name == 'V') && isdigit((unsigned char)name[1]) ? name + 1 : name;
}

int version_compare(const char *left, const char *right) {
    const char *left_rest = without_v(left), *right_rest = without_v(right);
    for (;;) {
        struct part part = next_part(&left_rest);
        int order = compare_parts(part, next_part(&right_rest));
        if (order)
            return order;
        if (part.kind == PART_END)
            return strcmp(left, right);
    }
}
