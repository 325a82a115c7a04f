#include "formats/common/reader.h"

#include <ctype.h>
#include <string.h>
#include <time.h>

/* What follows the pattern at the start of the text, or NULL. In a pattern, 9 is any digit and
 * `a` any letter. */
static const char *match(const char *text, const char *pattern) {
    for (; *pattern; pattern++, text++) {
        bool matches = *pattern == '9'   ? isdigit((unsigned char)*text)
                       : *pattern == 'a' ? isalpha((unsigned char)*text)
                                         : *pattern == *text;
        if (!matches)
            return NULL;
    }
    return text;
}

/* `patterns` ends with NULL. The text as it is when none matches. */
static const char *skip_first_of(const char *text, const char *const *patterns) {
    for (; *patterns; patterns++) {
        const char *rest = match(text, *patterns);
        if (rest)
            return rest;
    }
    return text;
}

#define SKIP_FIRST_OF(text, ...) skip_first_of(text, (const char *const[]){__VA_ARGS__, NULL})

static const char *skip_fraction(const char *text) {
    return match(text, ".9") || match(text, ",999 ") ? text + 1 + strspn(text + 1, DIGITS) : text;
}

int64_t timestamp_parse(const char *text) {
    struct tm date = {0};
    const char *rest = text && match(text, "9999-") ? strptime(text, "%Y-%m-%d", &date) : NULL;
    if (rest && (*rest == 'T' || *rest == ' '))
        rest = strptime(rest + 1, match(rest + 1, "99:99:") ? "%H:%M:%S" : "%H:%M", &date);
    if (!rest)
        return 0;
    rest = SKIP_FIRST_OF(skip_fraction(rest), " UTC");
    if (*rest)
        rest = strptime(rest, "%z", &date);
    long offset = date.tm_gmtoff;
    return rest && !*rest ? timegm(&date) - offset : 0;
}

/* NULL unless the text starts with a time of day, with or without a date. */
static const char *skip_moment(const char *text) {
    text = SKIP_FIRST_OF(text, "9999-99-99T", "9999-99-99 ", "9999/99/99 ", "aaa 99 ", "aaa  9 ",
                         "aaa, 99 aaa 9999 ");
    text = match(text, "99:99:99");
    if (!text)
        return NULL;
    return SKIP_FIRST_OF(skip_fraction(text), "Z", "+99:99", "-99:99", "+9999", "-9999", " +9999",
                         " -9999", " UTC", " GMT", " AM", " PM");
}

/* `gh run view --log` puts the job and the step first, each followed by a tab. */
static const char *skip_job_and_step(const char *line) {
    const char *tab = strchr(line, '\t');
    tab = tab ? strchr(tab + 1, '\t') : NULL;
    return tab && match(tab + 1, "9999-99-99T99:99:99.9999999Z") ? tab + 1 : line;
}

const char *timestamp_skip(const char *line) {
    const char *start = skip_job_and_step(line);
    const char *rest = skip_moment(start + (*start == '['));
    if (rest && *start == '[')
        rest = match(rest, "]");
    /* A time that is followed by a separator is a cell of a table. */
    if (!rest || (*rest && *rest != ' ') || match(rest, " ,") || match(rest, " ;"))
        return line;
    /* GitLab adds the stream, as in "01O". */
    return SKIP_FIRST_OF(rest, " 99O ", " 99E ", " 99O+", " 99E+", " ");
}

int64_t timestamp_of_milliseconds(double milliseconds) {
    return milliseconds > 0 && milliseconds < 1e15 ? (int64_t)(milliseconds / 1000) : 0;
}
